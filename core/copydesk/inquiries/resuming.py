"""Going on with a turn that stopped for the client's tools."""

import dataclasses
import itertools
from collections.abc import Sequence

from copydesk.accounts.actor import Actor
from copydesk.agents.loop import HANDED_OVER
from copydesk.conversations.recalling import readable_run
from copydesk.inquiries.footing import Footing, unsaved
from copydesk.providers.chat import Message, stored_message
from copydesk.storage import UnitOfWork
from copydesk.values import json_object


def resumed(uow: UnitOfWork, actor: Actor, footing: Footing) -> Footing:
    """With all since the last question as the model had it, if the news are results of calls.

    A transcript lacks what the agent's own tools gave it. A conversation lacks the long results. Both lack
    the thoughts and signatures without which some providers refuse to go on.
    """
    if not (footing.session and footing.news and footing.news[0].message.role == "tool"):
        return footing
    start = max((n + 1 for n, each in enumerate(footing.history) if each.message.role == "user"), default=0)
    history, set_id = list(footing.history[:start]), None
    for run_id, group in itertools.groupby(footing.history[start:], lambda each: each.run_id):
        turn = list(group)
        results = list(itertools.takewhile(lambda each: each.message.role == "tool", turn))
        run = readable_run(uow, actor, run_id) if len(results) < len(turn) else None
        if run and (record := uow.runs.steps(run.id).get(HANDED_OVER)):
            kept = [stored_message(each) for each in record.output]
            if _has_same_calls(kept, [each.message for each in turn]):
                turn = [*results, *map(unsaved, kept)]
            set_id = run.change_set_id or set_id
        history += turn
    return dataclasses.replace(footing, history=history, change_set_id=set_id)


def _has_same_calls(kept: Sequence[Message], known: Sequence[Message]) -> bool:
    """Digests leave arguments out. A client may have edited them, or this may be a chat that began alike."""

    def open_calls(messages: Sequence[Message]) -> dict[str, object]:
        answered = {each.tool_call_id for each in messages}
        calls = (call for each in messages for call in each.tool_calls if call.id not in answered)
        return {call.id: json_object(call.arguments) for call in calls}

    return open_calls(kept) == open_calls(known)
