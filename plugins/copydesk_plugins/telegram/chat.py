"""Answering one person, in the order of their messages."""

import asyncio
import contextlib
import logging
from collections.abc import Sequence

from telethon import types

from copydesk import Cancellation, Cancelled, CopydeskError, Reply
from copydesk_plugins.telegram import sending, wording
from copydesk_plugins.telegram.allow_list import Listed
from copydesk_plugins.telegram.answering import Answering
from copydesk_plugins.telegram.backlog import Backlog, Letter, Notice, command_in
from copydesk_plugins.telegram.door import Person
from copydesk_plugins.telegram.line import FAULTS

APPROVAL_LOOK_SECONDS = 2.0
FAREWELL_SECONDS = 2

log = logging.getLogger(__name__)


class Chat:
    """It has a task only while there is something to answer or to wait for."""

    def __init__(self, answering: Answering, person: Person) -> None:
        self.person = person
        self._answering = answering
        self._backlog = Backlog()
        self._work: asyncio.Task[None] | None = None
        self._flood_notice: asyncio.Task[None] | None = None
        self._turn: Cancellation | None = None

    @property
    def is_at_work(self) -> bool:
        return bool(self._work and not self._work.done())

    def take(self, text: str, message: types.Message) -> None:
        match "" if message.media else command_in(text):
            case "stop":
                self._drop_all()
                self._add(Notice(wording.STOPPED, "stop"))
            case "new":
                self._add(Notice(wording.BEGUN_ANEW, "end"))
            case "start" | "help":
                self.tell(wording.welcome(self.person.id))
            case _:
                self._add(Letter(text, [message]))

    def tell(self, text: str) -> None:
        self._add(Notice(text))

    def wake(self) -> None:
        if not self.is_at_work:
            self._work = asyncio.create_task(self._answer_all())

    async def close(self) -> None:
        is_owed = self._turn or self._backlog
        self._drop_all()
        tasks = [task for task in (self._work, self._flood_notice) if task and task.cancel()]
        await asyncio.gather(*tasks, return_exceptions=True)
        can_tell = is_owed and self._answering.line.is_connected
        if can_tell and (entry := await self._answering.entry_of(self.person)):
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._send(entry, [wording.INTERRUPTED]), FAREWELL_SECONDS)

    def _add(self, new: Letter | Notice) -> None:
        if not self._backlog and self._flood_notice and self._flood_notice.done():
            self._flood_notice = None  # That flood is over.
        if self._backlog.add(new):
            self.wake()
        elif not self._flood_notice:
            self._flood_notice = asyncio.create_task(self._tell_of_flood())

    def _drop_all(self) -> None:
        self._backlog.clear()
        if self._turn:
            self._turn.request()

    async def _tell_of_flood(self) -> None:
        with contextlib.suppress(*FAULTS):
            await sending.send(self._answering.line, self.person, wording.TOO_MANY)

    async def _answer_all(self) -> None:
        while self._backlog or self._answering.conversations.is_waiting(self.person):
            waiting = await self._backlog.next(APPROVAL_LOOK_SECONDS)
            self._turn = Cancellation() if isinstance(waiting, Letter) else None
            try:
                await self._attend(waiting)
            except Exception:
                log.exception("The Telegram user %s could not be answered.", self.person.id)
            finally:
                self._turn = None

    async def _attend(self, waiting: Letter | Notice | None) -> None:
        conversations = self._answering.conversations
        if not (entry := await self._answering.entry_of(self.person)):
            await self._give_up()
            return
        if rest := await asyncio.to_thread(conversations.rest, self.person, entry.user):
            await self._send(entry, [rest])
        told: Sequence[Reply | str] = ()
        try:
            if isinstance(waiting, Notice):
                if waiting.deed:
                    deed = conversations.stop if waiting.deed == "stop" else conversations.end
                    await asyncio.to_thread(deed, self.person, entry.user)
                told = [waiting.text]
            elif waiting and self._turn:
                told = await self._answering.answer(self.person, entry, waiting, self._turn)
        except Cancelled:
            pass
        except CopydeskError as error:
            told = [error.message]
        except Exception:
            log.exception("A turn of the Telegram user %s failed.", self.person.id)
            told = [wording.FAILED]
        await self._send(entry, told)

    async def _send(self, entry: Listed, told: Sequence[Reply | str]) -> None:
        """Not to someone who has meanwhile stopped the turn, or lost their place on the list."""
        try:
            for each in told:
                for step in await asyncio.to_thread(sending.steps, self._answering.line, self.person, each):
                    is_listed = await self._answering.entry_of(self.person) == entry
                    if not is_listed or (self._turn and self._turn.requested):
                        return
                    await step()
        except FAULTS as error:
            log.warning("The Telegram user %s could not be reached: %s", self.person.id, type(error).__name__)
            if isinstance(error, sending.GONE):
                await self._give_up()

    async def _give_up(self) -> None:
        self._backlog.clear()
        await asyncio.to_thread(self._answering.conversations.stop_waiting, self.person)
