"""What a plugin implements so that content can go on living somewhere else."""

import abc
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Generic, TypeVar
from uuid import UUID

from copydesk.cancellation import Cancellation
from copydesk.content.formats import FileFormat
from copydesk.content.items import PAGE, Status
from copydesk.errors import InvalidInput
from copydesk.media.converters import Converter

Settings = TypeVar("Settings")


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One page as its source has it."""

    key: str
    """What the source knows it by, such as a post's id. Empty for one that is yet to be created there."""
    path: str
    """Below the source's root, as in `/about/team`. Copydesk makes it unique if it is taken."""
    fields: dict[str, Any]
    empty_fields: Sequence[str] = ()
    """Those that it has a place but no value for, as in a blank cell. A page that it meets loses them."""
    type: str = PAGE
    """The default never replaces a type that the page has been given."""
    status: Status | None = None
    """None if the source has no such notion. Copydesk then publishes nothing by itself."""
    publish_at: datetime | None = None
    """When it was or will be published, with a time zone."""
    protected: bool = False
    """Whether readers need a password. Never put the password itself in a field."""
    stamp: str = ""
    """Anything that differs whenever the entry does, such as a digest. The next pull is given it."""


@dataclass(frozen=True)
class Unread:
    """An entry that exists, but that a pull does not bring. Its page stays as it is."""

    key: str
    reason: str | None = None
    """Why it cannot be read, with the cure. None if it was passed over because its stamp is the same."""


@dataclass(frozen=True, kw_only=True)
class Push:
    """What a group of writes was for: one change set, its undo, or an editor's own edit."""

    title: str
    user_name: str
    change_set_id: UUID | None
    is_undo: bool
    keys: Sequence[str]
    """Every entry that it concerns, under old and new keys, even if an earlier attempt wrote it."""


class Source(abc.ABC):
    """Reads and writes entries. Copydesk does the merging, and uses one source on one thread at a time.

    Raise `InvalidInput` or `Conflict` about one entry, and a push goes on to the next. Any other
    `CopydeskError` ends the pull or push, as one raised from `pull` or `finish` does.
    """

    origin: str
    """Names the place, as in `wordpress:example.com`. Sources with one origin share their keys."""
    is_complete: bool = True
    """Whether a pull lists everything, so that what it leaves out has been deleted."""
    matches_paths: bool = False
    """Whether a new entry is the page that already has its path, as a file is. A post is not."""
    defers_writes: bool = False
    """Whether writes count as made only once `finish` has returned."""

    def content_types(self) -> Iterable[Mapping[str, Any]]:
        """Types for its entries, as the API takes them. After a pull, those that are missing are created."""
        return ()

    @abc.abstractmethod
    def pull(self, stamps: Mapping[str, str]) -> Iterable[Entry | Unread]:
        """Every entry, one at a time. `stamps` has a key for each that is known already."""

    def read(self, key: str) -> Entry | None:
        """The entry as it is this moment, or None if it is gone. It is called just before each write."""
        raise _read_only()

    def write(self, wanted: Entry, current: Entry | None) -> Entry:
        """Change `current`, or create an entry, and return what the source then holds.

        Leave out the fields that it has no place for. A push that breaks off is repeated, so do not create
        what the last attempt did.
        """
        raise _read_only()

    def remove(self, current: Entry) -> None:
        """Delete an entry, into the source's own bin if it has one."""
        raise _read_only()

    def overwritten(self, current: Entry, written: Entry) -> Entry | None:
        """What someone else saved between the read and the write, if the source can tell. It is merged in."""
        return None

    def finish(self, push: Push) -> None:  # noqa: B027
        """Called after the writes of each push, to commit them."""

    def close(self) -> None:  # noqa: B027
        """Let go of connections."""


def _read_only() -> InvalidInput:
    return InvalidInput("This source can only be read. Make the change there.")


@dataclass(frozen=True, kw_only=True)
class SourceSetup(Generic[Settings]):
    """Everything that a source is told."""

    settings: Settings
    """With secrets resolved."""
    root: str
    """Where its entries go. A field that refers to another entry holds this and then that one's path."""
    home: Path
    """The site's folder, which a relative path in the settings starts from."""
    formats: Sequence[FileFormat]
    converters: Sequence[Converter]
    warn: Callable[[str], None]
    """Adds a sentence to the report."""
    cancellation: Cancellation


@dataclass(frozen=True, kw_only=True)
class SourceType(Generic[Settings]):
    """A kind of source. `settings` is a dataclass; mark its keys with `Annotated[str, Secret]`.

    Stored keys are dropped when the setting `url` changes.
    """

    id: str
    name: str
    settings: type[Settings]
    connect: Callable[[SourceSetup[Settings]], Source]
    suffixes: tuple[str, ...] = ()
    """`copydesk content import` and `export` hand it such files, as its setting `file`."""
    is_knowledge: bool = False
    """Whether its entries are background for agents to search, instead of pages of the site."""
