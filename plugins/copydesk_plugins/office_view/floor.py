"""The employees that one client knows of, and the frames that tell it what has changed."""

from collections.abc import Iterator, Sequence
from typing import Any
from uuid import uuid4

from copydesk import NotFound, Occupation

Frame = dict[str, Any]

_KINDS = {"conversation": "session", "run": "stateless", "subagent": "subagent"}


class Floor:
    def __init__(self) -> None:
        self.idle_id = str(uuid4())
        self._known: dict[str, Occupation] = {}
        self._hired: dict[str, str] = {}
        """An idle employee keeps its id when it is given a conversation."""

    def employee(self, emp_id: str) -> Occupation:
        if found := self._known.get(emp_id):
            return found
        raise NotFound("That employee has left.")

    def snapshot(self, occupations: Sequence[Occupation]) -> Frame:
        self._known = self._by_employee(occupations)
        return {"type": "snapshot", "employees": [self._idle(), *map(self._described, occupations)]}

    def hire(self, conversation_id: str, occupations: Sequence[Occupation]) -> Iterator[Frame]:
        """The idle employee takes the conversation, and another comes to wait."""
        emp_id, self.idle_id = self.idle_id, str(uuid4())
        self._hired[conversation_id] = emp_id
        if hired := self._by_employee(occupations).get(emp_id):
            self._known[emp_id] = hired
            yield {"type": "assign"} | self._described(hired)
        else:
            yield {"type": "closed", "empId": emp_id}
        yield {"type": "spawn"} | self._idle()

    def changes(self, occupations: Sequence[Occupation]) -> Iterator[Frame]:
        before, self._known = self._known, self._by_employee(occupations)
        yield from ({"type": "closed", "empId": key} for key in reversed(before) if key not in self._known)
        for emp_id, each in self._known.items():
            if (old := before.get(emp_id)) is None:
                yield {"type": "spawn"} | self._described(each)
                continue
            for kind, part in (("assign", _assignment), ("running", _progress), ("method", _call)):
                if part(each) != part(old):
                    yield {"type": kind, "empId": emp_id} | part(each)

    def _by_employee(self, occupations: Sequence[Occupation]) -> dict[str, Occupation]:
        return {self._hired.get(each.id, each.id): each for each in occupations}

    def _idle(self) -> Frame:
        return {"empId": self.idle_id, "kind": "idle", "state": "idle", "running": False}

    def _described(self, each: Occupation) -> Frame:
        who = {
            "empId": self._hired.get(each.id, each.id),
            "kind": _KINDS[each.kind],
            "parentId": each.parent_id and self._hired.get(each.parent_id, each.parent_id),
            "conversationId": each.id if each.kind == "conversation" else None,
            "user": each.username,
        }
        return who | _assignment(each) | _progress(each) | _call(each)


def _assignment(each: Occupation) -> Frame:
    return {"agent": each.agent, "title": each.title, "runId": each.run_id}


def _progress(each: Occupation) -> Frame:
    return {"running": each.state == "running", "state": each.state, "detail": each.detail}


def _call(each: Occupation) -> Frame:
    return {"method": each.tool, "subject": each.tool_subject}
