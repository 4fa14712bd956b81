"""Uploading a file as a media item, and reading it back."""

import mimetypes
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Annotated
from uuid import UUID

from marshmallow.validate import Length

from copydesk.accounts.actor import Actor, Right, SpaceName
from copydesk.content.items import MEDIA, Item, StoredFile
from copydesk.content.paths import page_path
from copydesk.content.service import Content
from copydesk.errors import InvalidInput, NotFound
from copydesk.media.blobs import Blobs


@dataclass(frozen=True, kw_only=True)
class Upload:
    name: Annotated[str, Length(1, 255), "The file's name. Its suffix says what kind it is."]
    under: Annotated[str, "Where the item goes."] = "/media"
    alt: Annotated[str, Length(max=5000), "What an image shows."] = ""
    space: SpaceName = "site"


class Media:
    def __init__(self, content: Content, blobs: Blobs) -> None:
        self._content = content
        self._blobs = blobs

    def upload(self, actor: Actor, upload: Upload, stream: IO[bytes]) -> Item:
        actor.require(Right.EDIT)
        name = re.split(r"[/\\]", upload.name)[-1].lstrip(".")  # Some browsers send the whole path.
        if not name:
            raise InvalidInput(f"{upload.name!r} is not a file's name. Give one such as map.png.")
        path = page_path(f"{upload.under}/{name}")
        actor.require_path(actor.reach(upload.space).space, path)
        digest, size = self._blobs.put(stream)
        media_type = (
            mimetypes.guess_type(f"file{PurePosixPath(name).suffix}")[0] or "application/octet-stream"
        )
        fields = {"title": PurePosixPath(name).stem, "alt": upload.alt}
        file = StoredFile(digest=digest, name=name, media_type=media_type, size=size)
        return self._content.create(actor, path, fields, upload.space, MEDIA, file)

    def file(self, actor: Actor, item_id: UUID) -> tuple[StoredFile, Path]:
        item = self._content.get(actor, item_id)
        if item.file is None:
            raise NotFound(f"No file was uploaded for {item.path}.")
        return item.file, self._blobs.path(item.file.digest)
