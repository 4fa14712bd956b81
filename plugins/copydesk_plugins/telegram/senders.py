"""Telling which person a message is from, if it is a person's private message at all."""

import time

from telethon import types

from copydesk_plugins.telegram.door import Person

SERVICE_ACCOUNT = 777000
"""It sends the login codes, which look like PINs."""
REMEMBERED_SECONDS = 60


class Senders:
    """A short update names its sender only by id. Asking about each of a flood would earn a flood wait."""

    def __init__(self) -> None:
        self._recent: dict[int, types.User] = {}
        self._since = time.monotonic()

    async def of(self, message: types.Message) -> Person | None:
        if message.out or not message.is_private or message.sender_id == SERVICE_ACCOUNT:
            return None
        if time.monotonic() - self._since > REMEMBERED_SECONDS:
            self._recent, self._since = {}, time.monotonic()
        user = message.sender
        if user is None or getattr(user, "min", False):
            user = self._recent.get(message.sender_id) or await message.get_sender()
        if not isinstance(user, types.User):
            return None
        self._recent[user.id] = user
        if user.bot or user.is_self or user.id != message.chat_id:
            return None
        names = [user.username, *(each.username for each in user.usernames or () if each.active)]
        return Person(user.id, user.access_hash or 0, [name for name in names if name])
