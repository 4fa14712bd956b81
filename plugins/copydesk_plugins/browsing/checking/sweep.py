"""Going through the pages, with the requests for the next few already under way."""

import collections
import contextlib
import fnmatch
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from copydesk import Conflict, Flow, Link, NotFound, Skip, Step

from ..vouching import THE_WEB
from .asking import Asker
from .targets import address_in
from .verdicts import Verdict, verdict_on
from .workflow import Settings

AT_ONCE = 16
FINDINGS_IN_OUTPUT = 500
INDEX_TRIES = 60
PAGES_AHEAD = 30

_KINDS = ("broken", "moved", "unsure")


def check_pages(flow: Flow) -> dict[str, Any]:
    pages = flow.pages()
    pool = ThreadPoolExecutor(AT_ONCE, "link-check")
    try:
        # It does not spread, so that each address is asked once and each host is spared.
        reports = flow.map("pages", pages, _Sweep(pages, flow.settings, pool).report).values()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    found = [finding for report in reports for finding in report["findings"]]
    counts = collections.Counter(finding["status"] for finding in found)
    found.sort(key=lambda finding: _KINDS.index(finding["status"]))
    return {
        "links": sum(report["links"] for report in reports),
        **{kind: counts[kind] for kind in _KINDS},
        "found": len(found),
        "findings": found[:FINDINGS_IN_OUTPUT],
    }


class _Sweep:
    def __init__(self, pages: list[str], settings: Settings, pool: ThreadPoolExecutor) -> None:
        self._pages = pages
        self._positions = {path: position for position, path in enumerate(pages)}
        self._settings = settings
        self._pool = pool
        self._lock = threading.Lock()
        self._asker: Asker | None = None
        self._begun: dict[str, list[tuple[Link, Future[Verdict]]]] = {}

    def report(self, step: Step, path: str) -> dict[str, Any]:
        position = self._positions[path]
        with self._lock:
            for each in self._pages[position : position + PAGES_AHEAD]:
                if each not in self._begun:
                    with contextlib.suppress(NotFound):
                        self._begun[each] = self._begin(step, each)
        if path not in self._begun:
            raise Skip("The page has been moved or deleted since the run began.")
        checks, self._begun[path] = self._begun[path], []
        verdicts = [(link, pending.result()) for link, pending in checks]
        findings = [_finding(link, verdict) for link, verdict in verdicts if verdict.kind != "ok"]
        if findings:
            step.read_outside(THE_WEB)  # They quote where other sites redirect to.
        return {"links": len(checks), "findings": findings}

    def _begin(self, step: Step, path: str) -> list[tuple[Link, Future[Verdict]]]:
        self._asker = self._asker or Asker(
            step.network.connect, step.cancellation, self._settings.pause_seconds
        )
        links: dict[str, Link] = {}
        for link in _links_in(step, path):
            address = address_in(link.target) if link.status == "external" else None
            if address and not any(fnmatch.fnmatchcase(address, each) for each in self._settings.ignore):
                links.setdefault(address, link)
        return [(link, self._pool.submit(verdict_on, each, self._asker)) for each, link in links.items()]


def _links_in(step: Step, path: str) -> list[Link]:
    """Waits for the index, which is behind after an import."""
    for _ in range(INDEX_TRIES):
        with contextlib.suppress(Conflict):
            return step.content.links(path)
        step.cancellation.sleep(1)
    return step.content.links(path)


def _finding(link: Link, verdict: Verdict) -> dict[str, str]:
    return {
        "page": link.path,
        "status": verdict.kind,
        "quote": link.target,
        "finding": f"{verdict.kind.title()}: {verdict.reason} ({link.field}, line {link.line})",
        "suggestion": verdict.suggestion,
    }
