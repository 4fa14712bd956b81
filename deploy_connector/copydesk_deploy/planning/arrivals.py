"""From artifacts to what an apply intends."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from copydesk import schemas
from copydesk.definitions.belonging import OWN_IDS
from copydesk.definitions.definition import Document, Kind
from copydesk.definitions.secrets import MASK
from copydesk.deployments.store import Base
from copydesk.errors import InvalidInput
from copydesk.vault import Vault
from copydesk.wording import suggestion
from copydesk_deploy import secrets
from copydesk_deploy.artifacts import overrides
from copydesk_deploy.artifacts.reading import Reading
from copydesk_deploy.documents import Checked, checked, completed, ignored_keys, with_steady_ids
from copydesk_deploy.layout import layout_of
from copydesk_deploy.plan import Options
from copydesk_deploy.planning.intent import Intent
from copydesk_deploy.planning.matching import Match, Matcher, subject_of
from copydesk_deploy.planning.merging import NO_BASE, identical
from copydesk_deploy.planning.overriding import MAX_GUESSES, Overriding
from copydesk_deploy.planning.references import Resolver
from copydesk_deploy.report import Report, Subject
from copydesk_deploy.state import Notes, State


class Arrivals:
    def __init__(
        self, state: State, vault: Vault, reading: Reading, options: Options, report: Report
    ) -> None:
        self._state = state
        self._vault = vault
        self._report = report
        matcher = Matcher(state, report, prunes=options.prune)
        self.matches = matcher.match(reading.artifacts)
        self._resolver = Resolver(state, matcher, self.matches, report)
        self._resets = {name.casefold() for name in options.reset}
        self._overriding = Overriding(state, reading, options.environment, report)

    def intents(self) -> list[Intent]:
        self._check_resets(self.matches)
        self._overriding.check_names(self.matches)
        return [intent for match in self.matches if (intent := self._intent(match))]

    def _check_resets(self, matches: Sequence[Match]) -> None:
        names = {match.name for match in matches}
        for name in sorted(self._resets - names)[:MAX_GUESSES]:
            namesakes = [each for each in names if each.partition(".")[2] == name]
            fault = (
                f"{name!r} cannot be reset: no artifact has that name. {suggestion(name, namesakes or names)}"
            )
            self._report.problem("unknown_name", Subject(), fault)

    def _intent(self, match: Match) -> Intent | None:
        artifact, about, state = match.artifact, subject_of(match.artifact), self._state
        kind, registry = state.kind(artifact.kind), state.registry
        if match.id in OWN_IDS and match.is_sound:
            fault = f"{about.title} is left out: the target's `init` made its own, and references mean that."
            self._report.warn("own", about, fault)
            return None
        for caution in artifact.cautions:
            self._report.warn("unusable", about, caution)
        document, links = self._resolver.resolved(artifact)
        plain, override = self._plain(kind, document, match), self._overriding.of(match)
        if plain is None or not match.is_sound:
            return None
        whole = self._overridden(kind, plain, override, match) if override else plain
        if whole is None:
            return None
        original, taken = secrets.split(kind, plain, registry)
        wanted = secrets.split(kind, whole, registry)[0] if override else original
        stored = sorted({*taken, *secrets.fillable(kind, original, artifact.stored_secrets, registry)})
        notes = Notes(links=links, storedSecrets=stored, uda=artifact.uda.text if artifact.uda else "")
        notes["withoutId"] = artifact.id is None
        if override:
            notes |= Notes(override=override, overridden=overrides.covered(original, wanted))
        base = state.bases.get(match.id)
        base = base if base and base.kind == kind.name else None
        plain_secrets = self._plain_secrets(taken, about)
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
                source_id=artifact.id or (base.source_id if base else None),
                is_created=base.is_created if base else match.id not in state.records,
                notes={key: value for key, value in notes.items() if value},
            ),
            needed_secrets=tuple(key for key in stored if wanted["settings"].get(key) is None),
            plain_secrets=plain_secrets,
            spare_secrets={key: self._vault.seal(value) for key, value in plain_secrets.items()},
            resets=match.name in self._resets,
            is_uda=artifact.uda is not None,
        )

    def _plain(self, kind: Kind[Any], document: Document, match: Match) -> Checked | None:
        document = with_steady_ids(kind, document, match.artifact.id or match.id)
        record = self._state.records.get(match.id)
        if record and match.is_sound and identical(document, self._state.document(record)):
            return self._state.checked(record)  # Checking it again would be most of a quiet plan's work.
        return self._checked(kind, document, subject_of(match.artifact))

    def _overridden(
        self, kind: Kind[Any], plain: Checked, override: Document, match: Match
    ) -> Checked | None:
        about = subject_of(match.artifact)
        about = dataclasses.replace(about, file=self._overriding.file or about.file)
        layout, registry = layout_of(kind), self._state.registry
        document = with_steady_ids(kind, overrides.overlaid(plain.document, override), match.id)
        before, after = ([each["alias"], *layout.references(each)] for each in (plain.document, document))
        if before != after:
            fault = f"An override cannot change the alias of {about}, or what it refers to."
            self._report.problem("invalid", about, fault)
            return None
        whole = self._checked(kind, document, about, is_override=True)
        if (
            whole
            and secrets.split(kind, whole, registry)[1].items()
            - secrets.split(kind, plain, registry)[1].items()
        ):
            fault = f"The override of {about} holds a secret. Put a $ reference in its place."
            self._report.problem("invalid", about, fault)
            return None
        return whole

    def _checked(
        self, kind: Kind[Any], document: Document, about: Subject, *, is_override: bool = False
    ) -> Checked | None:
        what = f"The override of {about}" if is_override else about.title if "alias" in document else "It"
        try:
            result = checked(kind, document, self._state.registry)
        except InvalidInput as error:
            self._report.problem("invalid", about, schemas.invalid(what, error.errors).message)
            return None
        for key, meant in ignored_keys(document, result.document):
            if meant:  # Going on would reset the field that was meant.
                self._report.problem(
                    "invalid", about, f"{what} has {key}. Did you mean {meant!r}? Write that once."
                )
            else:
                report = self._report.problem if is_override else self._report.warn
                report("unknown_key", about, f"{what} has {key}, which is no field that the target knows.")
        return result

    def _plain_secrets(self, taken: dict[str, str], about: Subject) -> dict[str, str]:
        found = {key: value for key, value in taken.items() if value != MASK}
        for key in found:
            fault = f"Its {key} is a secret in plain text, and is used only if the target has none."
            self._report.warn("plain_secret", about, f"{fault} Put a $ reference in its place.")
        return found
