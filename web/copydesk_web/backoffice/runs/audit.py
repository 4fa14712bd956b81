"""The audit log."""

from datetime import date, datetime, time
from uuid import UUID

from flask import Blueprint, render_template

from copydesk.audit.entries import AuditStatus
from copydesk.audit.queries import AuditQuery
from copydesk_web.backoffice.forms.controls import label_of
from copydesk_web.backoffice.moments import zone
from copydesk_web.backoffice.pages import paging, query
from copydesk_web.backoffice.runs.choices import chosen, chosen_id, usernames
from copydesk_web.backoffice.runs.sentences import noun_of, sentence
from copydesk_web.context import actor, site

pages = Blueprint("audit_pages", __name__)

_SUBJECTS = ("content", "changeset", "run", "user", "group", "token", "deployment")


@pages.get("/audit")
def listing() -> str:
    page, subjects = paging(), sorted({*_SUBJECTS, *site().registry.kinds}, key=lambda s: noun_of(s).lower())
    wanted = AuditQuery(
        kind=chosen("about", ("change", "model", "tool")),
        entity_type=chosen("about", subjects),
        entity_id=query("entity") or None,
        status=chosen("status", ("Running", "Succeeded", "Failed", "Cancelled", "Blocked")),
        user_id=chosen_id("user"),
        run_id=chosen_id("run"),
        from_date=_on_day("from", time.min),
        to_date=_on_day("to", time.max),
        search_text=query("q") or None,
    )
    entries = site().audit.listing(actor(), wanted, page.skip, page.take)
    kinds = {"change": "All changes", "model": "Model calls", "tool": "Tool calls"}
    return render_template(
        "audit/listing.html",
        entries=entries,
        page=page,
        is_filtered=wanted != AuditQuery(),
        topics=kinds | {each: label_of(noun_of(each)) for each in subjects} | {"run": "Approval"},
        statuses={status: status for status in AuditStatus},
        users=usernames([wanted.user_id]),
        sentence=sentence,
    )


@pages.get("/audit/<uuid:entry_id>")
def entry(entry_id: UUID) -> str:
    found = site().audit.get(actor(), entry_id)
    return render_template("audit/entry.html", entry=found, said=sentence(found), label_of=label_of)


def _on_day(name: str, clock: time) -> datetime | None:
    try:
        return datetime.combine(date.fromisoformat(query(name)), clock, zone())
    except ValueError:
        return None
