"""The images and documents inside messages. Every API reads them in this one way."""

import base64
import contextlib
import dataclasses
import mimetypes
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import unquote_to_bytes
from uuid import UUID

from copydesk.cancellation import Cancellation
from copydesk.conversations.asking import MAX_ATTACHMENTS
from copydesk.errors import InvalidInput, NotFound
from copydesk.providers.chat import MAX_IMAGE_BYTES, Image, Message, with_uploads
from copydesk_web.context import actor, site

MAX_DOCUMENTS = 100
"""In all the messages of a request."""

Fault = Callable[[str, str], InvalidInput]
"""Makes an API's error from where it is and what is wrong."""
Attend = Callable[[], contextlib.AbstractContextManager[Cancellation]]


@dataclass(frozen=True)
class Document:
    name: str
    data: bytes


@dataclass
class Content:
    """The parts of one message. A file is either sent along, or named by the id of its upload."""

    fault: Fault
    texts: list[str] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)
    files: list[Document | UUID | InvalidInput] = field(default_factory=list)
    """An error stands for one that cannot be taken. Only the latest question is refused for it."""

    def add_data(self, where: str, encoded: str, name: str | None, media_type: str = "") -> None:
        data = self._decoded(where, encoded)
        if not self._take_image(where, data):
            claimed = encoded[5:200].partition(",")[0] if encoded.startswith("data:") else media_type
            self.files.append(Document(named(name, claimed), data))

    def add_image(self, where: str, encoded: str) -> bool:
        """Return whether it is one that a model can take."""
        return self._take_image(where, self._decoded(where, encoded))

    def _decoded(self, where: str, encoded: str) -> bytes:
        """From Base64 or a data: URL."""
        head, _, rest = encoded.partition(",") if encoded.startswith("data:") else (";base64", "", encoded)
        try:
            if head.endswith(";base64"):
                return base64.b64decode("".join(rest.split()), validate=True)
            return unquote_to_bytes(rest)
        except ValueError:
            raise self.fault(where, "Its data must be Base64.") from None

    def _take_image(self, where: str, data: bytes) -> bool:
        if (image := Image.of(data)) is None:
            return False
        if len(data) > MAX_IMAGE_BYTES:
            self.files.append(
                self.fault(where, f"An image may have {MAX_IMAGE_BYTES // 10**6} MB. Shrink it.")
            )
        else:
            self.images.append(image)
        return True


def named(name: str | None, media_type: str) -> str:
    """With a suffix if one can be had, since that says how a file is read."""
    name, media_type = name or "attachment", media_type.partition(";")[0].strip()
    is_known = PurePosixPath(name).suffix or media_type == "application/octet-stream"
    return name if is_known else name + (mimetypes.guess_extension(media_type) or "")


def filled(drafts: Sequence[tuple[Message, Content]], attend: Attend) -> list[Message]:
    """Each message with its content. Its documents become uploads, which the run spells out."""
    messages = [
        dataclasses.replace(message, images=tuple(content.images))
        if content.images and message.role == "user"
        else message
        for message, content in drafts
    ]
    if not (holding := {number: content for number, (_, content) in enumerate(drafts) if content.files}):
        return messages
    counts = [len(content.files) for content in holding.values()]
    if max(counts) > MAX_ATTACHMENTS or sum(counts) > MAX_DOCUMENTS:
        raise drafts[0][1].fault(
            "messages", f"Each may hold {MAX_ATTACHMENTS} files, and all {MAX_DOCUMENTS}. Leave some out."
        )
    latest = max((number for number, message in enumerate(messages) if message.role == "user"), default=None)
    with attend() as cancellation:
        for number, content in holding.items():
            messages[number] = _with_files(messages[number], content, cancellation, is_new=number == latest)
    return messages


def _with_files(message: Message, content: Content, cancellation: Cancellation, *, is_new: bool) -> Message:
    uploads, ids, notes = site().uploads, [], []
    for file in content.files:
        try:
            if isinstance(file, InvalidInput):
                raise file
            if isinstance(file, UUID):
                ids.append(uploads.get(actor(), file).id)
            else:
                ids.append(uploads.take_sent(actor(), file.name, file.data, cancellation).id)
        except (InvalidInput, NotFound):
            if is_new:
                raise
            # A client cannot take a file out of its history, so to refuse it would end the conversation.
            notes.append("[A file was attached here, but can no longer be read.]")
    text = "\n\n".join(filter(None, [message.text, *notes]))
    return with_uploads(dataclasses.replace(message, text=text), list(map(str, ids)))
