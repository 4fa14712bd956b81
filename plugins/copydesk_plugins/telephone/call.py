"""One call, from its first ring until all that it held is free."""

import asyncio
import functools
import logging
from collections.abc import Awaitable, Callable

from copydesk import Cancellation, ChannelContext, CopydeskError
from copydesk_plugins.telephone.background import in_thread
from copydesk_plugins.telephone.settings import Language, SipSettings
from copydesk_plugins.telephone.sip.incoming import IncomingLeg
from copydesk_plugins.telephone.sip.leg import Leg
from copydesk_plugins.telephone.status import Status
from copydesk_plugins.telephone.talk import gate
from copydesk_plugins.telephone.talk.conversation import Conversation
from copydesk_plugins.telephone.talk.voice import Mouthpiece, Voice

RINGING_SECONDS = 60

log = logging.getLogger(__name__)


class Call:
    def __init__(
        self,
        leg: Leg,
        context: ChannelContext[SipSettings],
        status: Status,
        voice_for: Callable[[Language], Awaitable[Voice]],
    ) -> None:
        self.leg = leg
        self.is_over = asyncio.Event()
        """Set once the line is free. The other side may still have to be told."""
        self._context = context
        self._status = status
        self._voice_for = voice_for
        self._hung_up = Cancellation()
        self._state, self._turns = "", 0
        leg.on_hold_changed = lambda: self._show(self._state)

    async def run(self) -> None:
        talking = asyncio.create_task(self._talk_until_done())
        try:
            await self.leg.ended.wait()
        finally:
            talking.cancel()
            self.leg.stream.close()
            self._hung_up.request()
            self.is_over.set()
        if self._state:
            self._status.change(call=None, last_call=self.leg.why_ended)
        await asyncio.gather(self.leg.close(), asyncio.wait([talking]))

    async def _talk_until_done(self) -> None:
        try:
            self.leg.end(await self._talk())
        except CopydeskError as error:
            self.leg.end(error.message)
        except Exception:
            log.exception("A call failed.")
            self.leg.end("The call failed. The site's log has the details.")

    async def _talk(self) -> str:
        """Return why it ends."""
        leg, settings = self.leg, await in_thread(lambda: self._context.settings)
        username: str | None = gate.GUEST
        if isinstance(leg, IncomingLeg):
            if not settings.answering:
                leg.refusal = 486
                return "Calls are not answered."
            leg.ring()
            username = gate.admitted_as(settings, leg.asserted_callers)
        self._show("ringing")
        try:
            async with asyncio.timeout(RINGING_SECONDS):
                voice = await self._voice_for(settings.lang)
                await leg.connect()
        except TimeoutError:
            return "Nobody answered."
        leg.stream.start()
        if voice.may_be_cold:  # While the prompts play. A failure shows again in the first turn.
            in_thread(voice.warm_up, self._context.stopping).add_done_callback(asyncio.Future.exception)
        mouth = Mouthpiece(voice, leg.stream.player, self._hung_up)
        why, notice = await self._attend(username, mouth, settings)
        leg.why_ended = why
        leg.stream.player.stop()
        self._show("speaking")
        await mouth.say_last(notice)
        return why

    async def _attend(
        self, username: str | None, mouth: Mouthpiece, settings: SipSettings
    ) -> tuple[str, str]:
        """Return why it ends, for an admin and for the caller."""
        stream, prompts = self.leg.stream, mouth.voice.prompts
        find_caller = functools.partial(self._context.caller, username or gate.GUEST)
        try:
            async with asyncio.timeout(60 * settings.max_call_minutes):
                if username is None:
                    self._show("pin")
                    await gate.ask_for_pin(
                        self._context.pin, stream.keypad, mouth, settings.pin_timeout_seconds
                    )
                await Conversation(find_caller, stream, mouth, self._show).hold(settings.silence_seconds)
        except TimeoutError:
            return "The call reached `maxCallMinutes`.", prompts.goodbye
        except gate.TurnedAway as refusal:
            return str(refusal), refusal.notice
        except CopydeskError as error:
            log.warning("A caller could not be served. %s", error.message)
            return error.message, prompts.unavailable
        return "The other side said nothing.", prompts.goodbye

    def _show(self, state: str, turns: int = 0) -> None:
        self._state, self._turns = state, max(turns, self._turns)
        direction = "in" if isinstance(self.leg, IncomingLeg) else "out"
        doing = {"state": "held" if self.leg.is_held else state, "turns": self._turns}
        self._status.change(call={"direction": direction, "peer": self.leg.party} | doing)
