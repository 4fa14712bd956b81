"""The copilot's own page, with the user's past conversations."""

from uuid import UUID

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from copydesk.accounts.actor import Right
from copydesk.memory.memory import MAX_MEMORIES
from copydesk_web.backoffice.pages import done, paging, query, reporting
from copydesk_web.context import actor, site

pages = Blueprint("copilot", __name__, url_prefix="/copilot")


@pages.get("")
@pages.get("/<uuid:conversation_id>")
def page(conversation_id: UUID | None = None) -> str:
    actor().require(Right.RUN)
    conversations, shown = site().conversations, paging(30)
    memories = site().memories.listing(actor(), take=MAX_MEMORIES).items if conversation_id else ()
    return render_template(
        "copilot/page.html",
        conversation=conversation_id and conversations.get(actor(), conversation_id),
        past=conversations.listing(actor(), query("q"), shown.skip, shown.take),
        paging=shown,
        remembered=sum(each.conversation_id == conversation_id for each in memories),
    )


@pages.post("/<uuid:conversation_id>/rename")
def rename(conversation_id: UUID) -> Response:
    with reporting():
        site().conversations.rename(actor(), conversation_id, request.form.get("title", ""))
    return redirect(url_for(".page", conversation_id=conversation_id), 303)


@pages.post("/<uuid:conversation_id>/delete")
def delete(conversation_id: UUID) -> Response:
    title = site().conversations.get(actor(), conversation_id).title
    if request.form.get("forget"):
        site().memories.delete_all(actor(), conversation_id)
    site().conversations.delete(actor(), conversation_id)
    return done(f"Deleted “{title}”.", url_for(".page"))


@pages.app_template_global()
def has_speech() -> bool:
    return not site().voices.lack()
