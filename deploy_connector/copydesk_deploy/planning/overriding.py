"""Choosing the target's overrides. One that is lost to a slip would deploy the source's endpoint or model."""

import difflib
from collections.abc import Collection, Sequence

from copydesk.definitions.belonging import OWN_IDS
from copydesk.definitions.definition import Document
from copydesk_deploy.artifacts.overrides import Overrides
from copydesk_deploy.artifacts.reading import Reading
from copydesk_deploy.planning.matching import Match, name_of
from copydesk_deploy.report import Report, Subject
from copydesk_deploy.state import State, notes_of

MAX_GUESSES = 10
"""Each compares a name with all the others."""


class Overriding:
    def __init__(self, state: State, reading: Reading, environment: str | None, report: Report) -> None:
        self._state = state
        self._report = report
        self.file: str | None = None
        self._overrides: Overrides = {}
        name, known = (environment or "").casefold(), ", ".join(reading.overrides)
        if name in reading.overrides:
            self.file, self._overrides = reading.overrides[name]
            report.notes.append(f"Used {self.file}.")
        elif known and not name:
            cure = "Choose an environment, or set COPYDESK_ENVIRONMENT there"
            report.warn(
                "no_environment",
                Subject(),
                f"There are overrides for {known}, but the target has no name. {cure}.",
            )
        elif meant := _nearest(name, reading.overrides, 0.55):
            report.warn(
                "no_environment", Subject(), f"There are no overrides for {name!r}. Did you mean {meant!r}?"
            )
        elif known:
            report.notes.append(f"There are overrides for {known}, but none for {name}.")

    def of(self, match: Match) -> Document | None:
        """Without a file for this environment, the overrides of the last deploy stay."""
        if self.file:
            return self._overrides.get(match.name)
        return notes_of(self._state.bases.get(match.id)).get("override")

    def check_names(self, matches: Sequence[Match]) -> None:
        names = {match.id: match.name for match in matches if match.id not in OWN_IDS}
        unused, about = sorted(self._overrides.keys() - {*names.values()}), Subject(file=self.file)
        if not unused:
            return
        on_target = {
            name_of(base.kind, base.document["alias"]): key for key, base in self._state.bases.items()
        }
        on_target |= {name_of(each.kind, each.alias): key for key, each in self._state.records.items()}
        bare = {*names.values()} - self._overrides.keys()
        bases = self._state.bases
        losing = [
            name for key, name in names.items() if name in bare and "override" in notes_of(bases.get(key))
        ]
        by_alias = {name.partition(".")[2]: name for name in bare}
        for number, name in enumerate(unused):
            holder = on_target.get(name)
            if holder in OWN_IDS:
                fault = f"{name} is the target's own, which no deploy changes. Change it there."
                self._report.warn("unused_override", about, fault)
            elif holder in names:
                fault = f"{name} has been renamed, and would lose its override. Call it {names[holder]} here."
                self._report.problem("unused_override", about, fault)
            elif holder:  # The export is of other agents.
                continue
            elif (
                meant := by_alias.get(name)
                or (number < MAX_GUESSES and _nearest(name[:120], bare, 0.85))
                or next(iter(losing), None)
            ):
                self._report.problem(
                    "unused_override", about, f"{name!r:.120} is no artifact. Did you mean {meant!r}?"
                )
            else:
                self._report.warn(
                    "unused_override", about, f"{name!r:.120} is no artifact, so its override is unused."
                )


def _nearest(name: str, known: Collection[str], cutoff: float) -> str | None:
    return next(iter(difflib.get_close_matches(name, known, n=1, cutoff=cutoff)), None)
