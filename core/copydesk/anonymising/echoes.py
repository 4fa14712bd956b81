"""What has been put back into the replies to one user.

A reply travels on to subagents, judges, memory and later turns without the label or the page that gave its
values away, so they could not be found again.
"""

import threading
from collections.abc import Mapping

from copydesk.anonymising.placeholders import Kind

MAX_ECHOES = 500


class Echoes:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kinds: dict[str, Kind] = {}

    def latest(self) -> Mapping[str, Kind]:
        return self._kinds

    def add(self, restored: Mapping[str, Kind]) -> None:
        with self._lock:
            earlier = [pair for pair in self._kinds.items() if pair[0] not in restored]
            self._kinds = dict([*earlier, *restored.items()][-MAX_ECHOES:])
