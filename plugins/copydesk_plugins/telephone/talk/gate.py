"""Who gets through to the agent."""

import asyncio
from collections.abc import Sequence

from copydesk import Forbidden, PinGate
from copydesk_plugins.telephone import addresses
from copydesk_plugins.telephone.background import in_thread
from copydesk_plugins.telephone.media.keypad import Keypad
from copydesk_plugins.telephone.settings import SipSettings
from copydesk_plugins.telephone.talk.voice import Mouthpiece

GUEST = ""


class TurnedAway(Exception):
    """`notice` is for the caller, and the message for an admin."""

    def __init__(self, message: str, notice: str) -> None:
        super().__init__(message)
        self.notice = notice


def admitted_as(settings: SipSettings, asserted_callers: Sequence[str]) -> str | None:
    """A username or `GUEST`. None if they must give the PIN."""
    if settings.answer_mode == "allowlist":
        entries = map(addresses.listed, settings.allowed_callers)
        return next((username for caller, username in entries if caller in asserted_callers), None)
    return GUEST if settings.answer_mode == "none" else None


async def ask_for_pin(pin: PinGate, keypad: Keypad, mouth: Mouthpiece, seconds: float) -> None:
    """Return once it is right, or raise `TurnedAway`."""
    prompts = mouth.voice.prompts
    locked = TurnedAway("The PIN is locked after too many wrong attempts.", prompts.locked)
    length, locked_until = await in_thread(lambda: (pin.length, pin.locked_until))
    if locked_until:
        raise locked
    if not length:
        raise Forbidden("No PIN is set, so nobody gets in by one. Set `pin`.")
    await mouth.queue(prompts.pin)
    deadline = asyncio.get_running_loop().time() + seconds
    while True:
        try:
            async with asyncio.timeout_at(deadline):
                digits = await _group(keypad, mouth, length)
        except TimeoutError:
            raise TurnedAway("The PIN was not given in time.", prompts.goodbye) from None
        verdict = await in_thread(pin.attempt, digits)
        if verdict == "right":
            return
        if verdict == "locked":
            raise locked
        await mouth.queue(prompts.wrong_pin)


async def _group(keypad: Keypad, mouth: Mouthpiece, length: int) -> str:
    """A digit cuts the prompt short, and * starts over. Other keys, such as a closing #, mean nothing."""
    digits = ""
    while len(digits) < length:
        key = await keypad.pressed.get()
        if key.isdigit():
            digits += key
            mouth.player.stop()
        elif key == "*":
            digits = ""
    return digits
