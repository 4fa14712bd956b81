"""Files that users upload to talk about. Each is read as it arrives, so that a bad one is refused at once."""

import io
import mimetypes
import re
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import IO
from uuid import UUID

from copydesk.accounts.actor import Actor, Right
from copydesk.content.items import StoredFile
from copydesk.conversations.conversation import Attachment
from copydesk.errors import InvalidInput, NotFound
from copydesk.media.blobs import Blobs
from copydesk.media.converters import by_suffix
from copydesk.plugins.registry import Registry
from copydesk.providers.chat import MAX_IMAGE_BYTES, Image
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now, storable

MAX_UPLOAD_BYTES = 20_000_000
MAX_UPLOADS_OF_A_USER = 1000
MAX_BYTES_OF_A_USER = 500_000_000
UNSENT_LIFETIME = timedelta(days=7)


class Uploads:
    """An upload exists only for its user."""

    def __init__(self, database: Database, registry: Registry, blobs: Blobs) -> None:
        self._database = database
        self._registry = registry
        self._blobs = blobs

    def add(self, actor: Actor, name: str, stream: IO[bytes]) -> Attachment:
        actor.require(Right.RUN)
        name = " ".join(storable(re.split(r"[/\\]", name)[-1]).split())[-200:] or "file"
        data = stream.read(MAX_UPLOAD_BYTES + 1)
        media_type, text = self._read(name, data)
        with self._database.read() as uow:
            _require_room(uow, actor, len(data))
        digest, size = self._blobs.put(io.BytesIO(data))
        file = StoredFile(digest=digest, name=name, media_type=media_type, size=size)
        upload = Attachment(user_id=actor.id, file=file, expires_at=now() + UNSENT_LIFETIME)
        with self._database.write() as uow:
            uow.uploads.add(upload, text)
        return upload

    def file(self, actor: Actor, upload_id: UUID) -> tuple[Attachment, Path]:
        with self._database.read() as uow:
            [upload] = own_uploads(uow, actor, [upload_id])
        return upload, self._blobs.path(upload.file.digest)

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

    def _read(self, name: str, data: bytes) -> tuple[str, str]:
        """The media type and the text. Only its bytes make a file an image, whatever it is called."""
        image = Image.of(data)
        if len(data) > (limit := MAX_IMAGE_BYTES if image else MAX_UPLOAD_BYTES):
            raise InvalidInput(f"{name} is larger than {limit // 10**6} MB. Shrink or split it.")
        if image:
            return image.url[len("data:") : image.url.index(";")], ""
        converters = self._registry.converters.values()
        converter = by_suffix(converters, name)
        if converter is None:
            kinds = "".join(f"{each.suffixes[0]}, " for each in converters)
            raise InvalidInput(f"{name} cannot be read. Attach {kinds}.png, .jpg, .gif or .webp files.")
        try:
            text = storable(converter.convert(data))
        except InvalidInput as error:
            raise InvalidInput(f"{name} cannot be read. {error.message}") from error
        if not text.strip():
            raise InvalidInput(f"{name} holds no text. If it is a scan, attach its pages as images.")
        return mimetypes.guess_type(f"file{Path(name).suffix}")[0] or "application/octet-stream", text


def own_uploads(uow: UnitOfWork, actor: Actor, ids: Sequence[UUID]) -> list[Attachment]:
    found = uow.uploads.by_ids(ids)
    if any(each not in found or found[each].user_id != actor.id for each in ids):
        raise NotFound("An attached file is no longer there. Remove it, and attach it again.")
    return [found[each] for each in ids]


def _require_room(uow: UnitOfWork, actor: Actor, size: int) -> None:
    held, taken = uow.uploads.totals(actor.id)
    if held >= MAX_UPLOADS_OF_A_USER or taken + size > MAX_BYTES_OF_A_USER:
        raise InvalidInput(
            f"Your conversations may hold {MAX_UPLOADS_OF_A_USER:,} files and"
            f" {MAX_BYTES_OF_A_USER // 10**6} MB. Delete some that you no longer need."
        )
