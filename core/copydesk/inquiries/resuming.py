"""Going on with a turn that stopped for the client's tools."""

import itertools
from collections.abc import Sequence
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.agents.loop import HANDED_OVER
from copydesk.conversations.conversation import Said
from copydesk.conversations.recalling import readable_run
from copydesk.inquiries.footing import unsaved
from copydesk.providers.chat import stored_message
from copydesk.storage import UnitOfWork


def resumed(uow: UnitOfWork, actor: Actor, history: Sequence[Said], news: Sequence[Said]) -> list[Said]:
    """The history with all since its last question as the model had it, if results of calls follow.

    A transcript lacks what the agent's own tools gave it. A conversation lacks the long results. Both lack
    the thoughts and signatures without which some providers refuse to go on.
    """
    if not (news and news[0].message.role == "tool"):
        return list(history)
    start = max((n + 1 for n, each in enumerate(history) if each.message.role == "user"), default=0)
    whole = list(history[:start])
    for run_id, group in itertools.groupby(history[start:], lambda each: each.run_id):
        turn = list(group)
        results = list(itertools.takewhile(lambda each: each.message.role == "tool", turn))
        kept = _handed_over(uow, actor, run_id) if len(results) < len(turn) else []
        whole += [*results, *kept] if kept else turn
    return whole


def _handed_over(uow: UnitOfWork, actor: Actor, run_id: UUID) -> list[Said]:
    record = uow.runs.steps(run_id).get(HANDED_OVER)
    if record is None or not readable_run(uow, actor, run_id):
        return []
    return [unsaved(stored_message(each)) for each in record.output]
