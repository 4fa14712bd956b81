"""Choosing what stays, where a save and somebody else's changed the same words."""

import dataclasses

from flask import request

from copydesk.content.drafts import Draft, Overlapping, merged_edits
from copydesk.content.items import Item
from copydesk.errors import InvalidInput
from copydesk.merging.merge import merge
from copydesk.values import ABSENT, Fields
from copydesk_web.backoffice.editor.page_form import PageForm
from copydesk_web.backoffice.editor.slots import Slot
from copydesk_web.context import actor, site


def draft_of(form: PageForm, edits: Fields) -> Draft:
    disputed = [name for name in edits if _choice(_rival_slot(form, name)) in ("theirs", "written")]
    return Draft(form.page.version, edits, disputed=disputed)


def with_choices(draft: Draft, form: PageForm, clash: Overlapping) -> Draft:
    chosen = {}
    for name, slot in rival_slots(form, clash).items():
        if (choice := _choice(slot)) in ("mine", "theirs"):
            chosen[name] = getattr(clash.rivals[name], choice)
        elif choice == "written":
            try:
                chosen[name] = _written(slot, clash.page)
            except InvalidInput as error:
                form.slots[name].errors = [error.message]
    return dataclasses.replace(draft, settled=chosen, settled_at=_seen())


def still_open(form: PageForm, page: Item) -> Overlapping | None:
    """The clash that the sent form showed. Whatever is drawn next must show it too, or lose what it holds."""
    try:
        if _seen():
            merged_edits(draft_of(form, form.edits()), form.page.fields, page)
    except Overlapping as clash:
        return clash
    return None


def rival_slots(form: PageForm, clash: Overlapping) -> dict[str, Slot]:
    """For writing a third text where two overlap. It takes in whatever was saved while it was written."""
    slots = {name: _rival_slot(form, name, each.mine) for name, each in clash.rivals.items()}
    if 0 < _seen() < clash.page.version:
        earlier = site().content.version(actor(), clash.page.id, _seen())
        for name, slot in slots.items():
            then, now = (
                dataclasses.replace(slot, value=each.fields.get(name, ABSENT)).saved_text
                for each in (earlier, clash.page)
            )
            slot.text = merge(then, slot.text, now, "ours") if slot.key in request.form else slot.text
    return slots


def _rival_slot(form: PageForm, name: str, value: object = ABSENT) -> Slot:
    return form.slot(name, value, "written")


def _written(slot: Slot, page: Item) -> object:
    value = slot.read() if slot.is_edited else slot.value
    if fault := site().content.faults(actor(), page, {slot.name: value}):
        raise InvalidInput(fault[slot.name])
    return value


def _choice(slot: Slot) -> str:
    return request.form.get(f"keep:{slot.key}", "")


def _seen() -> int:
    """The version that the choices were offered at."""
    return request.form.get("seen", 0, int)
