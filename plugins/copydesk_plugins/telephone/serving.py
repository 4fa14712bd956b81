"""Running the telephone until the channel is stopped."""

import asyncio
import contextlib
from collections.abc import Callable, Coroutine
from typing import Any

from copydesk import ChannelContext, CopydeskError, Speech
from copydesk_plugins.telephone import network
from copydesk_plugins.telephone.background import Errands, in_thread
from copydesk_plugins.telephone.call import Call
from copydesk_plugins.telephone.line import Line
from copydesk_plugins.telephone.settings import Language, SipSettings
from copydesk_plugins.telephone.sip.account import Account
from copydesk_plugins.telephone.sip.endpoint import Endpoint
from copydesk_plugins.telephone.sip.registration import Registration
from copydesk_plugins.telephone.status import State, Status
from copydesk_plugins.telephone.talk.voice import Voice

PARTING_SECONDS = 2


def serve(context: ChannelContext[SipSettings]) -> None:
    asyncio.run(_Telephone(context, context.settings, context.speech()).run())


class _Telephone:
    def __init__(self, context: ChannelContext[SipSettings], settings: SipSettings, speech: Speech) -> None:
        self._context = context
        self._settings = settings
        self._speech = speech
        self._address = settings.listen_host, settings.listen_port
        self._errands = Errands()
        self._account = Account(Endpoint(), settings)
        state = State(listening=network.written(self._address), is_registering=bool(settings.provider))
        self._status = Status(context, self._errands, state)
        self._voices: dict[Language, asyncio.Task[Voice]] = {}
        self._is_done = asyncio.Event()
        self._failure: BaseException | None = None

    async def run(self) -> None:
        context, status, loop = self._context, self._status, asyncio.get_running_loop()
        line = Line(
            context, self._account, status, self._errands, lambda leg: Call(leg, context, status, self._voice)
        )
        self._account.endpoint.on_request = line.take
        stopping = context.stopping.interrupting(lambda: loop.call_soon_threadsafe(self._is_done.set))
        with contextlib.closing(await self._listen()), stopping:
            self._on_order("call", line.dial)
            self._on_order("hangup", line.hang_up)
            self._voice(self._settings.lang)
            status.change()
            if provider := self._settings.provider:
                self._errands.start(self._stay_registered(Registration(self._account, provider, self._show)))
            await self._is_done.wait()
            line.close()
            await self._errands.finish(PARTING_SECONDS)
            await status.tell()
        if self._failure:
            raise self._failure

    async def _listen(self) -> asyncio.BaseTransport:
        try:
            udp = network.bound(*self._address)
        except OSError as error:
            raise CopydeskError(
                f"It cannot listen at {network.written(self._address)}: {error.strerror}."
                " Set another `listenPort` or `listenHost`."
            ) from error
        loop = asyncio.get_running_loop()
        return (await loop.create_datagram_endpoint(lambda: self._account.endpoint, sock=udp))[0]

    def _on_order(self, name: str, handler: Callable[[str], Coroutine[Any, Any, dict[str, Any]]]) -> None:
        loop = asyncio.get_running_loop()
        self._context.on_order(
            name, lambda text: asyncio.run_coroutine_threadsafe(handler(text), loop).result()
        )

    async def _stay_registered(self, registration: Registration) -> None:
        keeping = self._errands.start(registration.keep())
        await self._is_done.wait()
        keeping.cancel()
        await registration.leave()

    def _show(self, is_registered: bool, fault: str) -> None:
        self._status.change(is_registering=False, is_registered=is_registered, fault=fault)

    def _voice(self, language: Language) -> asyncio.Future[Voice]:
        """It is warmed up once, however many callers give up meanwhile."""
        if language not in self._voices:
            self._voices[language] = asyncio.create_task(self._warmed(Voice(self._speech, language)))
        return asyncio.shield(self._voices[language])

    async def _warmed(self, voice: Voice) -> Voice:
        """A telephone that cannot speak fails, so that its status says why and it is tried again."""
        try:
            await in_thread(voice.warm_up, self._context.stopping)
        except Exception as error:
            self._failure = error
            self._is_done.set()
            raise asyncio.CancelledError from error
        return voice
