"""A file as an entry."""

import hashlib
from dataclasses import dataclass

from copydesk import Entry, FileFormat

from .drafts import draft_keys, is_among_drafts, is_draft
from .layout import Area
from .names import key_of, path_of

PAGE, DATA = "page", "data"


@dataclass(frozen=True)
class Spot:
    """A name at which the site has content, or could have."""

    name: str
    file_format: FileFormat
    area: Area

    @property
    def path(self) -> str:
        return path_of(self.name, self.file_format)

    def stamp(self, data: bytes) -> str:
        """It covers the rules that give the file its status, as those can change while the file does not."""
        rules = f"{is_among_drafts(self.area)} {draft_keys(self.area)}\n"
        return hashlib.sha256(rules.encode() + data).hexdigest()[:32]

    def entry(self, data: bytes) -> Entry:
        fields, is_page = self.file_format.read(data), self.file_format.holds_pages
        return Entry(
            key=key_of(self.name),
            path=self.path,
            fields=fields,
            type=PAGE if is_page else DATA,
            status="draft" if is_page and is_draft(fields, self.area) else "published",
            stamp=self.stamp(data),
        )
