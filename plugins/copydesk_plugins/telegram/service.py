"""The channel's event loop, from its start until the site stops it."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from copydesk import ChannelContext, CopydeskError
from copydesk_plugins.telegram import commands
from copydesk_plugins.telegram.answering import TURNS_AT_ONCE
from copydesk_plugins.telegram.inbox import Inbox
from copydesk_plugins.telegram.line import Line
from copydesk_plugins.telegram.login import Login
from copydesk_plugins.telegram.login_record import LoginRecord
from copydesk_plugins.telegram.settings import TelegramSettings

ORDER_SECONDS = 25
_SPARE_THREADS = 4
"""For the database, so that turns never keep a message from being looked at."""

Order = Callable[[str], Coroutine[Any, Any, str]]


def serve(context: ChannelContext[TelegramSettings]) -> None:
    settings = context.settings
    record = LoginRecord.recalled(context, settings.account)
    settings.require_complete()
    asyncio.run(_until_stopped(context, settings, record))


async def _until_stopped(
    context: ChannelContext[TelegramSettings], settings: TelegramSettings, record: LoginRecord
) -> None:
    loop, stopped = asyncio.get_running_loop(), asyncio.Event()
    loop.set_default_executor(ThreadPoolExecutor(TURNS_AT_ONCE + _SPARE_THREADS, "telegram"))
    line = Line(settings)
    inbox = await asyncio.to_thread(Inbox, context, line)
    login = Login(context, settings, record, line, inbox)
    context.on_order(commands.LOGIN_CODE, _from_threads(login.give_secret))
    context.on_order(commands.SIGN_IN, _from_threads(lambda _: login.sign_in()))
    context.on_order(commands.SIGN_OUT, _from_threads(lambda _: login.sign_out()))

    with context.stopping.interrupting(lambda: loop.call_soon_threadsafe(stopped.set)):
        work = asyncio.create_task(login.keep_up())
        work.add_done_callback(lambda _: stopped.set())
        await stopped.wait()
    while work.cancel():  # Telethon swallows a cancellation that comes while it disconnects.
        await asyncio.wait([work], timeout=0.5)
    await inbox.close()
    await login.close()
    await inbox.close()  # For what came during the farewells.
    if not work.cancelled():
        work.result()


def _from_threads(order: Order) -> Callable[[str], dict[str, str]]:
    loop = asyncio.get_running_loop()

    def carry_out(value: str) -> dict[str, str]:
        outcome = asyncio.run_coroutine_threadsafe(order(value), loop)
        try:
            return {"text": outcome.result(ORDER_SECONDS)}
        except TimeoutError:
            raise CopydeskError("Telegram is slow to answer. Look at the status in a minute.") from None

    return carry_out
