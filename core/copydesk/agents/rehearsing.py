"""Trying an agent, even one that is not saved. Its edits are reported and never staged."""

import dataclasses
import threading
from typing import TYPE_CHECKING
from uuid import uuid4

from copydesk.accounts.actor import Actor, Right
from copydesk.agents.agent import AGENT, Agent
from copydesk.definitions.checks import check_references, load_document
from copydesk.definitions.definition import Definition, Document
from copydesk.errors import Throttled
from copydesk.runs.admission import Subject
from copydesk.runs.run import Feature, Run, RunRequest, Turn

if TYPE_CHECKING:
    from copydesk.site import Site

MAX_AT_ONCE = 20
_places = threading.Semaphore(MAX_AT_ONCE)


def start(
    site: "Site",
    actor: Actor,
    request: RunRequest,
    saved: Definition[Agent] | None,
    draft: Document | None = None,
) -> Run:
    """Return as soon as the run is accepted. Only an admin may try a `draft` in place of what is saved."""
    subject = None if draft is None else _drafted(site, actor, saved, draft)
    request = dataclasses.replace(request, agent=str(saved.id) if saved else "")
    if not _places.acquire(blocking=False):
        raise Throttled(f"{MAX_AT_ONCE} agents are being tried already. Try again shortly.", 5)
    try:
        run = site.turns.begin(actor, request, Turn(is_rehearsal=True), subject=subject)
    except BaseException:
        _places.release()
        raise
    threading.Thread(target=_carry_out, args=(site, actor, run), name="rehearsal", daemon=True).start()
    return run


def _carry_out(site: "Site", actor: Actor, run: Run) -> None:
    try:
        if site.turns.carry_out(run).waiting:  # Nobody would come back to answer it.
            site.runs.cancel(actor, run.id)
    finally:
        _places.release()


def _drafted(site: "Site", actor: Actor, saved: Definition[Agent] | None, draft: Document) -> Subject:
    actor.require(Right.ADMINISTER)
    named = draft | {"alias": saved.alias if saved else "draft", "name": draft.get("name") or "New agent"}
    identity, agent = load_document(AGENT, named, None, site.registry)
    with site.database.read() as uow:
        check_references(uow, AGENT, agent, None)
    # Under the saved agent's id and version, it is listed with that one's runs and counts in its budget.
    feature = Feature(
        type=AGENT.name if saved else "draft",
        id=saved.id if saved else uuid4(),
        alias=identity.alias,
        version=saved.version if saved else 0,
    )
    return Subject(feature, f"{identity.name} (rehearsal)", dataclasses.replace(agent, is_active=True))
