"""Limits on guessing passwords and on registering, kept in the database so that processes share them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from copydesk.accounts.credentials import digest
from copydesk.accounts.store import Tally
from copydesk.errors import Throttled
from copydesk.storage import UnitOfWork
from copydesk.values import now
from copydesk.wording import count

GUESS_WINDOW = timedelta(minutes=5)
GUESSES_PER_USERNAME_AND_ADDRESS = 5
GUESSES_PER_USERNAME = 20
GUESSES_PER_ADDRESS = 30
FAMILIAR_FOR = timedelta(days=30)

REGISTRATION_WINDOW = timedelta(hours=1)
REGISTRATIONS_PER_ADDRESS = 10
REGISTRATIONS_PER_SITE = 100


@dataclass(frozen=True)
class _Limit:
    key: str
    attempts: int


class Guess:
    """One try at a password. It is counted before it is checked, so parallel tries gain nothing."""

    def __init__(self, uow: UnitOfWork, username: str, address: str) -> None:
        """Count it, or raise `Throttled`. Whether the user exists plays no part."""
        name = username.casefold()
        self._familiar = _key("familiar", address, name)
        self._limits = [
            _Limit(_key("address", address), GUESSES_PER_ADDRESS),
            _Limit(_key("pair", address, name), GUESSES_PER_USERNAME_AND_ADDRESS),
        ]
        # Strangers at many addresses can use up a username's guesses, but not where its user has signed in.
        familiar = uow.accounts.tally(self._familiar)
        if familiar is None or familiar.ends_at <= now():
            self._limits.append(_Limit(_key("username", name), GUESSES_PER_USERNAME))
        _count(uow, self._limits, GUESS_WINDOW, "wrong passwords")

    def was_right(self, uow: UnitOfWork) -> None:
        for limit in self._limits:
            uow.accounts.take_back_attempt(limit.key)
        uow.accounts.set_tally(self._familiar, Tally(0, now() + FAMILIAR_FOR))


def count_registration(uow: UnitOfWork, address: str) -> None:
    limits = [
        _Limit(_key("registrations", address), REGISTRATIONS_PER_ADDRESS),
        _Limit(_key("registrations"), REGISTRATIONS_PER_SITE),
    ]
    _count(uow, limits, REGISTRATION_WINDOW, "attempts to register")


def _count(uow: UnitOfWork, limits: Sequence[_Limit], window: timedelta, what: str) -> None:
    moment = now()
    tallies = {limit: uow.accounts.add_attempt(limit.key, moment, moment + window) for limit in limits}
    if ends := [tally.ends_at for limit, tally in tallies.items() if tally.attempts > limit.attempts]:
        # Raising rolls the counts back, so a refused attempt neither adds a row nor lengthens the wait.
        seconds = math.ceil((max(ends) - moment).total_seconds())
        wait = count(math.ceil(seconds / 60), "minute")
        raise Throttled(f"There have been too many {what}. Try again in {wait}.", seconds)
    uow.accounts.sweep_tallies(moment)


def _key(*parts: str) -> str:
    # Hashed, since a username may be of any length, or be a password typed in the wrong box.
    return digest(" ".join(parts))
