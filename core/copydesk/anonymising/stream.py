"""Restoring a reply while it arrives."""

from collections.abc import Callable

from copydesk.anonymising.placeholders import Placeholders


class RestoredStream:
    """Holds back only an ending that could still turn out to be one of the request's placeholders."""

    def __init__(self, placeholders: Placeholders, on_text: Callable[[str], None], *, in_json: bool) -> None:
        self._placeholders = placeholders
        self._on_text = on_text
        self._in_json = in_json
        self._held = ""

    def feed(self, piece: str) -> None:
        self._held += piece
        self._send(self._placeholders.settled(self._held))

    def finish(self) -> None:
        self._send(len(self._held))

    def _send(self, length: int) -> None:
        ready, self._held = self._held[:length], self._held[length:]
        if ready:
            self._on_text(self._placeholders.restore(ready, in_json=self._in_json))
