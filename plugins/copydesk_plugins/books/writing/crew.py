"""Putting the agents to work in a run's steps, and asking the author on their behalf."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, get_args

from copydesk import CopydeskError, DatabaseDown, Flow, Step
from copydesk_plugins.books.job import Role
from copydesk_plugins.books.story.logs import message_id
from copydesk_plugins.books.story.reading import Story
from copydesk_plugins.books.story.shapes import MAX_DECISIONS
from copydesk_plugins.books.writing.shift import Commission, Duty, Shift
from copydesk_plugins.books.writing.talking import UNUSABLE, Asks

T = TypeVar("T")

QUESTIONS_FOR_A_DUTY = 2
"""But for the Writer's, who may ask more."""
NO_ANSWER = "Decide for yourself."


class Crew:
    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.troubles: list[str] = []
        """What an agent had to leave undone. The run goes on, and fails in the end."""
        path = flow.inputs.book
        self._commission = Commission(
            run_id=flow.id,
            book_path=path,
            task=flow.inputs.task,
            guidance=flow.inputs.guidance,
            profile=flow.step("settings", lambda step: Story(step.content, path).book.profile),
            aliases={role: flow.settings.alias_of(role) for role in get_args(Role)},
        )

    def read(self, name: str, look: Callable[[Story], T]) -> T:
        """What decides the run's course is read in a step, so that it is the same when the run is resumed."""
        return self.flow.step(name, lambda step: look(Story(step.content, self._commission.book_path)))

    def work(self, duty: Duty, part: str, work: Callable[[Shift], T]) -> T | None:
        """One step. None if its chapter is gone."""
        name = f"{duty.name}: {part}"

        def perform(step: Step) -> T:
            shift = Shift(step, name, duty, self._commission)
            try:
                return work(shift)
            except DatabaseDown:  # The step is done again, so the author is told of no failure.
                raise
            except CopydeskError as error:
                shift.say("SystemNote", f"{duty.doing} failed. {error.message}", topic="error")
                shift.end()
                raise

        return self.flow.step(name, perform)

    def consult(self, duty: Duty, part: str, work: Callable[[Shift], T]) -> T | None:
        """Work that may ask the author. It is then done again, with the answer among their decisions."""

        def attempt(shift: Shift, asked: int) -> dict[str, Any]:
            shift.may_ask = shift.story.book.may_ask and asked < QUESTIONS_FOR_A_DUTY
            try:
                return {"result": work(shift)}
            except Asks as question:
                return {"question": str(question)}

        for asked, name in enumerate(_tries_of(part)):
            outcome = self.work(duty, name, functools.partial(attempt, asked=asked)) or {}
            if "question" not in outcome:
                break
            self.ask(duty, f"question after {name}", outcome["question"])
        result: T | None = outcome.get("result")
        return result

    def consult_if_possible(
        self, duty: Duty, part: str, work: Callable[[Shift], T], *, is_owed: bool = True
    ) -> T | None:
        """For work that the book can go on without. A model that is down still ends the run at once."""
        try:
            return self.consult(duty, part, work)
        except CopydeskError as error:
            if error.code not in UNUSABLE:
                raise
            if is_owed:
                self.troubles.append(f"{duty.doing} failed. {error.message}")
            return None

    def ask(
        self, duty: Duty, part: str, question: str, *, is_optional: bool = False, lasts: bool = True
    ) -> str:
        """With `lasts`, the answer joins the author's decisions, which every later prompt has."""
        name = f"{duty.name}: {part}"

        def pose(shift: Shift) -> bool:
            shift.jot("Question", question, name, is_optional=is_optional)  # The run announces it.
            return True

        def settle(shift: Shift) -> None:
            if asked := shift.logs.messages.find(message_id(self.flow.id, name)):
                shift.logs.settle(asked, answer)
            if lasts and (answer or not is_optional):
                where = f" in chapter {shift.chapter.number}" if duty.chapter_path else ""
                _decide(shift, answer if is_optional else f"Asked{where} “{question}”: {answer or NO_ANSWER}")

        if not self.work(duty, f"{part}, asked", pose):
            return ""
        answer = self.flow.ask(name, question).strip()
        self.work(duty, f"{part}, answered", settle)
        return answer

    def report_clash(self, duty: Duty, part: str) -> bool:
        """Tell the author if a step's edits were held back, because they had changed the same words."""
        held = [self.flow.held_back(f"{duty.name}: {name}") for name in _tries_of(part)]
        if set_id := next(filter(None, held), None):
            told = "You changed the same words meanwhile, so yours stay. My version waits for your review."
            self.work(
                duty, f"{part}, clash", lambda shift: shift.say("SystemNote", told, change_set_id=set_id)
            )
        return set_id is not None


def _tries_of(part: str) -> list[str]:
    return [part, *(f"{part}, try {asked + 1}" for asked in range(1, QUESTIONS_FOR_A_DUTY + 1))]


def _decide(shift: Shift, decision: str) -> None:
    book = shift.story.book
    decisions = "\n".join(filter(None, (book.decisions.rstrip(), " ".join(decision.split()))))
    shift.step.content.set_field(book.path, "decisions", decisions[-MAX_DECISIONS:])
