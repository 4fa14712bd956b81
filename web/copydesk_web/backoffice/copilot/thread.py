"""A conversation as HTML: whole, and piece by piece while a reply grows."""

import contextlib
import itertools
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote
from uuid import UUID

from flask import get_template_attribute, render_template, request

from copydesk.accounts.actor import Right
from copydesk.changesets.changes import SetStatus, Summary
from copydesk.changesets.reading import Reading
from copydesk.content.items import Item
from copydesk.content.reach import KNOWLEDGE
from copydesk.conversations.exchanges import Exchange
from copydesk.conversations.replies import Part, Reply
from copydesk.errors import CopydeskError, NotFound
from copydesk_web.backoffice.copilot.surroundings import surroundings
from copydesk_web.context import actor, site

EXCHANGES_AT_ONCE = 10
MAX_EXCHANGES = 1000
CHANGES_SHOWN = 20
_REST_FOR_EACH_RENDERING = 10


@dataclass(frozen=True)
class Proposal:
    summary: Summary
    reading: Reading | None
    """None for an earlier one that has been decided."""
    refusal: CopydeskError | None

    @property
    def is_all_shown(self) -> bool:
        entries = self.reading.entries if self.reading else []
        return sum(entry.has_values for entry in entries) == self.summary.total


def thread_html(conversation_id: UUID | None, refusals: dict[UUID, CopydeskError] | None = None) -> str:
    """`refusals` say, by change set, why it has just not been applied or undone."""
    actor().require(Right.RUN)
    conversations, around = site().conversations, surroundings()
    take = min(max(request.args.get("take", 0, int), EXCHANGES_AT_ONCE), MAX_EXCHANGES)
    exchanges = conversations.exchanges(actor(), conversation_id, take + 1) if conversation_id else []
    return render_template(
        "copilot/thread.html",
        conversation=conversation_id and conversations.get(actor(), conversation_id),
        exchanges=exchanges[-take:],
        more=take + EXCHANGES_AT_ONCE if take < min(len(exchanges), MAX_EXCHANGES) else None,
        proposals=_proposals(exchanges[-take:], refusals or {}),
        agents=site().agents.offered(actor(), around.place),
        around=around,
        recent=[] if conversation_id else conversations.listing(actor(), take=3).items,
    )


def growth(replies: Iterable[Reply], after: int) -> Iterator[list[tuple[int, dict[str, Any]]]]:
    """Each event replaces the parts from `start` on. A stream's first replaces them all."""
    render = get_template_attribute("copilot/reply.html", "reply_parts")
    numbers, due = itertools.count(after + 1), 0.0
    shown: tuple[list[Part], str] | None = None
    for reply in replies:
        if time.monotonic() < due or shown == (reply.parts, reply.activity):
            yield []
            continue
        start = _shared(shown[0], reply.parts) if shown else 0
        shown = list(reply.parts), reply.activity
        began = time.thread_time()
        html = str(render(reply.parts[start:], is_live=True))
        # A long reply is rendered less often, so that a stream takes at most a tenth of a core.
        due = time.monotonic() + (time.thread_time() - began) * _REST_FOR_EACH_RENDERING
        yield [(next(numbers), {"start": start, "html": html, "activity": reply.activity})]


def citing(text: str, pages: Sequence[Item]) -> str:
    """Markdown in which a citation such as [/hours] is a link. As a link definition, it leaves code alone."""
    paths = (page.path for page in pages if page.space != KNOWLEDGE and not re.search(r"[][\\]", page.path))
    return "".join(f"[{path}]: <{quote(path)}>\n\n" for path in paths if f"[{path}]" in text) + text


def _shared(old: Sequence[Part], new: Sequence[Part]) -> int:
    return sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))


def _proposals(exchanges: Sequence[Exchange], refusals: dict[UUID, CopydeskError]) -> dict[UUID, Proposal]:
    """By run. A change set stands under the last turn that added to it."""
    runs = [each.run for each in exchanges if each.run]
    last_runs = {run.change_set_id: run.id for run in runs if run.change_set_id}
    sets, proposals = site().change_sets, {}
    for number, (set_id, run_id) in enumerate(reversed(last_runs.items())):
        with contextlib.suppress(NotFound):  # It holds a page that the user no longer reaches.
            summary = sets.get(actor(), set_id)
            is_current = number == 0 or summary.status is SetStatus.PENDING or set_id in refusals
            reading = sets.read(actor(), set_id, take=CHANGES_SHOWN) if is_current else None
            proposals[run_id] = Proposal(
                reading.summary if reading else summary, reading, refusals.get(set_id)
            )
    return proposals
