"""Who is let in: those on the list, and those who give the PIN. All of it asks the database."""

import logging
import re
from dataclasses import dataclass, field

from copydesk import ChannelContext, Forbidden, NotFound
from copydesk_plugins.telegram import allow_list
from copydesk_plugins.telegram.allow_list import Listed
from copydesk_plugins.telegram.settings import TelegramSettings

MASK = "[PIN]"
MAX_NUMBERS_COMPARED = 10
"""In one message. Comparing counts as no attempt, so it must be no way to try them all."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Person:
    id: int
    access_hash: int = field(repr=False)
    """Telegram wants it with every message to them."""
    usernames: list[str]


class Door:
    def __init__(self, context: ChannelContext[TelegramSettings]) -> None:
        self._context = context

    def entry_of(self, person: Person) -> Listed | None:
        return allow_list.find(self._context.settings.allowed_users, person.id, person.usernames)

    def enrols(self, stranger: Person, text: str) -> bool:
        """Whether it was the PIN, and they are now listed."""
        attempts = self._groups(text)
        if not (attempts and self._has_guests()):
            return False
        verdicts = map(self._context.pin.attempt, attempts)
        if next((each for each in verdicts if each != "wrong"), None) != "right":
            return False
        who = str(stranger.id)
        self._context.amend("allowedUsers", lambda entries: [*allow_list.without(entries, who), who])
        log.info("The Telegram user %s has given the PIN, and is now listed.", who)
        return True

    def is_pin(self, text: str) -> bool:
        """Whether a listed person has sent what would enrol a stranger."""
        return any(map(self._context.pin.recognises, self._groups(text)[:MAX_NUMBERS_COMPARED]))

    def without_pin(self, text: str) -> str:
        if not (length := self._context.pin.length):
            return text
        number = re.compile(rf"(?<!\d)\d(?:,?[ -]?\d){{{length - 1}}}(?!\d)")
        candidates = list(dict.fromkeys(number.findall(text)))[:MAX_NUMBERS_COMPARED]
        pins = {each for each in candidates if self._context.pin.recognises(_in_ascii(each))}
        return number.sub(lambda match: MASK if match[0] in pins else match[0], text)

    def _groups(self, text: str) -> list[str]:
        """Of the PIN's length, in a message of nothing but digits and spaces."""
        digits = "".join(text.split())
        length = self._context.pin.length if digits.isdecimal() else 0
        return re.findall(f".{{{length}}}", _in_ascii(digits)) if length else []

    def _has_guests(self) -> bool:
        try:
            self._context.caller()
        except (Forbidden, NotFound):
            return False
        return True


def _in_ascii(digits: str) -> str:
    """An Arabic or Persian keyboard has digits of its own."""
    return "".join(str(int(digit)) for digit in digits if digit.isdecimal())
