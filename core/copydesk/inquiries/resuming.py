"""Going on with a turn that stopped for the client's tools."""

import dataclasses
import itertools

from copydesk.accounts.actor import Actor
from copydesk.agents.loop import HANDED_OVER
from copydesk.conversations.recalling import readable_run
from copydesk.inquiries.footing import Footing, unsaved
from copydesk.providers.chat import stored_message
from copydesk.storage import UnitOfWork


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
            turn = [*results, *(unsaved(stored_message(each)) for each in record.output)]
            set_id = run.change_set_id or set_id
        history += turn
    return dataclasses.replace(footing, history=history, change_set_id=set_id)
