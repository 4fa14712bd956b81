"""Turning released versions into what a reader gets."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from copydesk.content.items import MEDIA, StoredFile
from copydesk.content.languages import in_language, languages_of
from copydesk.content.schema import schema_of
from copydesk.content.types import POINTING_KINDS
from copydesk.delivery.rules import DeliveryRules
from copydesk.delivery.store import Release, Window
from copydesk.storage import UnitOfWork
from copydesk.values import Fields


@dataclass(frozen=True, kw_only=True)
class Reader:
    language: str | None = None
    file_url: Callable[[str], str]
    """Where this reader gets the file of the item at a path."""


@dataclass(frozen=True, kw_only=True)
class DeliveredFile:
    url: str
    media_type: str
    size: int


@dataclass(frozen=True, kw_only=True)
class DeliveredPage:
    id: UUID
    path: str
    type: str
    version: int
    published_at: datetime
    languages: Annotated[list[str], "Those in which it has variants."]
    fields: Annotated[dict[str, Any], "A reference or media field holds a summary of its target, or null."]
    file: DeliveredFile | None


class Presenter:
    def __init__(self, uow: UnitOfWork, rules: DeliveryRules, window: Window, reader: Reader) -> None:
        self._uow = uow
        self._window = window
        self._reader = reader
        self._rules = rules

    def pages(self, releases: Sequence[Release]) -> list[DeliveredPage]:
        pointing = {alias: self._pointing_fields(alias) for alias in {each.type for each in releases}}
        pages = list(map(self._page, releases))
        pointers = [
            (page.fields, name) for page in pages for name in pointing[page.type] & page.fields.keys()
        ]
        paths = {path for fields, name in pointers for path in _paths_in(fields[name])}
        found = self._uow.delivery.at_paths(self._window, paths)
        targets = {path: _summary(self._page(release)) for path, release in found.items()}
        for fields, name in pointers:
            shown = [targets[path] for path in _paths_in(fields[name]) if path in targets]
            fields[name] = shown if isinstance(fields[name], list) else next(iter(shown), None)
        return pages

    def _pointing_fields(self, alias: str) -> set[str]:
        return {each.name for each in schema_of(self._uow, alias).type.fields if each.type in POINTING_KINDS}

    def _page(self, release: Release) -> DeliveredPage:
        fields = self._rules.shown(release.fields)
        return DeliveredPage(
            id=release.id,
            path=release.path,
            type=release.type,
            version=release.version,
            published_at=release.published_at,
            languages=languages_of(fields),
            fields=in_language(fields, self._reader.language),
            file=self._file(release.path, release.file) if release.file else None,
        )

    def _file(self, path: str, file: StoredFile) -> DeliveredFile:
        return DeliveredFile(url=self._reader.file_url(path), media_type=file.media_type, size=file.size)


def _paths_in(value: Any) -> Iterator[str]:
    """A page that is older than its type may hold anything."""
    return (each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str))


def _summary(target: DeliveredPage) -> Fields:
    def text(name: str) -> str | None:
        return value if isinstance(value := target.fields.get(name), str) else None

    summary = {"id": str(target.id), "path": target.path, "type": target.type, "title": text("title")}
    if target.file or target.type.casefold() == MEDIA:
        # The file of a source's media record stays at the source.
        return summary | {"alt": text("alt") or "", "url": target.file.url if target.file else text("url")}
    return summary
