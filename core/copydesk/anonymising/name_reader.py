"""Asking a model for the names in a text, and never twice about the same passage."""

import hashlib
import re
import threading
from collections.abc import Iterator

from copydesk.anonymising.name_model import NameModel
from copydesk.errors import ModelError
from copydesk.providers.chat import ModelCall

PASSAGE_CHARACTERS = 600
REMEMBERED_PASSAGES = 20_000

_BREAKS = [re.compile(rf"(?s).{{200,}}{end}") for end in (r"\n", r"[.!?]\s", r"\s")]


class NameReader:
    """A conversation is sent again with every call, so nearly all of it has been read before."""

    def __init__(self, model: NameModel) -> None:
        self.model = model
        self._known: dict[bytes, list[str]] = {}
        self._lock = threading.Lock()

    def prepare(self, call: ModelCall) -> None:
        try:
            self.model.prepare(call)
        except ModelError as error:
            raise unprotected(error.message) from error

    def names_in(self, text: str, call: ModelCall) -> Iterator[str]:
        for passage in _passages(text.encode(errors="replace").decode()):
            key = hashlib.blake2b(passage.encode(), digest_size=16).digest()
            with self._lock:
                names = self._known.pop(key, None)
            if names is None:
                names = self._ask(passage, call)
            with self._lock:
                self._known[key] = names
                if len(self._known) > REMEMBERED_PASSAGES:
                    del self._known[next(iter(self._known))]
            yield from names

    def _ask(self, passage: str, call: ModelCall) -> list[str]:
        call.cancellation.check()
        try:
            # A passage is soon read, and interrupting it would unload the model for every other run.
            return self.model.find([passage], ModelCall(progress=call.progress))[0]
        except ModelError as error:
            raise unprotected(error.message) from error


def unprotected(cause: str) -> ModelError:
    return ModelError(
        f"Nothing was sent, because names could not be looked for. {cause}"
        " To do without that model, set findNames to rules.",
        code="unavailable",
    )


def _passages(text: str) -> Iterator[str]:
    """Cut from the start, so that a text and its beginning share their passages."""
    start = 0
    while start < len(text):
        passage = text[start : start + PASSAGE_CHARACTERS]
        if start + len(passage) < len(text):
            passage = next((whole[0] for each in _BREAKS if (whole := each.match(passage))), passage)
        start += len(passage)
        if any(map(str.isalpha, passage)):
            yield passage
