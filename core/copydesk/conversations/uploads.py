"""Files that users upload to talk about. Each is read as it arrives, so that a bad one is refused at once."""

import contextlib
import functools
import hashlib
import io
import re
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import IO, Protocol
from uuid import UUID

from copydesk.accounts.actor import Actor, Right
from copydesk.cancellation import Cancellation
from copydesk.content.items import StoredFile
from copydesk.conversations.conversation import Attachment, Said
from copydesk.conversations.reading import NO_OCR, Reading, media_type_of, read
from copydesk.conversations.recalling import Recall
from copydesk.definitions.lookup import get_record
from copydesk.errors import InvalidInput, NotFound
from copydesk.media.blobs import Blobs
from copydesk.plugins.registry import Registry
from copydesk.providers.chat import MAX_IMAGE_BYTES, Image, Message
from copydesk.providers.profiles import SETTINGS, SETTINGS_ID
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now, storable

MAX_UPLOAD_BYTES = 25_000_000
MAX_UPLOADS_OF_A_USER = 1000
MAX_BYTES_OF_A_USER = 500_000_000
UNSENT_LIFETIME = timedelta(days=7)
# Nobody asked to keep these two kinds, so they must not fill a user's room for good.
SENT, SENT_LIFETIME = "user_data", timedelta(days=7)
HANDED, HANDED_LIFETIME = "assistants_output", timedelta(days=30)

_RENEWED_AFTER = timedelta(days=1)


class Ocr(Protocol):
    def transcribe(
        self,
        profile_id: UUID,
        actor: Actor,
        name: str,
        cancellation: Cancellation,
        pages: Mapping[int, Image],
    ) -> Mapping[int, str]: ...


