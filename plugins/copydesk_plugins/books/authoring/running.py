"""Starting, watching, answering and stopping the runs on one book."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Literal, cast
from uuid import UUID

from copydesk import Conflict, InvalidInput, NotFound, Workbench
from copydesk_plugins.books.agents import CONDUCTOR
from copydesk_plugins.books.authoring import live
from copydesk_plugins.books.authoring.live import Activity, Numbered
from copydesk_plugins.books.authoring.parts import Parts
from copydesk_plugins.books.job import MAX_GUIDANCE, Task
from copydesk_plugins.books.story.kinds import CHAPTER, Json
from copydesk_plugins.books.story.logs import AgentMessage, Logs, message_id
from copydesk_plugins.books.story.shapes import Book, ChapterStatus

RunStatus = Literal["Idle", "Running", "WaitingForInput", "Completed", "Failed", "Cancelled"]
_UNENDED = ("queued", "running", "waiting")
_AS_STATUS: dict[str, ChapterStatus] = {"Writer": "Writing", "Editor": "Editing"}
_RUNS_KEPT_IN_SIGHT = 20


@dataclass(frozen=True, kw_only=True)
class RunState:
    """The book's latest run."""

    status: RunStatus = "Idle"
    run_id: UUID | None = None
    task: Task | None = None
    question: Annotated[AgentMessage | None, "The one that is open."] = None
    pause: Annotated[str | None, "Why it waits, if a budget is spent. The run's own page resumes it."] = None
    error: str | None = None
    activities: list[Activity] = field(default_factory=list)
    steps: Annotated[list[str], "The step log."] = field(default_factory=list)
    last_event: Annotated[int, "Follow the events after this one to keep `activities` current."] = 0

    @property
    def is_busy(self) -> bool:
        return self.status in ("Running", "WaitingForInput")


class Running:
    def __init__(self, bench: Workbench, book: Book, logs: Logs) -> None:
        self._bench = bench
        self._runs = bench.runs
        self._book = book
        self._logs = logs

    def start(self, task: Task, chapter_id: UUID | None = None, guidance: str = "") -> RunState:
        """Raises `Conflict` if the book has a run, or its author as many as they may."""
        inputs = {"book": self._book.path, "task": task, "guidance": guidance}
        if chapter_id:
            chapter = Parts(self._bench, self._book.path, CHAPTER).get(chapter_id)
            if chapter.is_archived:
                raise InvalidInput(f"Chapter {chapter.number} is archived. Restore it first.")
            if task != "write" and not chapter.has_text:
                raise InvalidInput(f"Chapter {chapter.number} has no text to {task}. Write it first.")
            inputs["chapter"] = chapter.path
        try:
            return self._state(self._runs.start(CONDUCTOR, inputs, self._book.profile))
        except NotFound as error:
            if error.code == "profile_not_found":
                raise InvalidInput("This book's model is gone. Choose another in its settings.") from error
            raise NotFound(
                f"There is no agent {CONDUCTOR!r} for you. Ask an admin to run `copydesk init`."
            ) from error
        except Conflict as error:
            if error.code != "busy":
                raise
            raise Conflict(
                "The agents are at work on this book. Let them finish, or stop them.", code="busy"
            ) from error

    def stop(self) -> RunState:
        """Does nothing if there is no run."""
        return self._state(self._runs.cancel(run)) if (run := self._unended()) else self.state()

    def answer(self, answer: str, question_id: UUID | None = None) -> RunState:
        """Without an id, the question that is open. A second answer is ignored, and an empty one skips."""
        if len(answer) > MAX_GUIDANCE:
            raise InvalidInput(f"An answer may have {MAX_GUIDANCE:,} characters. Shorten it.")
        with self._bench.together():
            run = self._unended()
            asked = self._question(run)
            question = self._logs.messages.get(question_id) if question_id else asked
            if not (question and question.is_resolved):
                if run is None or question is None or question != asked:
                    raise Conflict("That question is not open. Read the book's status again.")
                self._runs.answer(run, answer)
                self._logs.settle(question, answer)
        return self.state()

    def state(self) -> RunState:
        return self._state(run) if (run := self._latest()) else RunState()

    def status(self) -> RunStatus:
        """Cheaper than `state`."""
        return cast(RunStatus, live.STATUSES[run["status"]]) if (run := self._latest()) else "Idle"

    def in_hand(self) -> dict[UUID, ChapterStatus]:
        """The chapters that are being written or edited."""
        begun = live.unfinished(self._runs.events(run, live.BOUNDS)) if (run := self._unended()) else []
        return {
            each.chapter_id: _AS_STATUS[each.agent]
            for each in live.activities(begun)
            if each.chapter_id and each.agent in _AS_STATUS
        }

    def follow(self, after: int = 0, run_id: UUID | None = None) -> Iterator[list[Numbered]]:
        """Batches of live events, until the run ends or waits. By default, of the latest run."""
        runs = self._runs.about(self._book.path, _RUNS_KEPT_IN_SIGHT) if run_id else []
        run = next((each for each in runs if each["id"] == str(run_id)), None) if run_id else self._latest()
        batches = self._runs.follow(run, after) if run else ()
        return (live.translated(batch, self._chapter_at) for batch in batches)

    def _state(self, run: Json) -> RunState:
        bounds = self._runs.events(run, live.BOUNDS)
        begun = live.unfinished(bounds) if run["status"] in _UNENDED else []
        since = begun[0][0] - 1 if begun else bounds[-1][0] if bounds else 0
        recent = self._runs.events(run, after=since)
        # Whoever follows from here must still hear what the state does not hold: a download that is under
        # way, or that the run has ended or paused since it was read.
        last = recent[-1][1]["type"] if recent else ""
        is_news = last == "progress" or (last.startswith("run.") and last != f"run.{run['status']}")
        seen = recent[:-1] if is_news else recent
        waiting = run["waiting"] or {}
        return RunState(
            status=cast(RunStatus, live.STATUSES[run["status"]]),
            run_id=UUID(run["id"]),
            task=run["request"]["inputs"].get("task", "whole"),
            question=self._question(run),
            pause=waiting["text"] if waiting.get("reason") == "budget" else None,
            error=(run["error"] or {}).get("message"),
            activities=live.activities(seen) if run["status"] in _UNENDED else [],
            steps=list(dict.fromkeys(event["doing"] for _, event in bounds if "doing" in event)),
            last_event=seen[-1][0] if seen else since,
        )

    def _question(self, run: Json | None) -> AgentMessage | None:
        waiting = run["waiting"] if run else None
        return (
            self._logs.messages.find(message_id(UUID(run["id"]), waiting["name"]))
            if run and waiting
            else None
        )

    def _latest(self) -> Json | None:
        """A run that was retried may be older than one that has ended."""
        runs = self._runs.about(self._book.path, _RUNS_KEPT_IN_SIGHT)
        return next((each for each in runs if each["status"] in _UNENDED), runs[0] if runs else None)

    def _unended(self) -> Json | None:
        return run if (run := self._latest()) and run["status"] in _UNENDED else None

    def _chapter_at(self, path: str) -> UUID | None:
        is_chapter = path.startswith(f"{CHAPTER.within(self._book.path)}/")
        return page.id if is_chapter and (page := self._bench.pages.find(path)) else None
