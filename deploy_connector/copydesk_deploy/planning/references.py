"""Turning an artifact's references into the target's ids."""

import re
from collections.abc import Sequence
from uuid import UUID

from copydesk.definitions.belonging import OWN_IDS
from copydesk.definitions.definition import Document
from copydesk.definitions.references import as_id
from copydesk_deploy.artifacts.artifact import GROUP, Artifact, Dependency
from copydesk_deploy.layout import Slot, layout_of
from copydesk_deploy.planning.matching import Match, Matcher, steady_id, subject_of
from copydesk_deploy.report import Report
from copydesk_deploy.state import State

Links = dict[str, list[str | None]]

_ALIAS = re.compile(r"[\w.-]{1,100}")


class Resolver:
    def __init__(self, state: State, matcher: Matcher, matches: Sequence[Match], report: Report) -> None:
        self._state = state
        self._matcher = matcher
        self._report = report
        self._groups = {alias.casefold(): group_id for group_id, alias in state.groups.items()}
        self._by_id = {match.artifact.id: match.id for match in matches if match.artifact.id}
        self._kinds = {key: record.kind for key, record in state.records.items()} | {
            match.id: match.artifact.kind for match in matches
        }
        # A definition that has an artifact goes by that one's alias.
        matched = {match.id for match in matches}
        self._by_alias = {
            key: record.id for key, record in state.by_alias.items() if record.id not in matched
        } | {(match.artifact.kind, match.artifact.alias.casefold()): match.id for match in matches}

    def resolved(self, artifact: Artifact) -> tuple[Document, Links]:
        """The document, and what the source called each thing that has no artifact to say so."""
        links: Links = {}
        declared: dict[object, list[Dependency]] = {}
        for each in artifact.dependencies:
            for key in each.id, (each.alias or "").casefold():
                declared.setdefault(key, []).append(each)

        keys: dict[tuple[Slot, UUID], str] = {}

        def rename(slot: Slot, name: str) -> str:
            given_id = as_id(name)
            if given_id is None and not (
                _ALIAS.fullmatch(name) and (GROUP in slot.kinds or not artifact.uda)
            ):
                return name  # Only a slip, which checking will name.
            candidates = declared.get(given_id or name.casefold(), ())
            known = [each for each in candidates if each.kind.casefold() in slot.kinds]
            meant = (
                known[0]
                if len(known) == 1
                else Dependency(kind="", id=given_id, alias=None if given_id else name)
            )
            kinds = (meant.kind.casefold(),) if meant.kind else slot.kinds
            found = self._group(meant) if GROUP in kinds else self._definition(meant, kinds, artifact)
            is_id_free = meant.id not in self._state.groups
            target_id = found or (is_id_free and meant.id) or steady_id(kinds[0], meant.alias or name)
            if found is None or found in OWN_IDS or GROUP in kinds:
                links[str(target_id)] = [kinds[0], str(meant.id) if meant.id else None, meant.alias]
            if slot.is_keyed and (other := keys.setdefault((slot, target_id), name)) != name:
                fault = f"{'.'.join(slot.path)}: {other!r} and {name!r} are the same {kinds[0]}. Join them."
                self._report.problem("two_candidates", subject_of(artifact), fault)
            return str(target_id)

        layout = layout_of(self._state.kind(artifact.kind))
        return layout.with_references(artifact.document, rename), links

    def _group(self, meant: Dependency) -> UUID | None:
        if meant.alias:
            return self._groups.get(meant.alias.casefold())
        return meant.id if meant.id in self._state.groups else None

    def _definition(self, meant: Dependency, kinds: tuple[str, ...], artifact: Artifact) -> UUID | None:
        by_id = (meant.id and self._by_id.get(meant.id)) or self._matcher.by_id(meant.id)
        if by_id in OWN_IDS:
            return by_id
        by_alias = (self._by_alias.get((kind, (meant.alias or "").casefold())) for kind in kinds)
        found = [each for each in dict.fromkeys([by_id, *by_alias]) if each and self._kinds[each] in kinds]
        if len(found) > 1:
            about = subject_of(artifact)
            self._report.problem(
                "two_candidates",
                about,
                f"{about.title} names the {' or '.join(kinds)} {meant.alias!r:.120}, which could be either"
                f" {found[0]} or {found[1]}. Correct its dependencies, or rename one of the two.",
            )
        return found[0] if found else None
