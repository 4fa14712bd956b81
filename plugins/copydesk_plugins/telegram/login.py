"""Signing in to Telegram, and staying there."""

import asyncio
import contextlib
import dataclasses
import re
import time
from collections.abc import AsyncIterator
from typing import Any

from telethon import errors, functions, types

from copydesk import ChannelContext, Conflict, CopydeskError, InvalidInput
from copydesk_plugins.telegram import refusals
from copydesk_plugins.telegram.inbox import Inbox
from copydesk_plugins.telegram.line import FAULTS, LOOK_SECONDS, REVOKED, TOLD_TO_WAIT, UNREACHABLE, Line
from copydesk_plugins.telegram.login_record import LoginRecord
from copydesk_plugins.telegram.settings import TelegramSettings

CHECK_SECONDS = 60
FIRST_PAUSE_SECONDS = 1

_WANTED = {
    "code": "Telegram has sent a code to the account. Give it with `login-code`.",
    "2fa": "The account has a two-step password. Give it with `login-code`.",
}


class Login:
    """A code is requested once for each account, and after that only when an admin asks."""

    def __init__(
        self,
        context: ChannelContext[TelegramSettings],
        settings: TelegramSettings,
        record: LoginRecord,
        line: Line,
        inbox: Inbox,
    ) -> None:
        self._context = context
        self._settings = settings
        self._record = record
        self._line = line
        self._inbox = inbox
        self._in_turn = asyncio.Lock()
        self._reported: tuple[str, str] | None = None

    async def keep_up(self) -> None:
        """It raises only what a new start may cure."""
        try:
            async with self._step():
                await self._resume()
        except CopydeskError:
            if self._record.step != "out":
                raise
        pause = FIRST_PAUSE_SECONDS
        while True:
            await self._cause_to_check()
            try:
                async with self._step():
                    await self._check()
                pause = FIRST_PAUSE_SECONDS
            except CopydeskError as error:
                if self._record.step == "in":
                    await self._report("conn", error.message)
                    await asyncio.sleep(pause)
                    pause = min(2 * pause, CHECK_SECONDS)

    async def sign_in(self) -> str:
        async with self._step():
            if self._record.step == "in":
                raise Conflict("It is signed in already. Run `sign-out` first.")
            return await self._begin()

    async def give_secret(self, secret: str) -> str:
        async with self._step():
            if self._record.step not in _WANTED:
                raise Conflict("Telegram waits for no code. Look at the status.")
            if not secret:  # Telethon would request another code.
                raise InvalidInput(_WANTED[self._record.step])
            self._require_no_wait()
            await self._line.mend()
            given = {"password": secret}
            if self._record.step == "code":
                code = re.sub(r"(?<=\d)[ -]+(?=\d)", "", secret)
                given = {"code": code, "phone_code_hash": self._record.code_hash}
            try:
                return await self._enter(await self._line.client.sign_in(self._settings.dialled, **given))
            except errors.SessionPasswordNeededError:
                return await self._wait_for("2fa")
            except (errors.PhoneCodeInvalidError, errors.PhoneCodeEmptyError):
                raise InvalidInput("That is not the code. Try again, or run `sign-in` for another.") from None
            except errors.PasswordHashInvalidError:
                raise InvalidInput("That is not the two-step password. Try again.") from None

    async def sign_out(self) -> str:
        async with self._step():
            is_ended = self._record.step != "in"
            with contextlib.suppress(*FAULTS):
                if not is_ended and self._line.is_connected:
                    is_ended = bool(
                        await asyncio.wait_for(self._line.client(functions.auth.LogOutRequest()), 10)
                    )
            await self._leave(refusals.SIGNED_OUT)
        unheard = " Telegram could not be told, so end the session under Devices in its app."
        return refusals.SIGNED_OUT + ("" if is_ended else unheard)

    async def close(self) -> None:
        if (position := await self._line.close()) and self._record.step == "in":
            await self._note(position=position)

    @contextlib.asynccontextmanager
    async def _step(self) -> AsyncIterator[None]:
        """One at a time. What Telegram refuses is noted, and raised with its cure."""
        async with self._in_turn:
            try:
                yield
            except TOLD_TO_WAIT as wait:
                await self._note(not_before=time.time() + wait.seconds)
                reason = refusals.waiting(self._record.not_before)
                if self._record.step == "out":
                    await self._leave(f"{reason} Then run `sign-in`.")
                raise Conflict(reason) from None
            except UNREACHABLE:
                if self._record.step == "out":
                    await self._leave(self._record.reason)
                raise CopydeskError(refusals.UNREACHED) from None
            except FAULTS as error:
                if self._record.step != "in" or isinstance(error, REVOKED):
                    await self._leave(refusals.explained(error))
                raise CopydeskError(refusals.explained(error)) from None

    async def _resume(self) -> None:
        record = self._record
        if record.step == "out":
            await self._report("err", record.reason)
        elif record.step == "new":
            await self._begin()
        else:
            await self._report("conn")
            await self._line.open(record.session, record.position, self._inbox.receive)
            await self._note(position=None)  # Or a crash would have messages answered twice.
            if record.step == "in":
                await self._check()
            else:
                await self._wait_for(record.step)

    async def _begin(self) -> str:
        self._require_no_wait()
        await self._report("conn")
        if self._record.step != "new":
            await self._note(step="out", reason=refusals.SIGNED_OUT)
        await self._line.open("", None, self._inbox.receive)
        if self._settings.bot_token:
            return await self._enter(await self._line.client.sign_in(bot_token=self._settings.bot_token))
        await self._note(step="out", reason=refusals.UNANSWERED)  # First, so that no crash repeats it.
        sent = await self._line.client.send_code_request(self._settings.dialled)
        return await self._wait_for("code", code_hash=sent.phone_code_hash)

    async def _cause_to_check(self) -> None:
        due = time.monotonic() + CHECK_SECONDS
        line = self._line
        while self._record.step != "in" or (
            line.is_connected and not line.is_in_doubt and time.monotonic() < due
        ):
            await asyncio.sleep(LOOK_SECONDS)

    async def _check(self) -> None:
        """Telegram does not announce that it has ended a session."""
        if self._record.step != "in":
            return
        self._line.is_in_doubt = False
        await self._line.mend()
        if me := await asyncio.wait_for(self._line.client.get_me(), CHECK_SECONDS):
            await self._line.client.catch_up()  # Telethon does not when it has reconnected by itself.
            await self._enter(me)
        else:
            await self._leave(refusals.ENDED)

    async def _wait_for(self, step: str, **news: str) -> str:
        await self._note(step=step, session=self._line.client.session.save(), **news)
        await self._report(step, _WANTED[step])
        return _WANTED[step]

    async def _enter(self, me: types.User) -> str:
        await self._note(step="in", session=self._line.client.session.save(), code_hash="")
        self._inbox.resume()
        said = f"Signed in as {f'@{me.username}' if me.username else me.id}."
        await self._report("on", said)
        return said

    async def _leave(self, reason: str) -> None:
        await self._note(step="out", reason=reason, session="", code_hash="", position=None)
        await self._line.close()
        await self._inbox.close()
        await self._report("err", reason)

    def _require_no_wait(self) -> None:
        if time.time() < self._record.not_before:
            raise Conflict(refusals.waiting(self._record.not_before))

    async def _note(self, **news: Any) -> None:
        if (record := dataclasses.replace(self._record, **news)) != self._record:
            await asyncio.to_thread(record.keep, self._context)
            self._record = record

    async def _report(self, phase: str, detail: str = "") -> None:
        if (phase, detail) != self._reported:
            await asyncio.to_thread(self._context.report, phase, detail)
            self._reported = (phase, detail)
