"""The faults. A seed fixes their order, aim and length, but not what the processes are doing just then."""

import random
import signal
import time
from dataclasses import dataclass

from faults.api import PATIENCE_SECONDS
from faults.fleet import TAKEOVER_SECONDS
from faults.outside import TIMEOUT_SECONDS
from support.services import until

AIMS = [("apply", "undo"), ("deploy", "rollback"), ("letter",), ("edit", "start", "approve"), ("model call",)]
"""A transaction is over in milliseconds, so a fault waits for one to begin."""
AIMING_SECONDS = 2


@dataclass(frozen=True)
class Fault:
    kind: str
    victim: str | None
    under_way: list
    was_felt: bool
    """Whether a model's fault met a call, and a full disk had a request refused."""


class Harm:
    def __init__(self, fleet, database, disk, outside, ledger):
        self._fleet, self._database, self._disk, self._outside = fleet, database, disk, outside
        self._ledger = ledger
        self._kinds = {
            "kill server": (self._kill, fleet.servers),
            "kill worker": (self._kill, fleet.workers),
            "terminate": (self._terminate, fleet.members),
            "pause": (self._pause, fleet.members),
            "fill disk": (self._fill_disk, None),
            "model timeout": (self._spoil("timeout", TIMEOUT_SECONDS), None),
            "model 429": (self._spoil("429", 0), None),
            "model break": (self._spoil("break", 0), None),
        }
        if database.url:
            self._kinds["restart database"] = (self._restart_database, None)

    @property
    def kinds(self):
        return list(self._kinds)

    def inflict(self, seed, count):
        """In shuffled rounds of every kind. The next fault does not wait for the site to recover."""
        dice, kinds = random.Random(seed), []
        for _ in range(count):
            kinds = kinds or dice.sample(self.kinds, len(self.kinds))
            yield self._one(kinds.pop(), random.Random(dice.random()))

    def _one(self, kind, dice):
        strike, candidates = self._kinds[kind]
        until(lambda: any(server.is_up for server in self._fleet.servers), PATIENCE_SECONDS)
        victim = candidates and _first_that_is_up(dice.sample(candidates, len(candidates)))
        time.sleep(dice.uniform(0, 0.8))
        asked = self._ledger.wait_for(dice.choice(AIMS), AIMING_SECONDS)
        if kind == "kill server" and asked and asked.is_up:
            victim = asked
        time.sleep(dice.uniform(0, 0.04))
        under_way = self._ledger.under_way()
        was_felt = strike(victim, dice) is not False
        return Fault(kind, victim and victim.name, under_way, was_felt)

    def _kill(self, victim, dice):
        victim.kill()

    def _terminate(self, victim, dice):
        victim.terminate()

    def _pause(self, victim, dice):
        victim.signal_all(signal.SIGSTOP)
        try:
            time.sleep(TAKEOVER_SECONDS + dice.uniform(1, 3))
        finally:
            victim.signal_all(signal.SIGCONT)

    def _restart_database(self, _, dice):
        self._database.stop()
        time.sleep(dice.uniform(0, 1.5))
        self._database.ensure_up()

    def _fill_disk(self, _, dice):
        def writers():
            return [*self._database.pids, *(each.process.pid for each in self._fleet.members if each.is_up)]

        self._database.use_up_reserves()
        with self._disk.full(writers):
            was_felt = _rises(lambda: self._ledger.statuses[503], 10)
            time.sleep(dice.uniform(0.3, 1.5))
        self._database.ensure_up()
        return was_felt

    def _spoil(self, mood, least_seconds):
        def strike(_, dice):
            # Now and then for longer than a call is retried, so that items and runs fail.
            seconds = least_seconds + (8 if dice.random() < 0.1 else dice.uniform(0.2, 1))
            self._outside.mood = mood
            was_felt = _rises(lambda: self._outside.spoiled[mood], PATIENCE_SECONDS)
            time.sleep(seconds)
            self._outside.mood = None
            return was_felt

        return strike


def _first_that_is_up(members):
    return until(lambda: next((member for member in members if member.is_up), None), PATIENCE_SECONDS)


def _rises(count, seconds):
    before, deadline = count(), time.monotonic() + seconds
    while count() == before and time.monotonic() < deadline:
        time.sleep(0.02)
    return count() > before
