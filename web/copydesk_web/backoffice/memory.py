"""The page on which a user sees and changes what agents remember of them."""

from dataclasses import dataclass
from uuid import UUID

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from copydesk.errors import Conflict, InvalidInput, NotFound
from copydesk.memory.memory import MAX_CHARACTERS, MAX_MEMORIES, Fact, MemorySwitch
from copydesk.wording import count
from copydesk_web.backoffice.pages import done, query
from copydesk_web.context import actor, site

pages = Blueprint("memory_pages", __name__, url_prefix="/memory")
BLUEPRINTS = (pages,)


@dataclass(frozen=True)
class _Refused:
    """What was typed, to be shown again with its fault."""

    memory_id: UUID | None
    fact: Fact
    fault: str


@pages.get("")
def listing(refused: _Refused | None = None) -> str:
    return render_template(
        "memory.html",
        memories=site().memories.listing(actor(), query("q"), take=MAX_MEMORIES),
        is_on=site().memories.settings(actor()).is_on,
        editing=str(refused.memory_id) if refused else query("edit"),
        refused=refused,
        most=MAX_CHARACTERS,
    )


@pages.post("")
@pages.post("/<uuid:memory_id>")
def save(memory_id: UUID | None = None) -> ResponseReturnValue:
    fact = Fact(text=request.form.get("text", ""), is_standing="isStanding" in request.form)
    try:
        if memory_id:
            site().memories.edit(actor(), memory_id, fact)
        else:
            site().memories.add(actor(), fact)
    except (InvalidInput, Conflict) as error:
        return listing(_Refused(memory_id, fact, error.message)), 400
    except NotFound as error:  # What was typed moves to the form for a new one.
        return listing(_Refused(None, fact, error.message)), 404
    return done("Remembered.", url_for(".listing"))


@pages.post("/<uuid:memory_id>/delete")
def delete(memory_id: UUID) -> ResponseReturnValue:
    site().memories.delete(actor(), memory_id)
    return done("Forgotten.", url_for(".listing"))


@pages.post("/delete")
def delete_all() -> ResponseReturnValue:
    return done(f"Forgot {count(site().memories.delete_all(actor()), 'fact')}.", url_for(".listing"))


@pages.post("/switch")
def switch() -> ResponseReturnValue:
    is_on = site().memories.switch(actor(), MemorySwitch(is_on=request.form.get("to") == "on")).is_on
    return done(f"Memory is {'on' if is_on else 'off'}.", url_for(".listing"))
