"""A message's id, and its bytes. Fetching never marks it as seen."""

import imaplib
import re
from typing import Any, NamedTuple

from imapclient import IMAPClient

from copydesk import InvalidInput, NotFound
from copydesk_plugins.mail.servers.imap import is_refusal

MAX_MESSAGE_BYTES = 36_000_000
"""As it is stored, which leaves room for 25 MB of attachments."""
BEGINNING_BYTES = 1_000_000
MAX_HEADER_BYTES = 100_000


class MessageId(NamedTuple):
    """It stays the same until the message is moved, and never comes to mean another."""

    folder: str
    validity: int
    uid: int

    def __str__(self) -> str:
        return f"{self.folder}:{self.validity}:{self.uid}"

    @classmethod
    def parse(cls, text: str) -> "MessageId":
        if found := re.fullmatch(r"([^\x00-\x1f]{1,500}):([0-9]{1,10}):([0-9]{1,10})", text.strip()):
            return cls(found[1], int(found[2]), int(found[3]))
        raise InvalidInput(f"{text[:100]!r} is no message's id. Take one from search_mail, as in INBOX:17:4.")


class Fetched(NamedTuple):
    data: bytes
    is_whole: bool
    """If not, it was too large, and this is its beginning."""
    details: dict[bytes, Any]


def fetch_message(client: IMAPClient, message: MessageId) -> Fetched:
    details = _fetch(client, message, "RFC822.SIZE", "INTERNALDATE")
    is_small = details[b"RFC822.SIZE"] <= MAX_MESSAGE_BYTES
    # Exchange only estimates sizes, so the request has a bound of its own.
    most = MAX_MESSAGE_BYTES + 1 if is_small else BEGINNING_BYTES
    data = body_in(client.fetch([message.uid], [f"BODY.PEEK[]<0.{most}>"]).get(message.uid, {}))
    return Fetched(data, len(data) < most, details)


def fetch_headers(client: IMAPClient, message: MessageId, *names: str) -> bytes:
    return body_in(_fetch(client, message, header_request(*names)))


def header_request(*names: str) -> str:
    return f"BODY.PEEK[HEADER.FIELDS ({' '.join(names)})]<0.{MAX_HEADER_BYTES}>"


def body_in(answer: dict[bytes, Any]) -> bytes:
    """Servers differ in how they spell the section that was asked for."""
    return next((each for key, each in answer.items() if key.startswith(b"BODY[") and each), b"")


def _fetch(client: IMAPClient, message: MessageId, *items: str) -> dict[bytes, Any]:
    try:
        is_valid = client.select_folder(message.folder, readonly=True)[b"UIDVALIDITY"] == message.validity
        found = client.fetch([message.uid], items).get(message.uid) if is_valid else None
    except imaplib.IMAP4.error as error:
        if not is_refusal(error):
            raise
        found = None
    if not found:
        raise NotFound(f"There is no message {message}. It may have been moved or deleted. Search again.")
    return dict(found)
