"""What the user has set going. It runs in the background, and a failure goes into the transcript."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from textual.worker import Worker, WorkerError

from copydesk import CopydeskError
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.turn import Turn

if TYPE_CHECKING:
    from copydesk_plugins.terminal.app import Terminal

Task = Callable[[], Awaitable[object]]


class Work:
    def __init__(self, app: "Terminal") -> None:
        self.turn: Turn | None = None
        """The latest."""
        self._app = app
        self._in_order = asyncio.Lock()
        self._slow: Worker[None] | None = None
        self._is_slow_a_turn = False

    @property
    def is_busy(self) -> bool:
        return self._slow is not None

    def queue(self, task: Task) -> None:
        """After what was typed before it, so that a message goes to the agent that was just chosen."""

        async def in_order() -> None:
            async with self._in_order:
                await self._app.site.is_known.wait()
                await task()

        self._begin(in_order)

    def occupy(self, task: Task, turn: Turn | None = None) -> None:
        """Begin something slow, which Ctrl+C stops. There is one at a time."""
        if self.is_busy:
            raise CopydeskError(tr("Wait for this to end, or stop it with Ctrl+C."))

        async def occupied() -> None:
            try:
                await task()
            finally:
                self._app.activity.say("")
                self._slow = None

        self.turn, self._is_slow_a_turn = turn or self.turn, turn is not None
        self._slow = self._begin(occupied)

    def interrupt(self) -> None:
        """Stop what is under way, or else the turn that waits for an answer."""

        async def stop() -> None:
            await (self._stop_slow() if self.is_busy and not self._is_slow_a_turn else self.stop())
            self._app.transcript.note(tr("Stopped."), "aside")

        if self.is_busy or self._app.conversation.waiting_run_id:
            self._begin(stop)

    async def stop(self) -> None:
        turn = self.turn  # Another may begin meanwhile.
        await self._stop_slow()
        if turn:
            await turn.cancel()

    async def _stop_slow(self) -> None:
        if worker := self._slow:
            worker.cancel()
            with contextlib.suppress(WorkerError):
                await worker.wait()
            if self._slow is worker:  # It had not begun.
                self._slow = None

    def _begin(self, task: Task) -> Worker[None]:
        async def attempted() -> None:
            try:
                await task()
            except CopydeskError as error:
                self._app.transcript.note(error.message, "failure")
            await self._app.site.catch_up()

        return self._app.run_worker(attempted)
