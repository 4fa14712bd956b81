"""Writing what has been worked out, and keeping what it takes to reverse it."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.definitions import writing
from copydesk.definitions.store import Record
from copydesk.deployments.store import Base
from copydesk.errors import InvalidInput
from copydesk.storage import UnitOfWork
from copydesk_deploy.documents import body_of, checked, completed
from copydesk_deploy.planning.intent import Intent
from copydesk_deploy.planning.merging import NO_BASE, identical
from copydesk_deploy.planning.reconciling import Outcome
from copydesk_deploy.planning.work import Work
from copydesk_deploy.report import Report, Subject
from copydesk_deploy.state import State


def planned_record(outcome: Outcome, moment: datetime) -> Record:
    assert outcome.after
    document = outcome.after.document
    return writing.next_record(
        outcome.old,
        outcome.intent.id,
        kind=outcome.intent.kind.name,
        alias=document["alias"],
        name=document["name"],
        modified_at=moment,
        body=body_of(document),
        secrets=outcome.secrets,
    )


def carry_out(uow: UnitOfWork, actor: Actor, work: Work, moment: datetime, **details: Any) -> list[Any]:
    """Return the reversal. `details` go in each audit entry."""
    writing.remove(uow, actor, [each.old for each in work.changing if each.old and not each.after], **details)
    versions = [
        writing.NewVersion(each.intent.kind, planned_record(each, moment), each.after.body, each.action or "")
        for each in work.changing
        if each.after
    ]
    writing.store(uow, actor, versions, **details)
    bases = _moved_bases(work)
    uow.deployments.remove_bases([key for key, base in bases.items() if base is None])
    uow.deployments.save_bases([base for base in bases.values() if base])
    changed = {each.intent.id: each for each in work.changing}
    return [_step(key, changed.get(key), work.state, bases.get(key)) for key in bases | changed]


def reversing(reversal: Sequence[Any], state: State, report: Report) -> Iterator[Intent]:
    """The same merge as the apply's, the other way: from what it wrote to what it found."""
    for step in reversal:
        about, kind = Subject(step["kind"], step["alias"]), state.registry.kinds.get(step["kind"])
        if kind is None:
            report.problem("unknown_kind", about, f"{about.title} needs its plugin. Install that again.")
            continue
        key, before, after, base = UUID(step["id"]), step["before"], step["after"], step["base"]
        if after and not before and (created := state.records.get(key)) and created.secrets:
            fault = f"Deleting {about} also deletes its stored {', '.join(created.secrets)}, for good."
            report.warn("lost_secret", about, fault)
        try:
            wanted = before and checked(kind, before, state.registry)
        except InvalidInput as error:
            report.problem("invalid", about, f"{about.title} cannot be as it was. {error.message}")
            continue
        yield Intent(
            kind=kind,
            id=key,
            about=about,
            base=completed(kind, after) if after else NO_BASE,
            wanted=wanted,
            next_base=base
            and Base(**base | {"id": key, "source_id": base["source_id"] and UUID(base["source_id"])}),
            spare_secrets=step["secrets"],
            moves_only_base=before is None and after is None,
        )


def _moved_bases(work: Work) -> dict[UUID, Base | None]:
    old, moved = work.state.bases, {}
    for outcome in work.outcomes:
        key, base = outcome.intent.id, outcome.intent.next_base
        if not identical(base and vars(base), vars(old[key]) if key in old else None):
            moved[key] = base
    # An artifact that has matched another definition no longer stands for the one that it matched before.
    claimed = {base.source_id: key for key, base in moved.items() if base and base.source_id}
    superseded = (
        key for key, base in old.items() if base.source_id and claimed.get(base.source_id, key) != key
    )
    return dict.fromkeys(superseded) | moved


def _step(key: UUID, outcome: Outcome | None, state: State, new_base: Base | None) -> dict[str, Any]:
    base = state.bases.get(key)
    known = base or new_base
    about = outcome.intent.about if outcome else known and Subject(known.kind, known.document["alias"])
    assert about
    return {
        "id": str(key),
        "kind": about.kind,
        "alias": about.alias,
        "before": outcome and outcome.before,
        "after": outcome and outcome.after and outcome.after.document,
        "secrets": outcome.old.secrets if outcome and outcome.old else {},
        "base": base and vars(base) | {"id": None, "source_id": base.source_id and str(base.source_id)},
    }