class Uploads:
    """An upload exists only for its user."""

    def __init__(self, database: Database, registry: Registry, blobs: Blobs, ocr: Ocr | None = None) -> None:
        self._database = database
        self._registry = registry
        self._blobs = blobs
        self._ocr = ocr

    def add(
        self, actor: Actor, name: str, stream: IO[bytes], cancellation: Cancellation | None = None
    ) -> Attachment:
        """For one conversation, and so refused if it is of no use there."""
        name, data = _plain_name(name), stream.read(MAX_UPLOAD_BYTES + 1)
        reading = self._read(actor, name, data, None if Image.of(data) else cancellation or Cancellation())
        if not (reading.text or Image.of(data)):
            raise InvalidInput(f"{name} cannot be read. {reading.caveat}")
        return self._store(actor, name, data, reading, None, UNSENT_LIFETIME)

    def keep(
        self,
        actor: Actor,
        name: str,
        data: bytes,
        cancellation: Cancellation,
        *,
        purpose: str,
        lifetime: timedelta | None = None,
    ) -> Attachment:
        """For any conversation. One of a kind that cannot be read is kept too."""
        name = _plain_name(name)
        return self._store(actor, name, data, self._read(actor, name, data, cancellation), purpose, lifetime)

    def take_sent(self, actor: Actor, name: str, data: bytes, cancellation: Cancellation) -> Attachment:
        """One that came inside a message. Clients send it again with every turn, but it is read once."""
        known = self._reuse(actor, name, data, SENT, SENT_LIFETIME)
        if known and not (NO_OCR in (known.caveat or "") and self.ocr_profile_id()):
            return known
        return self.keep(actor, name, data, cancellation, purpose=SENT, lifetime=SENT_LIFETIME)

    def take_handed(self, actor: Actor, name: str, data: bytes, *, reads: bool = True) -> Attachment:
        """One that a tool has made. It is the user's whether or not it can be read."""
        name = _plain_name(name)
        if known := self._reuse(actor, name, data, HANDED, HANDED_LIFETIME):
            return known
        self._admit(actor, name, data)
        try:
            unread = Reading(media_type_of(name), caveat="It is large, and is read from the workspace.")
            reading = self._read(actor, name, data, None) if reads else unread
        except InvalidInput as error:
            reading = Reading(media_type_of(name), caveat=error.message)
        return self._store(actor, name, data, reading, HANDED, HANDED_LIFETIME)

    def get(self, actor: Actor, upload_id: UUID) -> Attachment:
        with self._database.read() as uow:
            return own_uploads(uow, actor, [upload_id])[0]

    def text(self, actor: Actor, upload_id: UUID) -> str:
        with self._database.read() as uow:
            return uow.uploads.text(own_uploads(uow, actor, [upload_id])[0].id, MAX_BYTES_OF_A_USER)

    def file(self, actor: Actor, upload_id: UUID) -> tuple[Attachment, Path]:
        upload = self.get(actor, upload_id)
        return upload, self._blobs.path(upload.file.digest)

    def page(
        self, actor: Actor, purpose: str | None, after: UUID | None, take: int, *, newest_first: bool
    ) -> list[Attachment]:
        """Of those that belong to no conversation."""
        with self._database.read() as uow:
            mark = own_uploads(uow, actor, [after])[0] if after else None
            return uow.uploads.page(actor.id, purpose, mark, take, newest_first=newest_first)

    def recalled(self, conversation: Sequence[Said], window: int | None) -> tuple[list[Message], list[str]]:
        """The messages with their attachments spelled out, and warnings about what did not fit."""
        with self._database.read() as uow:
            recall = Recall(uow, self._blobs, window)
            return recall.messages(conversation), recall.warnings

    def ocr_profile_id(self) -> UUID | None:
        with self._database.read() as uow:
            return SETTINGS.definition(get_record(uow, SETTINGS, SETTINGS_ID)).body.ocr_profile_id

    def transcription(self, actor: Actor, picture: bytes) -> str | None:
        with self._database.read() as uow:
            known = next((each for each in _same(uow, actor, picture) if each.has_text), None)
            return uow.uploads.text(known.id, MAX_BYTES_OF_A_USER) if known else None

    def keep_transcription(self, actor: Actor, picture: bytes, text: str) -> None:
        """With the picture's upload, which is made if it came inside a message."""
        with self._database.write() as uow:
            for upload in (known := _same(uow, actor, picture)):
                uow.uploads.set_text(upload.id, storable(text), None)
        if not known:
            with contextlib.suppress(InvalidInput):  # Without room, it is transcribed again next time.
                kind = self._read(actor, "image", picture, None).media_type
                reading = Reading(kind, storable(text))
                self._store(actor, kind.replace("/", "."), picture, reading, SENT, SENT_LIFETIME)

    def delete(self, actor: Actor, upload_id: UUID) -> None:
        with self._database.write() as uow:
            own_uploads(uow, actor, [upload_id])
            uow.uploads.remove(upload_id)
        self.tidy()

    def tidy(self) -> None:
        """Remove uploads that have expired, and the files of all that are gone, however they went."""
        with self._database.write() as uow:
            uow.uploads.remove_expired(now())
            orphans = uow.uploads.take_orphans()
            for digest in orphans.keys() - (uow.content.files_in_use() if orphans else ()):
                self._blobs.discard(digest, orphans[digest])

    def _admit(self, actor: Actor, name: str, data: bytes) -> None:
        actor.require(Right.RUN)
        if not data:
            raise InvalidInput(f"{name} is empty: it holds no text or other data. Send its bytes.")
        if len(data) > MAX_UPLOAD_BYTES:
            raise too_large(name)
        with self._database.read() as uow:
            _require_room(uow, actor, len(data))

    def _read(self, actor: Actor, name: str, data: bytes, cancellation: Cancellation | None) -> Reading:
        """Without a cancellation, nothing is transcribed."""
        self._admit(actor, name, data)
        if len(data) > MAX_IMAGE_BYTES and Image.of(data[:16]):
            raise too_large(name, MAX_IMAGE_BYTES)
        transcribe = None
        if cancellation and self._ocr and (profile_id := self.ocr_profile_id()):
            transcribe = functools.partial(self._ocr.transcribe, profile_id, actor, name, cancellation)
        reading = read(name, data, self._registry.converters.values(), transcribe)
        return reading if cancellation or not Image.of(data[:16]) else Reading(reading.media_type)

    def _store(
        self,
        actor: Actor,
        name: str,
        data: bytes,
        reading: Reading,
        purpose: str | None,
        lifetime: timedelta | None,
    ) -> Attachment:
        digest, size = self._blobs.put(io.BytesIO(data))
        upload = Attachment(
            user_id=actor.id,
            file=StoredFile(digest=digest, name=name, media_type=reading.media_type, size=size),
            expires_at=None if lifetime is None else now() + lifetime,
            purpose=purpose,
            has_text=bool(reading.text),
            caveat=reading.caveat,
        )
        with self._database.write() as uow:
            uow.uploads.add(upload, reading.text)
        return upload

    def _reuse(
        self, actor: Actor, name: str, data: bytes, purpose: str, lifetime: timedelta
    ) -> Attachment | None:
        wanted = _plain_name(name), purpose
        with self._database.read() as uow:
            same = _same(uow, actor, data)
        known = next((each for each in same if (each.file.name, each.purpose) == wanted), None)
        if known and known.expires_at and known.expires_at < now() + lifetime - _RENEWED_AFTER:
            with self._database.write() as uow:
                uow.uploads.set_expiry(known.id, now() + lifetime)
        return known


def own_uploads(uow: UnitOfWork, actor: Actor, ids: Sequence[UUID]) -> list[Attachment]:
    found = uow.uploads.by_ids(ids)
    for each in ids:
        if each not in found or found[each].user_id != actor.id:
            raise NotFound(
                f"You have no file file-{each.hex}. If it was deleted or has expired, upload it again.",
                code="file_not_found",
            )
    return [found[each] for each in ids]


def too_large(name: str, limit: int = MAX_UPLOAD_BYTES) -> InvalidInput:
    return InvalidInput(f"{name} is larger than {limit // 10**6} MB. Shrink or split it.")


def _plain_name(name: str) -> str:
    return " ".join(storable(re.split(r"[/\\]", name)[-1]).split())[-200:] or "file"


def _same(uow: UnitOfWork, actor: Actor, data: bytes) -> list[Attachment]:
    return uow.uploads.with_digest(actor.id, hashlib.sha256(data).hexdigest())


def _require_room(uow: UnitOfWork, actor: Actor, size: int) -> None:
    held, taken = uow.uploads.totals(actor.id)
    if held >= MAX_UPLOADS_OF_A_USER or taken + size > MAX_BYTES_OF_A_USER:
        raise InvalidInput(
            f"You may keep {MAX_UPLOADS_OF_A_USER:,} files and {MAX_BYTES_OF_A_USER // 10**6} MB."
            " Delete some files or conversations that you no longer need."
        )
