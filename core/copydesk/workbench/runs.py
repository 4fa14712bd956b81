"""A user's own background runs. A run is the JSON that the API gives for it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any
from uuid import UUID

from copydesk import schemas
from copydesk.accounts.actor import Actor
from copydesk.errors import Forbidden
from copydesk.runs.orders import Order
from copydesk.runs.outcomes import Outcome
from copydesk.runs.run import Event, Run, RunRequest, RunView
from copydesk.runs.service import Runs
from copydesk.runs.store import RunFilter

Json = dict[str, Any]


class OwnRuns:
    """Starts, follows and steers runs for one user. Each is the JSON of `GET /runs/{id}`."""

    def __init__(self, runs: Runs, actor: Actor) -> None:
        self._runs = runs
        self._actor = actor

    def start(
        self, agent: str, inputs: Mapping[str, Any], profile: str | None = None, *, prompt: str = ""
    ) -> Json:
        asked = {"agent": agent, "prompt": prompt, "inputs": dict(inputs), "profile": profile}
        return _shown(self._runs.start(self._actor, schemas.load(RunRequest, asked, "The run")))

    def get(self, run_id: UUID) -> Json:
        """Raises `NotFound`. An admin also gets other people's."""
        return _shown(self._runs.get(self._actor, run_id))

    def of(self, agent_ids: Collection[UUID], skip: int = 0, take: int = 100) -> tuple[int, list[Json]]:
        """How many runs of these agents the user may see, and some of them, newest first."""
        found = self._runs.find(self._actor, RunFilter(agent_ids=agent_ids), skip, take)
        return found.total, list(map(_shown, found.items))

    def outcomes(self, run: Mapping[str, Any]) -> dict[str, Outcome]:
        """As `Flow.outcomes`."""
        return self._runs.outcomes(self._actor, UUID(run["id"]))

    def orders(self, run: Mapping[str, Any]) -> list[Order]:
        """As `Flow.orders`."""
        return self._runs.orders(self._actor, UUID(run["id"]))

    def order(
        self,
        run: Mapping[str, Any],
        name: str,
        value: Any,
        *,
        approval: bool = False,
        wakes: bool = True,
        before_step: str | None = None,
    ) -> Json:
        """Tell it something, in JSON values. If that `wakes` it, one that waits is entered again.

        An `approval` takes the scope `review`, and the audit log gets its value as `run.VALUE`.
        If `before_step` has ended, it raises `Conflict`. So a look just after that step sees all such orders.
        """
        told = self._runs.order(
            self._actor, UUID(run["id"]), name, value, approval=approval, wakes=wakes, before_step=before_step
        )
        return _shown(told)

    def retry(self, run: Mapping[str, Any], steps: Collection[str] | None = None) -> Json:
        """Go on with one that failed or was cancelled. Given `steps`, only those of its failures are redone,
        and it may also be waiting.
        """
        return _shown(self._runs.retry(self._actor, UUID(run["id"]), steps))

    def about(self, subject: str, take: int = 1) -> list[Json]:
        """The latest runs whose workflow named this subject, newest first."""
        wanted = RunFilter(user_id=self._actor.id, subject=subject)
        return list(map(_shown, self._runs.find(self._actor, wanted, 0, take).items))

    def cancel(self, run: Mapping[str, Any]) -> Json:
        return _shown(self._runs.cancel(self._actor, UUID(run["id"])))

    def answer(self, run: Mapping[str, Any], answer: str) -> Json:
        """Answer the question that it waited on when it was read, or raise `Conflict`."""
        question = self._runs.get(self._actor, UUID(run["id"])).waiting
        if question and question.reason == "approval":
            raise Forbidden("The run waits for an approval, which only its own page can give.")
        name = (run["waiting"] or {}).get("name", "")
        return _shown(self._runs.answer(self._actor, UUID(run["id"]), answer, name))

    def events(
        self, run: Mapping[str, Any], types: Sequence[str] = (), after: int = 0
    ) -> list[tuple[int, Json]]:
        """Its events so far, or only those of some types, each with its number."""
        return _numbered(self._runs.events(self._actor, UUID(run["id"]), types, after))

    def follow(self, run: Mapping[str, Any], after: int = 0) -> Iterator[list[tuple[int, Json]]]:
        """Batches of events until the run ends or waits, as `kit.event_stream` takes them."""
        return map(_numbered, self._runs.follow(self._actor, UUID(run["id"]), after))


def _shown(run: Run) -> Json:
    return schemas.dump(run, RunView)


def _numbered(events: Sequence[Event]) -> list[tuple[int, Json]]:
    return [(event.number, event.data | {"type": event.type}) for event in events]
