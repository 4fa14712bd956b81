"""Connected sources: how each stands, and pulling and pushing by hand."""

import concurrent.futures
from dataclasses import dataclass

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from copydesk.definitions.definition import Document
from copydesk.sources.background import Direction, Task
from copydesk.sources.definition import SOURCE
from copydesk.sources.report import MOST_REMEMBERED, SIDES, SyncReport
from copydesk.sources.service import SourceStatus
from copydesk_web.backoffice.pages import notify, paging, reporting
from copydesk_web.backoffice.system.blueprint import pages
from copydesk_web.context import actor, site

PATIENCE_SECONDS = 2
"""A sync that takes longer goes on behind the page, which shows that it does."""


@dataclass(frozen=True)
class Shown:
    document: Document
    type_name: str
    is_knowledge: bool
    task: Task | None
    status: SourceStatus

    @property
    def reports(self) -> list[SyncReport]:
        return [report for report in (self.status.last_pull, self.status.last_push) if report]


@pages.get("/sources")
def sources() -> str:
    page = paging(20)
    found = site().definitions.listing(actor(), SOURCE, skip=page.skip, take=page.take)
    return render_template(
        "system/sources.html",
        sources=list(map(shown, found.items)),
        total=found.total,
        types=site().registry.sources.values(),
        page=page,
    )


@pages.get("/sources/<key>")
def source(key: str) -> str:
    found = site().definitions.get(actor(), SOURCE, key)
    return render_template(
        "system/source.html",
        source=shown(found.document()),
        waiting=site().sources.waiting(actor(), found.id),
        most_remembered=MOST_REMEMBERED,
        page=paging(20),
    )


@pages.post("/sources/<key>/pull")
def pull(key: str) -> ResponseReturnValue:
    return _sync(key, "pull")


@pages.post("/sources/<key>/push")
def push(key: str) -> ResponseReturnValue:
    return _sync(key, "push")


def shown(document: Document) -> Shown:
    kind = site().registry.sources.get(document["type"].casefold())
    # The task is asked for first: one that ends meanwhile has saved its report by then.
    task = site().sources.task(actor(), document["id"])
    status = site().sources.status(actor(), document["id"])
    return Shown(
        document, kind.name if kind else document["type"], bool(kind and kind.is_knowledge), task, status
    )


def _sync(key: str, direction: Direction) -> ResponseReturnValue:
    with reporting():
        outcome = site().sources.start(actor(), key, direction, SIDES.get(request.form.get("prefer")))
        if concurrent.futures.wait([outcome], PATIENCE_SECONDS).done:
            _tell(outcome.result())
    return redirect(url_for(".source", key=key), 303)


def _tell(report: SyncReport) -> None:
    if report.error:
        notify(f"The {report.direction} broke off. {report.error}", "bad")
    else:
        is_whole = not (report.conflicts or report.skipped)
        notify(f"{report.direction.capitalize()}ed: {report.summary()}.", "good" if is_whole else "warning")
