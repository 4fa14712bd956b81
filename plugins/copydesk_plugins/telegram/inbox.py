"""Where every message arrives, to be ignored or handed to its sender's chat."""

import asyncio
import logging

from telethon import types

from copydesk import ChannelContext
from copydesk_plugins.telegram import wording
from copydesk_plugins.telegram.answering import Answering
from copydesk_plugins.telegram.chat import Chat
from copydesk_plugins.telegram.door import Person
from copydesk_plugins.telegram.line import FAULTS, Line
from copydesk_plugins.telegram.senders import Senders
from copydesk_plugins.telegram.settings import TelegramSettings

log = logging.getLogger(__name__)


class Inbox:
    def __init__(self, context: ChannelContext[TelegramSettings], line: Line) -> None:
        self._answering = Answering(context, line)
        self._door = self._answering.door
        self._senders = Senders()
        self._chats: dict[int, Chat] = {}

    async def receive(self, message: types.Message) -> None:
        """Telethon calls it for one message after another, so it never waits for a turn."""
        try:
            if person := await self._senders.of(message):
                await self._sort(person, message)
        except FAULTS as error:
            log.warning(
                "A Telegram message was dropped, since its sender is unknown: %s", type(error).__name__
            )
        except Exception:
            log.exception("A Telegram message could not be taken in.")

    def resume(self) -> None:
        """Look out for the approvals that were awaited before a restart."""
        for person in self._answering.conversations.waiting():
            self._chat_with(person).wake()

    async def close(self) -> None:
        chats, self._chats = self._chats, {}
        await asyncio.gather(*(chat.close() for chat in chats.values()), return_exceptions=True)

    async def _sort(self, person: Person, message: types.Message) -> None:
        text = message.message or ""
        if not await asyncio.to_thread(self._door.entry_of, person):
            if await asyncio.to_thread(self._door.enrols, person, text):
                self._chat_with(person).tell(wording.welcome(person.id))
        elif await asyncio.to_thread(self._door.is_pin, text):
            self._chat_with(person).tell(wording.ALREADY_IN)
        else:
            text = await asyncio.to_thread(self._door.without_pin, text)
            self._chat_with(person).take(text, message)

    def _chat_with(self, person: Person) -> Chat:
        self._chats = {key: chat for key, chat in self._chats.items() if chat.is_at_work}
        chat = self._chats.setdefault(person.id, Chat(self._answering, person))
        chat.person = person
        return chat
