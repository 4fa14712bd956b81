"""Webhooks, and what became of their announcements."""

import functools
import typing
from dataclasses import dataclass
from urllib.parse import urlsplit
from uuid import UUID

from flask import redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from copydesk.definitions.definition import Document
from copydesk.webhooks.announcement import Announcement, AnnouncementStatus
from copydesk.webhooks.webhook import WEBHOOK
from copydesk.wording import count
from copydesk_web.backoffice.pages import done, notify, paging, query
from copydesk_web.backoffice.system.blueprint import pages
from copydesk_web.context import actor, site

_STATUSES: tuple[AnnouncementStatus, ...] = typing.get_args(AnnouncementStatus)


@dataclass(frozen=True)
class Shown:
    document: Document
    telling: Announcement | None
    """The oldest that waits, since it holds up the rest, or else the latest."""

    @property
    def receiver(self) -> str:
        """Only the host, since the rest of an address may hold a token."""
        url: str = self.document["settings"]["url"]
        return urlsplit(url).netloc or url


@pages.get("/webhooks")
def webhooks() -> str:
    page = paging(20)
    found = site().definitions.listing(actor(), WEBHOOK, skip=page.skip, take=page.take)
    return render_template(
        "system/webhooks.html", webhooks=list(map(_shown, found.items)), total=found.total, page=page
    )


@pages.get("/webhooks/<key>")
def webhook(key: str) -> str:
    found, page = _shown(site().definitions.get(actor(), WEBHOOK, key).document()), paging(20)
    status = next((each for each in _STATUSES if each == query("status")), None)
    return render_template(
        "system/webhook.html",
        webhook=found,
        status=status,
        log=site().webhooks.log(actor(), key, status, page.skip, page.take),
        totals={each: site().webhooks.log(actor(), key, each, take=0).total for each in _STATUSES},
        page=page,
    )


@pages.post("/webhooks/<key>/test")
def test_webhook(key: str) -> ResponseReturnValue:
    test = site().webhooks.test(actor(), key)
    if test.reason:
        notify(f"The test did not arrive. {test.reason}", "bad")
    else:
        notify(f"The test arrived: the receiver answered {test.http_status}.")
    return redirect(url_for(".webhook", key=key), 303)


@pages.post("/webhooks/<key>/resend")
@pages.post("/webhooks/<key>/resend/<uuid:announcement_id>")
def resend(key: str, announcement_id: UUID | None = None) -> ResponseReturnValue:
    queued = site().webhooks.retry(actor(), key, announcement_id).queued
    message = (
        f"Sending {count(queued, 'announcement')} again." if queued else "No change is left to announce."
    )
    return done(message, url_for(".webhook", key=key))


def _shown(document: Document) -> Shown:
    log = functools.partial(site().webhooks.log, actor(), document["id"])
    waiting = log("waiting", take=0).total
    found = log("waiting", skip=waiting - 1, take=1) if waiting else log(take=1)
    return Shown(document, next(iter(found.items), None))
