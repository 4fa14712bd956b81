"""What the copilot's script asks for. All but the stream answer with the conversation as it then stands."""

from uuid import UUID

from flask import Blueprint, Response, request

from copydesk.conversations.asking import Ask
from copydesk.definitions.references import as_id
from copydesk.errors import CopydeskError, InvalidInput, NotFound
from copydesk_web.backoffice.copilot.surroundings import surroundings
from copydesk_web.backoffice.copilot.thread import citing, growth, thread_html
from copydesk_web.backoffice.streaming import event_stream, last_event_id
from copydesk_web.context import actor, site

pages = Blueprint("copilot_talk", __name__, url_prefix="/copilot")
pages.add_app_template_filter(citing)


@pages.get("/thread")
def thread() -> str:
    """A tab may remember a conversation that has since been deleted. It gets a fresh one."""
    try:
        return thread_html(as_id(request.args.get("conversation", "")))
    except NotFound:
        return thread_html(None)


@pages.post("/ask")
@pages.post("/<uuid:conversation_id>/ask")
def ask(conversation_id: UUID | None = None) -> str:
    form, around = request.form, surroundings()
    question = Ask(
        agent=form.get("agent", "")[:100],
        text=form.get("text", "").replace("\r\n", "\n").strip(),
        upload_ids=list(filter(None, map(as_id, form.getlist("upload")))),
        place=around.place,
        about=around.in_words if "aware" in form else "",
        paths=[around.page.path] if around.page and "aware" in form else [],
    )
    return thread_html(site().chats.ask(actor(), conversation_id, question).id)


@pages.post("/<uuid:conversation_id>/again")
def again(conversation_id: UUID) -> str:
    site().chats.ask_again(actor(), conversation_id)
    return thread_html(conversation_id)


@pages.post("/<uuid:conversation_id>/answer")
def answer(conversation_id: UUID) -> str:
    site().chats.answer(
        actor(), conversation_id, request.form.get("name", ""), request.form.get("answer", "")
    )
    return thread_html(conversation_id)


@pages.post("/<uuid:conversation_id>/stop")
def stop(conversation_id: UUID) -> str:
    site().chats.stop(actor(), conversation_id)
    return thread_html(conversation_id)


@pages.post("/<uuid:conversation_id>/changes/<uuid:set_id>")
def decide(conversation_id: UUID, set_id: UUID) -> str:
    site().conversations.get(actor(), conversation_id)
    sets, revision = site().change_sets, request.form.get("revision", type=int)
    try:
        match request.form.get("deed"):
            case "apply" if revision is not None:
                sets.apply(actor(), set_id, revision)
            case "reject":
                sets.reject(actor(), set_id)
            case "undo":
                sets.undo(actor(), set_id)
            case _:
                raise InvalidInput("Choose Apply, Reject or Undo.")
    except CopydeskError as error:
        return thread_html(conversation_id, {set_id: error})
    return thread_html(conversation_id)


@pages.get("/<uuid:conversation_id>/events")
def events(conversation_id: UUID) -> Response:
    return event_stream(growth(site().chats.follow(actor(), conversation_id), last_event_id()))
