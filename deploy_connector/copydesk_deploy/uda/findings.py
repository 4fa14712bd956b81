"""What turns up while one file is read."""

from dataclasses import dataclass, field

from copydesk.plugins.registry import Registry
from copydesk.values import ABSENT, Absent

Place = tuple[str | int, ...]
"""The way to a value, in the file's own spelling."""


@dataclass
class Findings:
    registry: Registry
    holds_credentials: bool = False
    """Whether a key that sounds secret is taken to be."""
    faults: dict[str, list[str]] = field(default_factory=dict)
    cautions: list[str] = field(default_factory=list)
    stored_secrets: list[str] = field(default_factory=list)
    secret_places: list[Place] = field(default_factory=list)
    needed: set[str] = field(default_factory=set)
    """The Udi of each definition that Umbraco would list as a dependency."""

    def fault(self, place: Place, message: str) -> Absent:
        """Returns what stands for a value that could not be read."""
        self.faults[spell(place)] = [message]
        return ABSENT

    def caution(self, place: Place, message: str) -> None:
        self.cautions.append(f"{spell(place)} {message}")


def spell(place: Place) -> str:
    """A key may be of any length, and hold what would upset a terminal."""
    steps = (str(step)[:80] for step in place)
    return ".".join(step if step.isprintable() else ascii(step) for step in steps)
