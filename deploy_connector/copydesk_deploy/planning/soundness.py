"""Whether the site would hold together once a plan had been carried out."""

import difflib
import functools
import json
from collections.abc import Collection, Iterator, Sequence
from uuid import UUID

from copydesk.definitions.belonging import OWN_CONNECTIONS
from copydesk.definitions.references import as_id
from copydesk.definitions.store import Record
from copydesk.providers.profile_checks import fallback_fault
from copydesk.providers.profiles import PROFILE, Profile
from copydesk.vault import Vault
from copydesk.wording import some_of
from copydesk_deploy import secrets
from copydesk_deploy.artifacts.artifact import GROUP
from copydesk_deploy.layout import Slot, layout_of
from copydesk_deploy.planning.naming import Names
from copydesk_deploy.planning.reconciling import Outcome
from copydesk_deploy.report import Report, Subject
from copydesk_deploy.state import State

MAX_NAMED = 20


class Inspection:
    def __init__(
        self, state: State, vault: Vault, names: Names, outcomes: Sequence[Outcome], report: Report
    ) -> None:
        self._state = state
        self._vault = vault
        self._names = names
        self._outcomes = outcomes
        self._report = report
        self._deleted = {each.intent.id: each for each in outcomes if each.action == "delete"}
        self._kinds = {key: record.kind for key, record in state.records.items() if key not in self._deleted}
        self._kinds |= {each.intent.id: each.intent.kind.name for each in outcomes if each.after}

    def run(self, excused: Collection[UUID], broken_files: Collection[str]) -> None:
        """What is excused or in a broken file has a problem of its own, and is not called missing too."""
        for outcome in self._outcomes:
            if outcome.after and outcome.intent.wanted:
                for slot, missing in self._missing(outcome):
                    files = (f"{kind}.{self._names.of(missing)}.json".casefold() for kind in slot.kinds)
                    if missing not in excused and not any(file in broken_files for file in files):
                        self._report_missing(outcome, slot, missing)
                self._check_needs(outcome)
        self._check_aliases()
        self._check_fallbacks()
        if self._deleted:
            self._check_deletions()

    @functools.cached_property
    def _aliases(self) -> set[tuple[str, str]]:
        """Each kind and alias that the site would have."""
        changed = {each.intent.id for each in self._outcomes if each.action}
        return {key for key, record in self._state.by_alias.items() if record.id not in changed} | {
            (each.intent.kind.name, each.after.document["alias"].casefold())
            for each in self._outcomes
            if each.after
        }

    def _check_fallbacks(self) -> None:
        planned = {each.intent.id: each.after.body for each in self._outcomes if each.after}

        def profile(key: UUID) -> Profile | None:
            if self._kinds.get(key) != PROFILE.name:
                return None
            body: Profile = planned.get(key) or self._state.checked(self._state.records[key]).body
            return body

        for outcome in self._outcomes:
            intent = outcome.intent
            if (
                intent.wanted
                and (body := profile(intent.id))
                and (fault := fallback_fault(intent.id, body, profile))
            ):
                self._report.problem(
                    "bad_fallback", intent.about, f"{intent.about.title} cannot be deployed. {fault}"
                )

    def _missing(self, outcome: Outcome) -> Iterator[tuple[Slot, UUID]]:
        assert outcome.after
        seen = set()
        for slot, name in layout_of(outcome.intent.kind).references(outcome.after.document):
            wanted = as_id(name)
            if wanted is None or wanted in seen or wanted in self._deleted:
                continue
            seen.add(wanted)
            if not (
                wanted in self._state.groups if GROUP in slot.kinds else self._kinds.get(wanted) in slot.kinds
            ):
                yield slot, wanted

    def _report_missing(self, outcome: Outcome, slot: Slot, missing: UUID) -> None:
        assert outcome.after
        intent, alias = outcome.intent, self._names.of(missing)
        about, is_named = intent.about, alias != str(missing)
        thing = f"the {' or '.join(slot.kinds)} {repr(alias) if is_named else alias}"
        if missing in intent.kind.denied_groups(outcome.after.body):
            # One that has no alias to match, or that the target holds already, has been idle all along.
            old = self._state.checked(outcome.old).body if outcome.old else None
            is_idle = intent.is_uda or not is_named or (old and missing in intent.kind.denied_groups(old))
            cure = f"Create a group with that {'alias' if is_named else 'id'} there"
            fault = f"denies tools to {thing}, which the target lacks, so the denial would be lost"
            report = self._report.warn if is_idle else self._report.problem
            report("missing_group", about, f"{about.title} {fault}. {cure}.")
        elif not slot.is_checked:
            fault = f"{about.title} names {thing}, which the target lacks. The reference is kept."
            self._report.warn(f"missing_{slot.kinds[0]}", about, fault)
        elif missing in self._state.bases:
            cure = f"Reset {self._state.bases[missing].kind}.{alias} to bring it back, or create it there"
            fault = f"{about.title} needs {thing}, which was deleted in the target. {cure}."
            self._report.problem(f"missing_{slot.kinds[0]}", about, fault)
        else:
            guess = self._guess(alias, slot) if is_named and len(self._report.problems) < MAX_NAMED else None
            cure = f"Did you mean {guess!r}?" if guess else "Export it too."
            fault = f"{about.title} needs {thing}, which is neither in the target nor an artifact. {cure}"
            self._report.problem(f"missing_{slot.kinds[0]}", about, fault)

    def _guess(self, alias: str, slot: Slot) -> str | None:
        known = [self._names.of(key) for key, kind in self._kinds.items() if kind in slot.kinds]
        return next(iter(difflib.get_close_matches(alias, known, n=1, cutoff=0.75)), None)

    def _check_needs(self, outcome: Outcome) -> None:
        assert outcome.after
        kind, about, document = outcome.intent.kind, outcome.intent.about, outcome.after.document
        lacks = list(kind.lacks(outcome.after.body, self._state.registry))
        named = kind.named_aliases(outcome.after.body, self._state.registry)
        lacks += [f"the {sort} {alias!r}" for sort, alias in named if (sort, alias) not in self._aliases]
        if lacks:
            self._report.warn(
                "lacking", about, f"{about.title} names what the target lacks: {', '.join(lacks)}."
            )
        for fault in secrets.unset_references(kind, document, self._vault):
            self._report.warn("missing_secret", about, f"{about.title} needs a secret on the target. {fault}")
        own = as_id(document.get("connectionId")) if kind.name == "profile" else None
        if own in OWN_CONNECTIONS and own in self._state.records:
            provider, wanted = self._state.records[own].body["providerId"], document["model"]["providerId"]
            if provider.casefold() != wanted.casefold():
                fault = f"is for {wanted!r}, but the target's own connection is to {provider!r}"
                self._report.warn("other_provider", about, f"{about.title} {fault}. Override its model.")

    def _check_aliases(self) -> None:
        settled = {each.intent.id for each in self._outcomes if each.action}
        holders = {key for key, record in self._state.by_alias.items() if record.id not in settled}
        for outcome in self._outcomes:
            if outcome.after and outcome.action:
                about, alias = outcome.intent.about, outcome.after.document["alias"]
                key = outcome.intent.kind.name, alias.casefold()
                if key in holders:
                    fault = f"Another {about.kind} in the target has the alias {alias!r}. Rename one of them."
                    self._report.problem("alias_taken", about, fault)
                holders.add(key)

    def _check_deletions(self) -> None:
        users: dict[UUID, list[str]] = {}
        planned = {each.intent.id: each for each in self._outcomes if each.action}
        for key in {*self._state.everything, *planned}:
            outcome = planned.get(key)
            if outcome is None:
                record = self._state.everything[key]
                user = (
                    f"a personal {record.kind}"
                    if record.owner_id
                    else str(Subject(record.kind, record.alias))
                )
                used = self._used_by(record)
            elif outcome.after:
                layout, user = layout_of(outcome.intent.kind), str(outcome.intent.about)
                used = {as_id(name) for _, name in layout.references(outcome.after.document)}
            else:
                continue
            for deleted in self._deleted.keys() & used:
                users.setdefault(deleted, []).append(user)
        for deleted, named in sorted(users.items()):
            about = self._deleted[deleted].intent.about
            self._report.problem(
                "in_use", about, f"{about.title} cannot be deleted. First change {some_of(named, MAX_NAMED)}."
            )

    def _used_by(self, record: Record) -> set[UUID | None]:
        if kind := self._state.registry.kinds.get(record.kind):
            return {as_id(name) for _, name in layout_of(kind).references(record.body)}
        text = json.dumps(record.body)  # Its plugin is gone, but may come back.
        return {deleted for deleted in self._deleted if str(deleted) in text}
