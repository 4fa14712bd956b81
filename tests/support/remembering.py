"""Ending conversations and reading memories, in tests."""

import json

from copydesk.cancellation import Cancellation
from copydesk.inquiries.keeping import ENDED_CONVERSATIONS
from copydesk.memory.memory import Fact
from support import chatting


def say(site, text, conversation=None, actor=None, **options):
    site.model.script("Ok.")
    return chatting.ask(site, text, conversation, actor, **options)


def facts(*given):
    """The model's reply. A fact is its text, or that with its topic and what it replaces."""
    rows = [_fact(each) if isinstance(each, str) else _fact(*each) for each in given]
    return json.dumps({"facts": rows})


def _fact(fact, topic="other", replaces=""):
    return {"fact": fact, "topic": topic, "replaces": replaces}


def end(site, conversation, *replies):
    """Have the conversation noted, and return the requests that this took."""
    with site.core.database.write() as uow:
        user_id = uow.conversations.get(conversation).user_id
        uow.outbox.add(ENDED_CONVERSATIONS, {"conversationId": str(conversation), "userId": str(user_id)})
    return catch_up(site, *replies)


def catch_up(site, *replies):
    before = len(site.model.requests)
    site.model.script(*replies)
    site.core.noter.catch_up(Cancellation())
    return site.model.requests[before:]


def add(site, text, actor=None, **options):
    return site.core.memories.add(actor or site.admin, Fact(text=text, **options))


def remembered(site, actor=None):
    return {memory.text for memory in site.core.memories.listing(actor or site.admin, take=1000).items}


def recalled(site, question, actor=None, **options):
    """The facts that reach the model with a question in a new conversation."""
    say(site, question, actor=actor, **options)
    block = site.model.requests[-1].messages[0].text.partition("<memory>")[2].partition("</memory>")[0]
    return [line[2:] for line in block.splitlines() if line.startswith("- ")]
