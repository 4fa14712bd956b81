"""Showing values to a person: aliases where documents hold ids, and a list's named parts one by one."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from uuid import UUID

from copydesk.values import ABSENT
from copydesk_deploy.layout import Path
from copydesk_deploy.plan import FieldChange
from copydesk_deploy.planning.intent import Intent
from copydesk_deploy.planning.merging import differing
from copydesk_deploy.state import State, notes_of


class Names:
    def __init__(self, state: State, intents: Sequence[Intent]) -> None:
        bases = [*state.bases.values(), *filter(None, (intent.next_base for intent in intents))]
        linked = (link for base in bases for link in notes_of(base).get("links", {}).items())
        missing = {key: alias for key, (_, _, alias) in linked if alias}
        known: dict[str, str] = {
            **{str(base.id): base.document["alias"] for base in bases},
            **{str(key): record.alias for key, record in state.records.items()},
            **{str(key): alias for key, alias in state.groups.items()},
        }
        self._aliases = missing | known
        # Otherwise a group's arrival would be shown as a change from its alias to its alias.
        self._shown = {key: f"{alias} (missing)" for key, alias in missing.items()} | known

    def of(self, definition_id: UUID | str) -> str:
        return self._aliases.get(str(definition_id), str(definition_id))

    def of_path(self, path: Path) -> str:
        return ".".join(map(self.within, path))

    def within(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.within(key): self.within(part) for key, part in value.items()}
        if isinstance(value, list):
            return [self.within(part) for part in value]
        return self._shown.get(value, value) if isinstance(value, str) else None if value is ABSENT else value

    def fields(self, differences: Iterable[tuple[Path, Any, Any]]) -> list[FieldChange]:
        return [
            part
            for path, before, after in differences
            for part in by_parts(self.of_path(path), self.within(before), self.within(after))
        ]


def by_parts(path: str, before: Any, after: Any) -> Iterator[FieldChange]:
    """A list of rules is one value to a merge, but a reviewer wants to know which rule has changed."""
    old, new = _by_name(before or []), _by_name(after or [])
    if old is None or new is None or not (old or new) or _shared(old, new) != _shared(new, old):
        yield FieldChange(path=path, before=before, after=after)
        return
    for name in new | old:
        was, now = old.get(name, {}), new.get(name, {})
        # Of a part that comes or goes whole, the path gives the name, and the id says nothing.
        hidden = () if was and now else (("id",), ("name",))
        for place, *values in (each for found in differing(was, now) for each in opened(*found)):
            left, right = (None if each is ABSENT else each for each in values)
            if place not in hidden and not (left is None and right is None):
                yield FieldChange(path=".".join([f"{path}[{name}]", *place]), before=left, after=right)


def opened(path: Path, before: Any, after: Any) -> Iterator[tuple[Path, Any, Any]]:
    """A new object is shown field by field, as a changed one is."""
    if before is ABSENT and isinstance(after, dict) and after and len(path) == 1:
        yield from (((*path, key), ABSENT, part) for key, part in after.items())
    else:
        yield path, before, after


def _by_name(parts: Any) -> dict[str, Any] | None:
    if not (isinstance(parts, list) and all(isinstance(each, dict) and "id" in each for each in parts)):
        return None
    named = {each["name"]: each for each in parts if isinstance(each.get("name"), str)}
    return named if len(named) == len(parts) else None


def _shared(parts: dict[str, Any], others: dict[str, Any]) -> list[str]:
    return [name for name in parts if name in others]
