"""The connection to Telegram."""

import asyncio
import logging
import re
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import TypeVar

from telethon import TelegramClient, errors, events, types
from telethon.sessions import StringSession

from copydesk_plugins.telegram.login_record import Position
from copydesk_plugins.telegram.settings import TelegramSettings

T = TypeVar("T")

SHORT_WAIT_SECONDS = 20
"""Telethon sits out a flood wait up to this by itself."""
PATIENCE_SECONDS = 15 * 60
CONNECT_SECONDS = 60
CATCH_UP_SECONDS = 60 * 60
"""After a longer pause, nobody still waits for an answer."""
LOOK_SECONDS = 0.25

UNREACHABLE = (OSError, EOFError, errors.InvalidBufferError, errors.ServerError, errors.TimedOutError)
REVOKED = (errors.UnauthorizedError, errors.AuthKeyDuplicatedError, errors.AuthKeyNotFound)
TOLD_TO_WAIT = (errors.FloodWaitError, errors.FloodPremiumWaitError)
FAULTS = (errors.RPCError, *UNREACHABLE, *REVOKED)

log = logging.getLogger(__name__)


class _WithoutValues(logging.Handler):
    """Telethon logs whole updates and requests, which hold PINs, codes and tokens."""

    def emit(self, record: logging.LogRecord) -> None:
        log.warning("Telethon: %s", re.sub("%[a-z]", "…", str(record.msg)))


_telethon_log = log.getChild("telethon")
_telethon_log.propagate = False
_telethon_log.setLevel(logging.WARNING)
_telethon_log.addHandler(_WithoutValues())


class Line:
    def __init__(self, settings: TelegramSettings) -> None:
        self.client: TelegramClient = None
        self.is_in_doubt = False
        """Whether a request was refused as if the session had been ended."""
        self._settings = settings

    @property
    def is_connected(self) -> bool:
        return bool(self.client and self.client.is_connected())

    async def open(
        self, session: str, position: Position | None, on_message: Callable[[types.Message], Awaitable[None]]
    ) -> None:
        await self.close()
        stored = StringSession(session)
        if position and time.time() - position.left_at < CATCH_UP_SECONDS:
            date = datetime.fromtimestamp(position.date, UTC)
            stored.set_update_state(0, types.updates.State(position.pts, position.qts, date, position.seq, 0))
        self.client = TelegramClient(
            stored,
            self._settings.api_id,
            self._settings.api_hash,
            device_model="Copydesk",
            base_logger=_telethon_log,
            catch_up=True,
            sequential_updates=True,
            flood_sleep_threshold=SHORT_WAIT_SECONDS,
            request_retries=3,
            raise_last_call_error=True,
        )
        self.client.add_event_handler(lambda event: on_message(event.message), events.NewMessage())
        await asyncio.wait_for(self.client.connect(), CONNECT_SECONDS)

    async def mend(self) -> None:
        """Connect again if Telethon has given up. What was missed meanwhile is fetched."""
        if not self.is_connected:
            await self.client.disconnect()  # Ends the tasks of the last connection, and notes its position.
            await asyncio.wait_for(self.client.connect(), CONNECT_SECONDS)

    async def close(self) -> Position | None:
        client, self.client = self.client, None
        if client is None:
            return None
        await client.disconnect()
        state = client.session.get_update_state(0)
        if not state.pts:
            return None
        date = state.date.timestamp()
        return Position(pts=state.pts, qts=state.qts, seq=state.seq, date=date, left_at=time.time())

    async def persist(self, attempt: Callable[[TelegramClient], Awaitable[T]]) -> T:
        """Try through flood waits and lost connections, for as long as patience lasts. Raises `FAULTS`."""
        async with asyncio.timeout(PATIENCE_SECONDS):
            while True:
                if not self.is_connected:
                    await asyncio.sleep(LOOK_SECONDS)
                    continue
                try:
                    return await attempt(self.client)
                except TOLD_TO_WAIT as wait:
                    if wait.seconds > PATIENCE_SECONDS:
                        raise
                    await asyncio.sleep(wait.seconds)
                except REVOKED:
                    self.is_in_doubt = True
                    raise
                except UNREACHABLE:
                    if self.is_connected:
                        raise
