"""Running a prompt on a field as it has been typed. Nothing is saved."""

import contextlib
import json
from uuid import UUID

from flask import render_template, request

from copydesk import schemas
from copydesk.errors import InvalidInput
from copydesk.prompts.execution import FieldRequest, options_in
from copydesk_web.api.live import LiveTurn
from copydesk_web.api.messages import compact_text
from copydesk_web.backoffice.editor.page_form import form_for
from copydesk_web.backoffice.editor.routes import editor
from copydesk_web.backoffice.editor.slots import Slot
from copydesk_web.backoffice.forms.texts import plain_lines
from copydesk_web.context import actor, site


@editor.post("/content/<uuid:item_id>/suggest")
def suggest(item_id: UUID) -> str:
    """The turn is cancelled if the browser stops waiting."""
    form = form_for(site().content.get(actor(), item_id), request.form.get("language", ""))
    slot = next((each for each in form.slots.values() if each.key == request.form.get("slot")), None)
    if slot is None:
        raise InvalidInput("The page no longer has that field. Reload it.")
    selection = plain_lines(request.form.get("selection", ""))
    asked = {
        "entityId": str(item_id),
        "propertyAlias": slot.name,
        "culture": slot.language or None,
        "variables": {"selection": selection or slot.text},
    }
    wanted = schemas.load(FieldRequest, asked, "The request")
    typed = form.page.fields | form.edits()
    prompt, begin = site().prompts.prepare(
        actor(), request.form.get("prompt", ""), wanted, typed, bool(selection)
    )
    run = LiveTurn(begin).finish()
    if run.waiting:
        site().runs.cancel(actor(), run.id)
        raise InvalidInput("The model called a tool that needs approval. Ask the copilot instead.")
    options = [(each, _as_typed(each.display_value, slot)) for each in options_in(run.output, prompt, wanted)]
    return render_template("editor/options.html", options=options, reply=compact_text(run.output))


def _as_typed(value: str, slot: Slot) -> str:
    """A model gives a list as JSON, on lines, or with commas."""
    if slot.widget == "text":
        return " ".join(value.split())
    if slot.widget != "lines":
        return value
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(listed := json.loads(value), list):
            return "\n".join(map(str, listed))
    return "\n".join(each.strip().removeprefix("- ") for each in value.split("\n" if "\n" in value else ","))
