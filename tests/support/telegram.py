"""A stand-in for Telegram. Only Telethon's sender is replaced, so its client runs and connects to nothing.

with Telegram() as telegram, running(site, "telegram", **BOT, user="guest", pin="4711"):
    ann = telegram.person("ann")
    ann.says("0000")
    telegram.settle(site)  # A stranger hears nothing, so this waits until it has been looked at.
    assert ann.asks("4711").startswith("Welcome")
"""

import asyncio
import functools
from unittest import mock

from telethon import types

from support.services import until
from support.telegram_accounts import BOT, HOME_DC, USER, now
from support.telegram_server import Server
from support.telegram_wire import Refusal, Sender

__all__ = ["BOT", "USER", "Refusal", "Telegram"]


class Telegram(Server):
    """It outlasts a site that is closed and opened again within its block."""

    def __enter__(self):
        target = "telethon.client.telegrambaseclient.MTProtoSender"
        self._patch = mock.patch(target, functools.partial(Sender, self))
        self._patch.start()
        return self

    def __exit__(self, *_):
        self._patch.stop()

    def person(self, username=None, id=None, **details):
        id = id or 7_000_000_001 + len(self.users)
        self.users[id] = types.User(id, access_hash=-31 * id, username=username, **details)
        return Person(self, self.users[id])

    def settle(self, site):
        """Wait until the channel has looked at all that was sent so far, as it does in order."""
        desk, probe = site.core.workbench(site.admin).channel("telegram"), self.person()
        desk.amend("allowedUsers", lambda entries: [*entries, str(probe.id)])
        probe.asks("/start")
        desk.amend("allowedUsers", lambda entries: [each for each in entries if each != str(probe.id)])

    def until_idle(self):
        """Wait until the channel has no task left for any person."""

        async def is_idle():
            return not any(task.get_coro().__qualname__.startswith("Chat.") for task in asyncio.all_tasks())

        loop = next(iter(self.senders))._loop
        until(lambda: asyncio.run_coroutine_threadsafe(is_idle(), loop).result(60))

    def document(self, name, data, *attributes, size=None, media_type="text/plain", dc=HOME_DC):
        named = [types.DocumentAttributeFilename(name)] if name else []
        size = len(data) if size is None else size
        document = types.Document(
            self._stored(data, dc), 1, b"ref", now(), media_type, size, dc, [*named, *attributes]
        )
        return types.MessageMediaDocument(document=document)

    def photo(self, data):
        sizes = [types.PhotoSize("s", 90, 90, 1), types.PhotoSizeProgressive("y", 900, 900, [2, len(data)])]
        return types.MessageMediaPhoto(
            photo=types.Photo(self._stored(data), 1, b"ref", now(), sizes, HOME_DC)
        )

    def _stored(self, data, dc=HOME_DC):
        self.files[len(self.files) + 1] = (dc, data)
        return len(self.files)


class Person:
    def __init__(self, telegram, user):
        self.user, self.id = user, user.id
        self.received = telegram.received[user.id]
        self._telegram = telegram
        self._read = 0

    @property
    def texts(self):
        return [each.text for each in self.received]

    def says(self, text="", **details):
        """Takes the fields of a `Message`, such as `media`, and `is_short` to leave the sender out."""
        self._telegram.deliver(self.user, text, **details)

    def gets(self):
        """Wait for the next message that they have not read."""
        until(lambda: len(self.received) > self._read)
        self._read += 1
        return self.received[self._read - 1]

    def hears(self):
        return self.gets().text

    def asks(self, text="", **details):
        self.says(text, **details)
        return self.hears()
