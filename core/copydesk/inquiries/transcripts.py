"""The messages that a client sends, and digests of them that outlast what clients do to a reply."""

import hashlib
from collections.abc import Iterator, Sequence

from copydesk.providers.chat import Message, uploads_of
from copydesk.values import storable


class Transcript:
    def __init__(self, sent: Sequence[Message]) -> None:
        self.instructions = "\n\n".join(each.text for each in sent if each.role == "system" and each.text)
        self.messages = [each for each in sent if each.role != "system"]
        self.digests: list[str] = []
        """One for each message, of all up to there."""
        for message in self.messages:
            self.digests.append(extended(self.digest, [message]))
        self.reply_ends = [n + 1 for n, each in enumerate(self.messages) if each.role == "assistant"]
        self.news_start = self.reply_ends[-1] if self.reply_ends else 0

    @property
    def digest(self) -> str:
        return self.digests[-1] if self.digests else ""

    @property
    def news(self) -> list[Message]:
        """What follows the last reply."""
        return self.messages[self.news_start :]


def extended(digest: str, messages: Sequence[Message]) -> str:
    """A chain, so that a session can add to it without the earlier messages."""
    for message in messages:
        for line in _lines(message):
            digest = hashlib.sha256(storable(digest + line).encode()).hexdigest()
    return digest


def _lines(message: Message) -> Iterator[str]:
    """Clients trim and split text, drop old images, respell arguments, and part calls from their text."""
    if text := "".join(message.text.split()):
        yield f"{message.role}:{text}"
    elif upload_ids := uploads_of(message):
        yield f"files:{','.join(upload_ids)}"
    for call in message.tool_calls:
        yield f"call:{call.id}:{call.name}"
