"""From artifacts to what an apply intends."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from copydesk.definitions.belonging import OWN_IDS
from copydesk.definitions.definition import Document, Kind
from copydesk.definitions.secrets import MASK
from copydesk.deployments.store import Base
from copydesk.errors import InvalidInput
from copydesk.vault import Vault
from copydesk.wording import count, suggestion
from copydesk_deploy import secrets
from copydesk_deploy.artifacts import overrides
from copydesk_deploy.artifacts.reading import Reading
from copydesk_deploy.documents import Checked, checked, completed, ignored_keys, with_steady_ids
from copydesk_deploy.layout import layout_of
from copydesk_deploy.plan import Options
from copydesk_deploy.planning.intent import Intent
from copydesk_deploy.planning.matching import Match, Matcher, subject_of
from copydesk_deploy.planning.merging import NO_BASE, identical
from copydesk_deploy.planning.references import Resolver
from copydesk_deploy.report import Report, Subject
from copydesk_deploy.state import Notes, State, notes_of


class Arrivals:
    def __init__(
        self, state: State, vault: Vault, reading: Reading, options: Options, report: Report
    ) -> None:
        self._state = state
        self._vault = vault
        self._options = options
        self._report = report
        matcher = Matcher(state, report)
        self.matches = matcher.match(reading.artifacts)
        self._resolver = Resolver(state, matcher, self.matches, report)
        self._resets = {name.casefold() for name in options.reset}
        self._overrides_file, self._overrides = self._chosen_overrides(reading)

    def intents(self) -> list[Intent]:
        self._check_names()
        arriving = [intent for match in self.matches if (intent := self._intent(match))]
        return [*arriving, *self._departures()]

    def _chosen_overrides(self, reading: Reading) -> tuple[str | None, overrides.Overrides | None]:
        name = (self._options.environment or "").casefold()
        if name in reading.overrides:
            self._report.notes.append(f"Used {reading.overrides[name][0]}.")
            return reading.overrides[name]
        if reading.overrides and not name:
            self._report.warn(
                "no_environment",
                Subject(),
                f"There are overrides for {', '.join(reading.overrides)}, but the target has no name."
                " Set COPYDESK_ENVIRONMENT there, or pass --environment.",
            )
        elif reading.overrides:
            self._report.notes.append(
                f"There are overrides for {', '.join(reading.overrides)}, but none for {name}."
            )
        return None, None

    def _check_names(self) -> None:
        names = {_name(match) for match in self.matches}
        for name in sorted(self._resets - names):
            fault = f"{name!r} cannot be reset: it has no artifact. {suggestion(name, names)}"
            self._report.problem("unknown_name", Subject(), fault)
        on_target = {f"{kind}.{alias}" for kind, alias in self._state.by_alias}
        for name in sorted((self._overrides or {}).keys() - names - on_target):
            fault = (
                f"{name!r:.120} is no artifact, so its override is unused. {suggestion(name[:120], names)}"
            )
            self._report.warn("unused_override", Subject(file=self._overrides_file), fault)

    def _intent(self, match: Match) -> Intent | None:
        artifact, about = match.artifact, subject_of(match.artifact)
        kind, base = self._state.kind(artifact.kind), self._state.bases.get(match.id)
        if match.id in OWN_IDS:
            fault = f"{about.title} is left out: the target's `init` made its own, and references mean that."
            self._report.warn("own", about, fault)
            return None
        for caution in artifact.cautions:
            self._report.warn("unusable", about, caution)
        document, links = self._resolver.resolved(artifact)
        document = with_steady_ids(kind, document, artifact.id or match.id)
        record = self._state.records.get(match.id)
        is_as_stored = record and match.is_sound and identical(document, self._state.document(record))
        plain = (
            self._state.checked(record) if record and is_as_stored else self._checked(kind, document, about)
        )
        if plain is None or not match.is_sound:
            return None
        base = base if base and base.kind == kind.name else None
        # Without a file for this environment, the overrides of the last deploy stay.
        override = (
            notes_of(base).get("override") if self._overrides is None else self._overrides.get(_name(match))
        )
        whole = self._overridden(kind, plain, override, about) if override else plain
        if whole is None:
            return None
        wanted, taken = secrets.split(kind, whole, self._state.registry)
        literal = {key: self._vault.seal(value) for key, value in taken.items() if value != MASK}
        for key in literal:
            fault = (
                f"Its {key} is a secret in plain text, and is used only if the target has none."
                " Put a $ reference in its place."
            )
            self._report.warn("plain_secret", about, fault)
        declared = secrets.fillable(kind, wanted, artifact.stored_secrets, self._state.registry)
        needed = sorted({*taken, *declared})
        notes = Notes(links=links, storedSecrets=needed, override=override or {})
        if override:
            notes["overridden"] = overrides.covered(
                secrets.split(kind, plain, self._state.registry)[0], wanted
            )
        if artifact.uda:
            notes["uda"] = artifact.uda.text
        return Intent(
            kind=kind,
            id=match.id,
            about=about,
            base=completed(kind, base.document) if base else NO_BASE,
            wanted=Checked(wanted, whole.body),
            next_base=Base(
                id=match.id,
                kind=kind.name,
                document=wanted,
                source_id=artifact.id,
                is_created=base.is_created if base else record is None,
                notes={key: value for key, value in notes.items() if value},
            ),
            needed_secrets=tuple(needed),
            spare_secrets=literal,
            resets=_name(match) in self._resets,
            is_uda=artifact.uda is not None,
        )

    def _checked(
        self, kind: Kind[Any], document: Document, about: Subject, *, is_override: bool = False
    ) -> Checked | None:
        try:
            result = checked(kind, document, self._state.registry)
        except InvalidInput as error:
            self._report.problem("invalid", about, error.message)
            return None
        for key, meant in ignored_keys(document, result.document):
            if meant:  # Going on would reset the field that was meant.
                self._report.problem(
                    "invalid", about, f"{key}: Did you mean {meant!r}? Write it once, and so."
                )
            elif is_override:
                self._report.problem("invalid", about, f"{key}: There is no such field.")
            else:
                self._report.warn(
                    "unknown_key", about, f"{key}: The target knows no such field, and ignores it."
                )
        return result

    def _overridden(
        self, kind: Kind[Any], plain: Checked, override: Document, about: Subject
    ) -> Checked | None:
        about = dataclasses.replace(about, file=self._overrides_file or about.file)
        whole = self._checked(kind, overrides.overlaid(plain.document, override), about, is_override=True)
        if whole is None:
            return None
        layout, registry = layout_of(kind), self._state.registry
        before, after = (
            [each.document["alias"], *layout.references(each.document)] for each in (plain, whole)
        )
        if before != after:
            fault = f"An override cannot change the alias of {about}, or what it refers to."
        elif secrets.split(kind, whole, registry)[1] != secrets.split(kind, plain, registry)[1]:
            fault = f"The override of {about} holds a secret. Put a $ reference in its place."
        else:
            return whole
        self._report.problem("invalid", about, fault)
        return None

    def _departures(self) -> Iterator[Intent]:
        """What earlier deploys created, and has no artifact now."""
        state, matched = self._state, {match.id for match in self.matches}
        left = [
            base
            for base in state.bases.values()
            if base.is_created and base.id not in matched and base.kind in state.registry.kinds
        ]
        if not self._options.prune:
            if living := sum(base.id in state.records for base in left):
                self._report.notes.append(
                    f"Earlier deploys created {count(living, 'definition')} with no artifact here."
                    " --prune would delete what has none."
                )
        elif not any(problem.code in ("bad_file", "no_artifacts") for problem in self._report.problems):
            for base in left:
                kind, record = state.kind(base.kind), state.records.get(base.id)
                about = Subject(base.kind, record.alias if record else base.document["alias"])
                document = completed(kind, base.document)
                yield Intent(kind=kind, id=base.id, about=about, base=document, wanted=None, next_base=None)


def _name(match: Match) -> str:
    """As in the name of its file."""
    kind, alias = match.artifact.kind, match.artifact.alias.casefold()
    return kind if alias == kind == "settings" else f"{kind}.{alias}"
