"""Who a user is at an identity provider. It is kept among their records, and so goes with them."""

import dataclasses
from dataclasses import dataclass
from typing import Annotated
from uuid import UUID, uuid4

from marshmallow.validate import Regexp

from copydesk import schemas
from copydesk.accounts.credentials import digest
from copydesk.config import Config
from copydesk.errors import InvalidInput
from copydesk.records.store import RESERVED, Collection
from copydesk.storage import UnitOfWork

_COLLECTION = f"{RESERVED}identities"

Subject = Annotated[
    str,
    Regexp(r"[^\x00-\x1f\x7f]{1,255}\Z", error="Use 1 to 255 characters on one line"),
    "The `sub` of their ID token.",
]


@dataclass(frozen=True, kw_only=True)
class NewIdentity:
    subject: Subject


@dataclass(frozen=True, kw_only=True)
class Identity(NewIdentity):
    issuer: str

    @property
    def key(self) -> str:
        return digest(f"{self.issuer} {self.subject}")


@dataclass(frozen=True, kw_only=True)
class Person:
    """What the provider has vouched for. Only `identity` says which user they are."""

    identity: Identity
    username: str
    full_name: str | None
    groups: frozenset[str]


def identity_at(config: Config, subject: str) -> Identity:
    """At the site's own provider."""
    if not config.oidc_issuer:
        raise InvalidInput("This site has no identity provider. Set oidc_issuer first.")
    return schemas.load(Identity, {"issuer": config.oidc_issuer, "subject": subject}, "The identity")


def take_turn(uow: UnitOfWork) -> None:
    """Wait for whoever else is linking, so that no identity gets two users. It comes before a user's lock."""
    uow.memos.set("identities:turn", uuid4().hex)


def holder_of(uow: UnitOfWork, identity: Identity) -> UUID | None:
    return next((owner for owner, _ in uow.records.of_everyone(_COLLECTION, identity.key)), None)


def identity_of(uow: UnitOfWork, user_id: UUID) -> Identity | None:
    stored = uow.records.listing(Collection(user_id, _COLLECTION), 0, 1)
    return next((Identity(**each) for each in stored.values()), None)


def set_identity(uow: UnitOfWork, user_id: UUID, identity: Identity | None) -> None:
    collection = Collection(user_id, _COLLECTION)
    uow.records.remove(collection, None)
    if identity:
        uow.records.put(collection, identity.key, dataclasses.asdict(identity))
