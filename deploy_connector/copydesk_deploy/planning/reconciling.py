"""Setting one intent against what the target has: the result, its conflicts and the drift that it keeps."""

import functools
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from copydesk.definitions.definition import Document
from copydesk.definitions.store import Record
from copydesk.deployments.store import Action
from copydesk.errors import InvalidInput
from copydesk_deploy import secrets
from copydesk_deploy.documents import Checked, checked
from copydesk_deploy.layout import Path, layout_of
from copydesk_deploy.plan import Dispute
from copydesk_deploy.planning.intent import Intent
from copydesk_deploy.planning.merging import NO_BASE, Collision, Side, edits, identical, merge
from copydesk_deploy.planning.naming import Names
from copydesk_deploy.report import Report
from copydesk_deploy.state import State


@dataclass(frozen=True)
class Outcome:
    intent: Intent
    _: KW_ONLY
    old: Record | None = None
    before: Document | None = None
    after: Checked | None = None
    secrets: dict[str, str] = field(default_factory=dict)
    settles_conflict: bool = False

    @property
    def alias(self) -> str:
        return str(self.after.document["alias"] if self.after else self.intent.about.alias)

    @functools.cached_property
    def action(self) -> Action | None:
        if self.after is None or self.before is None:
            return "create" if self.after else "delete" if self.before else None
        return None if identical(self.before, self.after.document) else "update"


@dataclass(frozen=True)
class Reconciler:
    state: State
    names: Names
    prefer: Side | None
    report: Report
    source: str
    """What to call the other side in a message."""

    def outcome(self, intent: Intent) -> Outcome | None:
        """None if a problem is in the way."""
        old = self.state.records.get(intent.id)
        if intent.moves_only_base:
            return Outcome(intent)
        if old is None:
            return self._absent(intent)
        before, layout = self.state.document(old), layout_of(intent.kind)
        if intent.wanted is None:
            return self._unwanted(intent, old, before)
        if identical(before, intent.wanted.document) and not intent.needed_secrets:
            return self.untouched(intent, old, intent.wanted)
        if self._changes_what_is_fixed(intent, intent.wanted.document, before):
            return None
        base, wanted = intent.base, intent.wanted.document
        if intent.kind.secrets_bound_to:
            base, wanted = secrets.with_targets_own(intent, self.state.checked(old), self.state.registry)
        wanted = wanted | {key: before[key] for key in layout.fixed}  # Their case may differ.
        merged, collisions = (
            (wanted, []) if intent.resets else merge(base, wanted, before, self.prefer, layout)
        )
        for collision in collisions:
            self._collide(intent, collision)
        undecided = set() if self.prefer else {collision.path for collision in collisions}
        if drift := [edit for edit in edits(wanted, merged, layout) if edit[0] not in undecided]:
            fault = f"{intent.about.title} keeps the target's own {self._listed(drift)}."
            self.report.warn("drift", intent.about, fault, self.names.fields(drift))
        return self._written(intent, old, before, merged, settles_conflict=bool(collisions))

    def untouched(
        self, intent: Intent, old: Record, kept: Checked, *, settles_conflict: bool = False
    ) -> Outcome:
        return Outcome(
            intent,
            old=old,
            before=kept.document,
            after=kept,
            secrets=old.secrets,
            settles_conflict=settles_conflict,
        )

    def _absent(self, intent: Intent) -> Outcome | None:
        """The target never had it, or has deleted it."""
        about = intent.about
        if intent.wanted is None:
            return Outcome(intent)
        if intent.base is NO_BASE or intent.resets:
            return self._written(intent, None, None, intent.wanted.document)
        is_changed = bool(edits(intent.base, intent.wanted.document, layout_of(intent.kind)))
        if is_changed:
            self._dispute(
                intent, None, f"{about.title} was deleted in the target, and differs in {self.source}."
            )
            if self.prefer == "source":
                return self._written(intent, None, None, intent.wanted.document, settles_conflict=True)
        if self.prefer or not is_changed:
            self.report.warn("drift", about, f"{about.title} was deleted in the target, and stays deleted.")
        return Outcome(intent, settles_conflict=is_changed)

    def _unwanted(self, intent: Intent, old: Record, before: Document) -> Outcome:
        loaded, kind = self.state.checked(old), intent.kind
        # That the target has entered its secrets is no edit.
        entered = {("settings", key) for key in kind.secrets(loaded.body, self.state.registry)}
        edited = [edit for edit in edits(intent.base, before, layout_of(kind)) if edit[0] not in entered]
        if edited:
            fault = f"is to be deleted, but the target has changed its {self._listed(edited)}"
            self._dispute(intent, None, f"{intent.about.title} {fault}.")
            if self.prefer != "source":
                return self.untouched(intent, old, loaded, settles_conflict=True)
        return Outcome(intent, old=old, before=before, settles_conflict=bool(edited))

    def _listed(self, differences: list[tuple[Path, Any, Any]]) -> str:
        return ", ".join(self.names.of_path(path) for path, _, _ in differences)

    def _written(
        self,
        intent: Intent,
        old: Record | None,
        before: Document | None,
        merged: Document,
        *,
        settles_conflict: bool = False,
    ) -> Outcome | None:
        assert intent.wanted
        after, registry = intent.wanted, self.state.registry
        merged, sealed = secrets.settled(intent, merged, old, self.report)
        # The wanted document has no secret settings, and checking puts back those that the provider has.
        if intent.kind.secrets_bound_to or not identical(merged, after.document):
            try:
                after = checked(intent.kind, merged, registry)
            except InvalidInput as error:
                fault = f"The changes of both sides do not fit together. {error.message}"
                self.report.problem("invalid", intent.about, fault)
                return None
        return Outcome(
            intent, old=old, before=before, after=after, secrets=sealed, settles_conflict=settles_conflict
        )

    def _changes_what_is_fixed(self, intent: Intent, wanted: Document, before: Document) -> bool:
        for key in layout_of(intent.kind).fixed:
            if str(wanted[key]).casefold() != str(before[key]).casefold():
                self.report.problem(
                    "changed_type",
                    intent.about,
                    f"The {key} of {intent.about} is {before[key]!r} in the target, and cannot become"
                    f" {wanted[key]!r}. Give the new one an alias and an id of its own.",
                )
                return True
        return False

    def _collide(self, intent: Intent, collision: Collision) -> None:
        path = self.names.of_path(collision.path)
        how = (
            f"differs in its {path}, and no deploy has joined the two sides yet"
            if intent.base is NO_BASE
            else f"has had its {path} changed both in {self.source} and in the target"
        )
        values = {side: self.names.within(getattr(collision, side)) for side in ("base", "source", "target")}
        self._dispute(intent, path, f"{intent.about.title} {how}.", **values)

    def _dispute(self, intent: Intent, path: str | None, message: str, **values: Any) -> None:
        if self.prefer:
            self.report.notes.append(f"{message} The {self.prefer} wins.")
        else:
            alias = intent.about.alias or ""
            self.report.conflicts.append(
                Dispute(kind=intent.kind.name, alias=alias, path=path, message=message, **values)
            )
