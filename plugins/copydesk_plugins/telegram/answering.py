"""One turn: from a person's message to what they are to be told."""

import asyncio
from collections.abc import Sequence

from copydesk import Cancellation, ChannelContext, Reply
from copydesk_plugins.telegram import attachments, sending
from copydesk_plugins.telegram.allow_list import Listed
from copydesk_plugins.telegram.backlog import Letter
from copydesk_plugins.telegram.conversations import Conversations
from copydesk_plugins.telegram.door import Door, Person
from copydesk_plugins.telegram.line import Line
from copydesk_plugins.telegram.settings import TelegramSettings
from copydesk_plugins.telegram.voice import Ear

TURNS_AT_ONCE = 4
TYPING_SECONDS = 4.0
"""Telegram shows it for five."""


class Answering:
    """All chats share it."""

    def __init__(self, context: ChannelContext[TelegramSettings], line: Line) -> None:
        self.line = line
        self.door = Door(context)
        self.conversations = Conversations(context)
        self._ear = Ear(context)
        self._places = asyncio.Semaphore(TURNS_AT_ONCE)

    async def entry_of(self, person: Person) -> Listed | None:
        return await asyncio.to_thread(self.door.entry_of, person)

    async def answer(
        self, person: Person, entry: Listed, letter: Letter, turn: Cancellation
    ) -> Sequence[Reply | str]:
        """Raises `Cancelled`, or a `CopydeskError` that is meant for the person."""
        wanted = attachments.listed(letter)
        is_spoken = len(wanted) == 1 and letter.parts[0].voice
        if is_spoken:
            await asyncio.to_thread(self._ear.require)
        typing = asyncio.create_task(self._type_while_listed(person, entry, turn))
        try:
            async with self._places:
                await self._check(person, entry, turn)
                text, files = letter.text, await attachments.fetched(self.line, wanted, turn)
                if is_spoken:
                    words = await asyncio.to_thread(self._ear.words_in, files.popitem()[1], turn)
                    text = f"{text}\n{await asyncio.to_thread(self.door.without_pin, words)}".strip()
                await self._check(person, entry, turn)
                return await asyncio.to_thread(self.conversations.ask, person, entry.user, text, files, turn)
        finally:
            typing.cancel()

    async def _check(self, person: Person, entry: Listed, turn: Cancellation) -> None:
        if await self.entry_of(person) != entry:
            turn.request()
        turn.check()

    async def _type_while_listed(self, person: Person, entry: Listed, turn: Cancellation) -> None:
        while not turn.requested:
            await sending.show_typing(self.line, person)
            await asyncio.sleep(TYPING_SECONDS)
            if await self.entry_of(person) != entry:
                turn.request()
