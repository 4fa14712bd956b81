"""One client's stay: what it is told, and what it asks for."""

import contextlib
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from copydesk import Conflict, CopydeskError, Forbidden, Occupation, Talk, from_json
from copydesk_plugins.office_view.floor import Floor, Frame
from copydesk_plugins.office_view.visitors import Visitors
from copydesk_web import kit

LOOK_SECONDS = 0.3
TURNS_SHOWN = 20
USUAL_AGENT = "assistant"


@dataclass(frozen=True, kw_only=True)
class Wish:
    type: Literal["hello", "chat_send", "watch", "stop", "close"]
    emp_id: str = ""
    prompt: str = ""
    agent: str = ""


class Visit:
    def __init__(self, socket: kit.JsonSocket) -> None:
        self._socket = socket
        self._activity = kit.activity()
        self._floor = Floor()
        self._watched = ""
        self._told: dict[int, Talk] = {}
        self._told_at: Occupation | None = None

    def serve(self) -> None:
        self._socket.send(self._floor.snapshot(self._look()))
        while True:
            message = None
            try:
                if (message := self._socket.receive(LOOK_SECONDS)) is not None:
                    self._grant(from_json(Wish, message, "The frame"))
                for frame in self._floor.changes(self._look()):
                    self._socket.send(frame)
                self._tell_talk()
            except CopydeskError as error:
                about = {"empId": (message or {}).get("empId"), "code": error.code}
                self._socket.send({"type": "error", "message": error.message} | about)

    def _look(self) -> list[Occupation]:
        occupations = self._activity.look()
        with contextlib.suppress(Forbidden):  # A token that is only for chat reaches no records.
            occupations += Visitors(kit.workbench()).present()
        return occupations

    def _grant(self, wish: Wish) -> None:
        if wish.type == "hello":
            self._socket.send(self._floor.snapshot(self._look()))
        elif wish.emp_id == self._floor.idle_id:
            self._grant_of_idle(wish)
        elif wish.type in ("stop", "close"):
            self._end(self._floor.employee(wish.emp_id), closes=wish.type == "close")
        else:
            employee = self._floor.employee(wish.emp_id)
            if employee.kind != "conversation":
                raise Conflict("It has no conversation of yours, so it cannot be chatted with.")
            if wish.type == "chat_send":
                self._activity.say(UUID(employee.id), wish.agent or employee.agent, wish.prompt)
            if wish.type == "watch" or wish.emp_id != self._watched:
                self._watch(wish.emp_id)

    def _grant_of_idle(self, wish: Wish) -> None:
        if wish.type != "chat_send":
            raise Conflict("That employee is only waiting. Chat with it to give it work.")
        conversation_id = self._activity.say(None, wish.agent or USUAL_AGENT, wish.prompt)
        for frame in self._floor.hire(str(conversation_id), self._look()):
            self._socket.send(frame)
        self._watch(wish.emp_id)

    def _end(self, employee: Occupation, *, closes: bool) -> None:
        if employee.run_id is None:
            Visitors(kit.workbench()).dismiss(employee.id)
        elif employee.kind == "subagent":
            raise Conflict("A subagent works within its parent's run. Stop that.")
        elif closes and employee.kind == "conversation":
            self._activity.close(UUID(employee.id))
        else:
            self._activity.stop(UUID(employee.run_id))

    def _watch(self, emp_id: str) -> None:
        self._watched, self._told, self._told_at = emp_id, {}, None

    def _tell_talk(self) -> None:
        try:
            employee = self._floor.employee(self._watched)
            if employee == self._told_at and employee.state != "running":
                return
            is_same_turn = self._told_at and self._told_at.run_id == employee.run_id
            turns = self._activity.talk(UUID(employee.id), 1 if is_same_turn else TURNS_SHOWN)
        except CopydeskError:  # It has left, or has just been deleted.
            return
        self._told_at = employee
        for turn in turns:
            for frame in _news(self._told.get(turn.number), turn):
                self._socket.send({"type": "chat", "empId": self._watched, "turn": turn.number} | frame)
            self._told[turn.number] = turn


def _news(told: Talk | None, turn: Talk) -> list[Frame]:
    if told == turn:
        return []
    reply = {
        "role": "assistant",
        "text": turn.reply,
        "html": kit.reply_html(turn.reply),
        "failure": turn.failure,
        "changeSetId": turn.change_set_id,
    }
    is_asked = told and told.question == turn.question
    return [reply] if is_asked else [{"role": "user", "text": turn.question}, reply]
