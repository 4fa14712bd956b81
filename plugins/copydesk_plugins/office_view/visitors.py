"""The agents of other processes, as those report them. Each is seen by the user who reported it."""

import hashlib
import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from copydesk import InvalidInput, Occupation, Workbench

MAX_VISITORS = 100
MAX_ID_CHARACTERS = MAX_TEXT_CHARACTERS = 200
MAX_ITERATION = 10**9
SILENCE = timedelta(minutes=10)
"""After which its process is taken to have died."""
LINGERING = timedelta(seconds=4)
_RECORDS = "office-view/visitors"
_ENDS: dict[str, Literal["completed", "failed"]] = {"Completed": "completed", "Failed": "failed"}


@dataclass(frozen=True, kw_only=True)
class PostedEvent:
    instance_id: str
    state: Literal["Running", "Iteration", "Completed", "Failed"]
    subagent_id: str | None = None
    iteration: int | None = None
    method_name: str | None = None
    message: str | None = None


class Visitors:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._records = bench.records(_RECORDS)

    def take(self, event: PostedEvent) -> None:
        if (
            not 0 < len(event.instance_id) <= MAX_ID_CHARACTERS
            or len(event.subagent_id or "") > MAX_ID_CHARACTERS
        ):
            raise InvalidInput(f"instanceId and subagentId may have 1 to {MAX_ID_CHARACTERS} characters.")
        if not 0 <= (event.iteration or 0) <= MAX_ITERATION:
            raise InvalidInput(f"iteration must be from 0 to {MAX_ITERATION:,}.")
        with self._bench.together():
            present = self._without_the_departed()
            parent, key = _key(event.instance_id), _key(event.instance_id, event.subagent_id)
            if len({*present, parent, key}) > MAX_VISITORS:
                raise InvalidInput(f"{MAX_VISITORS} agents may be reported at once. Complete some first.")
            if key != parent:  # Whoever has a subagent at work is at work too.
                absent = {"name": event.instance_id, "state": "Running"}
                self._records.put(parent, present.get(parent, absent) | {"at": _now().isoformat()})
            self._records.put(key, present.get(key, {}) | _news(event, parent if key != parent else None))

    def dismiss(self, key: str) -> None:
        self._records.remove(key)

    def present(self) -> list[Occupation]:
        records = {key: each for key, each in self._records.all().items() if _is_present(each)}
        families = (
            [key, *(child for child, each in records.items() if each.get("parent") == key)]
            for key, record in records.items()
            if not record.get("parent")
        )
        return [self._occupation(key, records[key]) for family in families for key in family]

    def _without_the_departed(self) -> dict[str, dict[str, Any]]:
        records = self._records.all()
        staying = {key: each for key, each in records.items() if _is_present(each)}
        staying = {key: each for key, each in staying.items() if (each.get("parent") or key) in staying}
        for key in records.keys() - staying.keys():
            self._records.remove(key)
        return staying

    def _occupation(self, key: str, record: dict[str, Any]) -> Occupation:
        return Occupation(
            id=key,
            kind="subagent" if record.get("parent") else "run",
            parent_id=record.get("parent"),
            agent=record["name"],
            title=record.get("message", ""),
            username=self._bench.user["username"],
            state=_ENDS.get(record["state"], "running"),
            tool="" if record["state"] in _ENDS else record.get("tool", ""),
            detail=f"Step {record['iteration']}" if record.get("iteration") else "",
        )


def _news(event: PostedEvent, parent: str | None) -> dict[str, Any]:
    """What an event leaves out stays as it was."""
    texts = {"tool": event.method_name, "message": event.message}
    return {
        "name": event.subagent_id or event.instance_id,
        "parent": parent,
        "state": event.state,
        "at": _now().isoformat(),
        **({} if event.iteration is None else {"iteration": event.iteration}),
        **{name: text[:MAX_TEXT_CHARACTERS] for name, text in texts.items() if text is not None},
    }


def _key(instance_id: str, subagent_id: str | None = None) -> str:
    """It cannot be made to look like a run's id."""
    return "visitor-" + hashlib.sha256(json.dumps([instance_id, subagent_id or ""]).encode()).hexdigest()[:24]


def _is_present(record: dict[str, Any]) -> bool:
    return _now() - datetime.fromisoformat(record["at"]) < (
        LINGERING if record["state"] in _ENDS else SILENCE
    )


def _now() -> datetime:
    return datetime.now(UTC)
