"""What every kind of definition has in common."""

import dataclasses
import functools
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeVar
from uuid import UUID

from marshmallow.validate import Length, Regexp

from copydesk import schemas
from copydesk.definitions.references import each, references_in
from copydesk.definitions.store import Record
from copydesk.stored import load_stored

if TYPE_CHECKING:
    from copydesk.plugins.registry import Registry

Body = TypeVar("Body")
Document = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Identity:
    """The part of a request that all kinds share."""

    alias: Annotated[str, Regexp(r"[A-Za-z0-9_-]{1,100}\Z", error="Use up to 100 letters, digits, _ and -")]
    name: Annotated[str, Length(1, 255), Regexp(r"\s*\S", error="Must not be blank.")]
    id: Annotated[UUID | None, "Made by the server unless given."] = None
    version: Annotated[int | None, "An update is refused unless this is the current version."] = None


@dataclass(frozen=True, kw_only=True)
class Ownership:
    personal: Annotated[bool, "Makes a new one its creator's own."] = False


@dataclass(frozen=True, kw_only=True)
class Definition(Generic[Body]):
    id: UUID
    alias: str
    name: str
    version: int
    created_at: datetime
    modified_at: datetime
    body: Body
    owner_id: UUID | None = None
    """Set if it is one user's own."""

    def document(self) -> Document:
        return _document(self, schemas.dump(self.body))


def _document(head: Definition[Any] | Record, body: Document) -> Document:
    return {
        "id": str(head.id),
        "alias": head.alias,
        "name": head.name,
        **body,
        "dateCreated": head.created_at.isoformat(),
        "dateModified": head.modified_at.isoformat(),
        "version": head.version,
        **({"personal": True, "ownerId": str(head.owner_id)} if head.owner_id else {}),
    }


@dataclass(frozen=True, kw_only=True)
class Shift(Generic[Body]):
    """A change that a deploy would make to one definition."""

    old: Body | None
    """None if it is to be created."""
    new: Body
    registry: "Registry"
    alias: Callable[[UUID], str]
    """What to call a definition or a group in a message."""


@dataclass(frozen=True, kw_only=True)
class Kind(Generic[Body]):
    """Declares a kind. Storage, history, routes and "used by" follow from its `body` dataclass."""

    name: str
    body: type[Body]
    refine: Callable[[Body, "Registry"], Body] = lambda body, registry: body
    """Checks and completes what only a plugin can judge."""
    secrets: Callable[[Body, "Registry"], Collection[str]] = lambda body, registry: ()
    """The keys of the body's `settings` that are secret."""
    secrets_bound_to: str | None = None
    """A key of `settings`. Changing it drops the stored secrets."""
    on_create: tuple[tuple[str, Any], ...] = ()
    """Values that a new definition has, whatever the request says."""
    reserved_aliases: tuple[str, ...] = ()
    max_alias_length: int = 100
    only_id: UUID | None = None
    """Set if every site has exactly one, with this id. Until it is first saved, it has its defaults."""
    admins_only: bool = False
    """Whether reading needs an admin too."""
    members_filter: str | None = None
    """A filter that is true of those that members may read. Without it they read none."""
    can_be_personal: bool = False
    own_keys: tuple[str, ...] = ()
    """The fields that Umbraco.AI does not have."""
    unlisted: tuple[str, ...] = ()
    """The fields that a list leaves out."""
    deploys: bool = True
    """If not, each site keeps its own."""
    lacks: Callable[[Body, "Registry"], Iterable[str]] = lambda body, registry: ()
    """What it names that no plugin here offers, as in "the tool 'count_words'"."""
    named_aliases: Callable[[Body, "Registry"], Iterable[tuple[str, str]]] = lambda body, registry: ()
    """The kind and alias of each definition that it names by alias, which need not exist."""
    widenings: Callable[[Shift[Body]], Iterable[str]] = lambda shift: ()
    """A sentence for each way in which a change lets agents do more, or sends their data elsewhere."""
    loss: str | None = None
    """The same for deleting one, if that widens anything."""
    denied_groups: Callable[[Body], Iterable[UUID]] = lambda body: ()
    """The groups that it holds back. If one is missing from a site, a limit would be lost."""

    def definition(self, record: Record) -> Definition[Body]:
        return Definition(
            id=record.id,
            alias=record.alias,
            name=record.name,
            version=record.version,
            created_at=record.created_at,
            modified_at=record.modified_at,
            owner_id=record.owner_id,
            body=load_stored(self.body, record.body, f"The stored {self.name} {record.alias!r}"),
        )

    def completed(self, record: Record) -> Record:
        """With the fields that have been added since it was saved, at their defaults."""
        return dataclasses.replace(record, body=schemas.dump(self.definition(record).body))

    def list_item(self, record: Record) -> Document:
        return {
            key: value for key, value in _document(record, record.body).items() if key not in self.unlisted
        }

    @functools.cached_property
    def listed_keys(self) -> set[str]:
        return set(map(schemas.camel, schemas.markers(self.body))) - set(self.unlisted)

    @property
    def filters(self) -> dict[str, str]:
        """The fields that a list can be filtered by, under their names in a query."""
        return {
            note.name: name
            for name, notes in schemas.markers(self.body).items()
            for note in notes
            if isinstance(note, schemas.Filter)
        }

    def keys(self, body: Body) -> set[tuple[str, str]]:
        """What the store indexes: each filter's name with each of its values, and all that it refers to."""
        filtered = {
            (key, str(value).casefold())
            for key, name in self.filters.items()
            for value in each(getattr(body, name))
        }
        return filtered | {("uses", str(reference.id)) for reference in references_in(body)}
