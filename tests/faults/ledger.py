"""What the clients asked for, what they were told, and what the outside world saw."""

import collections
import contextlib
import threading
from dataclasses import dataclass, field


@dataclass
class Write:
    verb: str
    subject: str
    """A mark, or a change set's id."""
    answer: object = None
    """None unless it was acknowledged. The write may have happened all the same."""


@dataclass
class Ledger:
    writes: list = field(default_factory=list)
    endings: list = field(default_factory=list)
    """A run's id, and a final status that a client was told."""
    events: dict = field(default_factory=lambda: collections.defaultdict(list))
    """Those that were streamed while the run went on, by its id."""
    editions: list = field(default_factory=list)
    """What was deployed, at each look."""
    letters: list = field(default_factory=list)
    spoiled: set = field(default_factory=set)
    """The marks of the runs that the model has failed."""
    statuses: collections.Counter = field(default_factory=collections.Counter)
    surprises: list = field(default_factory=list)

    def __post_init__(self):
        self._under_way, self._changed = [], threading.Condition()

    def asked(self, *verbs):
        return [write for write in self.writes if write.verb in verbs]

    @contextlib.contextmanager
    def doing(self, work, server=None):
        with self._changed:
            self._under_way.append((work, server))
            self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                self._under_way.remove((work, server))

    def under_way(self):
        with self._changed:
            return sorted({work for work, _ in self._under_way})

    def wait_for(self, works, seconds):
        """Until one of these is under way. Return the server that was asked for it, if any was."""
        with self._changed:
            found = self._changed.wait_for(lambda: [s for w, s in self._under_way if w in works], seconds)
        return found[0] if found else None
