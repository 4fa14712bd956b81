"""Showing aliases where documents hold ids."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from copydesk.values import ABSENT
from copydesk_deploy.layout import Path
from copydesk_deploy.planning.intent import Intent
from copydesk_deploy.state import State, notes_of


class Names:
    def __init__(self, state: State, intents: Sequence[Intent]) -> None:
        bases = [*state.bases.values(), *filter(None, (intent.next_base for intent in intents))]
        self._aliases: dict[str, str] = {
            **{
                key: alias
                for base in bases
                for key, (*_, alias) in notes_of(base).get("links", {}).items()
                if alias
            },
            **{str(base.id): base.document["alias"] for base in bases},
            **{str(key): record.alias for key, record in state.records.items()},
            **{str(key): alias for key, alias in state.groups.items()},
        }

    def of(self, definition_id: UUID | str) -> str:
        return self._aliases.get(str(definition_id), str(definition_id))

    def of_path(self, path: Path) -> str:
        return ".".join(map(self.of, path))

    def within(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.of(key): self.within(part) for key, part in value.items()}
        if isinstance(value, list):
            return [self.within(part) for part in value]
        return self.of(value) if isinstance(value, str) else None if value is ABSENT else value
