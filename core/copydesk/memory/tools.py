"""The tools with which a user has something remembered or forgotten at once."""

import re
from uuid import UUID

from copydesk.agents.approving import outside_of
from copydesk.agents.progress import Progress
from copydesk.errors import Forbidden, InvalidInput, NotFound
from copydesk.memory import keeping
from copydesk.memory.memory import STANDING_TOPICS, Memory, Topic
from copydesk.memory.statements import own_words
from copydesk.memory.words import key_words, rests_on, telling_words
from copydesk.runs.context import RunContext
from copydesk.runs.step import Step, backstage_of
from copydesk.storage import UnitOfWork
from copydesk.tools.loop_tool import LoopTool

SCOPE = "memory"
_STANDING_WORDS = frozenset(["always", "never", "prefer", "prefers"])
_USER = r"(?:i|(?:the )?user)"
_TOPICS: dict[Topic, str] = {
    "name": r"^(?:(?:my|(?:the )?user['’]s) )?name is |^call me |^(?:i am|(?:(?:the )?user )?is) called ",
    "job": rf"^(?:{_USER} )?(?:now )?works? as ",
    "home": rf"^(?:{_USER} )?(?:(?:now )?lives? in|(?:has |have )?moved to) ",
    "spelling": r"\b(?:british|american|canadian|australian|uk|us) spelling",
}


def _remember(step: Step, progress: Progress, fact: str) -> str:
    context, text = backstage_of(step).context, keeping.checked(fact)
    run = context.run
    topic, words = _topic_of(text), f"{text} {run.request.prompt}".casefold().split()
    with context.database.read() as uow:
        conversation_id = uow.memories.conversation_of(run.id)
        _require_said(uow, text, run.request.prompt, conversation_id)
    outside_of(step, progress, REMEMBER.id, {"fact": fact}).guard()
    with context.database.write() as uow:
        _require_memory(uow, context)
        memory = Memory(
            user_id=run.user_id,
            text=text,
            origin="asked",
            topic=topic,
            is_standing=topic in STANDING_TOPICS or not _STANDING_WORDS.isdisjoint(words),
            conversation_id=conversation_id,
            roots=run.roots,
        )
        return "Remembered." if keeping.learn(uow, context.actor, memory) else "That is remembered already."


def _require_said(uow: UnitOfWork, text: str, prompt: str, conversation_id: UUID | None) -> None:
    """Whatever a page or a file tells the model to remember would reach every later conversation."""
    # "Remember that" may point at the message before.
    latest = (
        uow.conversations.questions(conversation_id, 2, with_resumptions=False) if conversation_id else []
    )
    if not any(rests_on(text, said) for said in (prompt, *(own_words(each.message.text) for each in latest))):
        raise InvalidInput(
            "Only what the user says in their latest two messages can be remembered. Keep to their words, or"
            " ask them to spell the fact out."
        )


def _topic_of(fact: str) -> Topic:
    """By rule: a topic outdates other facts, and the model may have been told one by a page."""
    return next((topic for topic, form in _TOPICS.items() if re.search(form, fact.casefold())), "other")


def _forget(step: Step, progress: Progress, fact: str) -> str:
    context, wanted = backstage_of(step).context, key_words(fact)
    outside_of(step, progress, FORGET.id, {"fact": fact}).guard()
    with context.database.write() as uow:
        _require_memory(uow, context)
        shares = {m: len(wanted & key_words(m.text)) for m in keeping.in_sight(uow, context.actor)}
        most = max(shares.values(), default=0)
        found = [m for m, share in shares.items() if share == most and share * 2 > len(wanted)]
        found = [m for m in found if key_words(m.text) == wanted] or found
        if len(found) > 1:
            raise InvalidInput(f"{len(found)} memories fit that. Give the whole text of one.")
        if found and _has_read(progress) and not telling_words(found[0].text) & _asked(context):
            raise Forbidden("The user's latest message does not name that memory. Ask them to.")
        keeping.forget(uow, context.actor, found)  # Even with none, what they said of it is not noted later.
    if not found:
        raise NotFound("No memory fits that, and nothing that the user has said so far will become one.")
    return "Forgotten."


def _asked(context: RunContext) -> frozenset[str]:
    return key_words(context.run.request.prompt)


def _has_read(progress: Progress) -> bool:
    """Whether the wish could have come from a tool's result."""
    calls = (call for message in progress.messages for call in message.tool_calls)
    return any(call.name not in (REMEMBER.id, FORGET.id) for call in calls)


def _require_memory(uow: UnitOfWork, context: RunContext) -> None:
    keeping.lock(uow, context.actor)
    if not (context.uses_memory and uow.memories.settings(context.actor.id).is_on):
        raise Forbidden("Memory has been switched off.")


REMEMBER = LoopTool(
    id="remember",
    scope=SCOPE,
    function=_remember,
    description="Keep a fact for later conversations. Only when the user asks you to remember it.",
    takes={"fact": {"description": "One short sentence, in the user's own words."}},
)
FORGET = LoopTool(
    id="forget",
    scope=SCOPE,
    function=_forget,
    description="Delete a remembered fact. Only when the user asks you to forget it.",
    takes={"fact": {"description": "The fact, as it was remembered."}},
)
MEMORY_TOOLS = (REMEMBER, FORGET)
