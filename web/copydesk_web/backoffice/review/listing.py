"""The list of change sets."""

from flask import render_template

from copydesk.changesets.changes import SetStatus
from copydesk_web.backoffice.pages import paging, query
from copydesk_web.backoffice.review.routes import pages
from copydesk_web.context import actor, site

PER_PAGE = 25


@pages.get("/change-sets")
def listing() -> str:
    change_sets, page, tab = site().change_sets, paging(PER_PAGE), query("status")
    status = None if tab == "all" else next((each for each in SetStatus if each == tab), SetStatus.PENDING)
    sets = change_sets.listing(actor(), status, page.skip, page.take)
    waiting = sets if status is SetStatus.PENDING else change_sets.listing(actor(), SetStatus.PENDING, take=0)
    return render_template(
        "review/listing.html", sets=sets, tab=status or "all", waiting=waiting.total, page=page
    )
