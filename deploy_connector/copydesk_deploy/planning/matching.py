"""Which of the target's definitions each artifact is: by id, then by alias, and never by a guess."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID, uuid5

from copydesk.definitions.belonging import OWN_CONNECTIONS, OWN_IDS
from copydesk.deployments.store import Base
from copydesk_deploy.artifacts.artifact import Artifact
from copydesk_deploy.report import Report, Subject
from copydesk_deploy.state import State, notes_of

_NAMESPACE = UUID("b1a6f1de-6c0e-4d57-9f0b-2f4f6f1c7d52")


@dataclass(frozen=True)
class Match:
    artifact: Artifact
    id: UUID
    """On the target, which may not have it yet."""
    is_sound: bool = True
    """If not, a problem has been reported, and the match serves only to resolve references."""

    @property
    def name(self) -> str:
        return name_of(self.artifact.kind, self.artifact.alias)


def name_of(kind: str, alias: str) -> str:
    """As in the name of its file."""
    return kind if alias.casefold() == kind == "settings" else f"{kind}.{alias.casefold()}"


def steady_id(kind: str, alias: str) -> UUID:
    """For whatever is named by its alias alone."""
    return uuid5(_NAMESPACE, f"{kind}/{alias.casefold()!a}")


def subject_of(artifact: Artifact) -> Subject:
    return Subject(artifact.kind, artifact.alias, artifact.file)


class Matcher:
    def __init__(self, state: State, report: Report, *, prunes: bool) -> None:
        self._state = state
        self._prunes = prunes
        self._report = report
        self._ids: set[UUID | None] = set()
        self._linked = {base.source_id: base for base in state.bases.values() if base.source_id}
        self._named = {
            (base.kind, base.document["alias"].casefold()): base
            for base in state.bases.values()
            if notes_of(base).get("withoutId")
        }

    def by_id(self, source_id: UUID | None) -> UUID | None:
        """The target's definition that has this id, or that an earlier deploy matched with it."""
        records = self._state.records
        if source_id is None or source_id in records:
            return source_id
        if source_id in OWN_CONNECTIONS:
            return next((own for own in OWN_CONNECTIONS if own in records), None)
        base = self._linked.get(source_id)
        return base.id if base and base.id in records else None

    def match(self, artifacts: Sequence[Artifact]) -> list[Match]:
        artifacts = self._without_duplicates(artifacts)
        self._ids = {artifact.id for artifact in artifacts}
        found = [self._identified(artifact) for artifact in artifacts]
        # An artifact without an id is known by the alias that it was last applied with.
        identified = set(found)
        for number, artifact in enumerate(artifacts):
            base = None if found[number] or artifact.id else self._last_base(artifact)
            if base and base.id in self._state.records and base.id not in identified:
                found[number] = base.id
        claimed = {each for each in found if each}
        return [
            self._settled(artifact, each, claimed) for artifact, each in zip(artifacts, found, strict=True)
        ]

    def _last_base(self, artifact: Artifact) -> Base | None:
        if artifact.id:
            return self._linked.get(artifact.id)
        return self._named.get((artifact.kind, artifact.alias.casefold()))

    def _identified(self, artifact: Artifact) -> UUID | None:
        found = self._state.kind(artifact.kind).only_id or self.by_id(artifact.id)
        is_anothers = found != artifact.id and found in self._ids and found not in OWN_IDS
        return None if is_anothers and not self._state.kind(artifact.kind).only_id else found

    def _settled(self, artifact: Artifact, found: UUID | None, claimed: set[UUID]) -> Match:
        state, about = self._state, subject_of(artifact)
        namesake = state.by_alias.get((artifact.kind, artifact.alias.casefold()))
        if namesake and namesake.id in claimed:  # By this artifact, or by one that gives it another alias.
            namesake = None
        if found is None and namesake:
            return Match(artifact, namesake.id)
        if namesake and self._prunes and (base := state.bases.get(namesake.id)) and base.is_created:
            namesake = None  # It has no artifact, and so makes way.
        deleted = self._last_base(artifact)
        is_anothers = deleted and not artifact.id and (deleted.source_id or deleted.id) in self._ids
        if deleted and (is_anothers or deleted.id in state.everything or deleted.kind != artifact.kind):
            deleted = None
        target_id = found or (deleted and deleted.id) or artifact.id or self._unused_id(artifact)
        holder = state.everything.get(target_id)
        if holder and (holder.kind != artifact.kind or holder.owner_id):
            whose = f"a personal {holder.kind}" if holder.owner_id else Subject(holder.kind, holder.alias)
            fault = f"{about.title} has the id of {whose} on the target. Give it another id."
            self._report.problem("id_taken", about, fault)
            return Match(artifact, steady_id(artifact.kind, artifact.alias), is_sound=False)
        if holder and namesake and holder.id not in OWN_IDS:
            self._report.problem(
                "two_candidates",
                about,
                f"{about.title} could be two of the target's: {holder.alias!r} has its id, and"
                f" {namesake.alias!r} its alias. Rename or delete one of them.",
            )
            return Match(artifact, target_id, is_sound=False)
        return Match(artifact, target_id)

    def _unused_id(self, artifact: Artifact) -> UUID:
        """The one that the alias gives may belong to a definition that has since been renamed."""
        made = steady_id(artifact.kind, artifact.alias)
        while made in self._state.everything or made in self._ids:
            made = uuid5(made, "")
        return made

    def _without_duplicates(self, artifacts: Sequence[Artifact]) -> list[Artifact]:
        kept: list[Artifact] = []
        first: dict[object, Artifact] = {}
        for artifact in artifacts:
            only = self._state.kind(artifact.kind).only_id
            has_alias = isinstance(artifact.document.get("alias"), str)
            keys = {
                "id": only or artifact.id,
                "alias": (artifact.kind, artifact.alias.casefold()) if has_alias else None,
            }
            twins = {what: first[key] for what, key in keys.items() if key and key in first}
            for what, twin in twins.items():
                value = repr(artifact.alias)[:120] if what == "alias" else keys["id"]
                fault = f"Its {what} {value} is also that of {twin.file}. Remove one, or give it its own."
                self._report.problem(f"duplicate_{what}", subject_of(artifact), fault)
            if not twins:
                kept.append(artifact)
                first |= dict.fromkeys(keys.values(), artifact)
        return kept
