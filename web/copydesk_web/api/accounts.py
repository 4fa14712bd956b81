from dataclasses import dataclass
from typing import Annotated

from flask.typing import ResponseReturnValue

from copydesk import schemas
from copydesk.accounts.actor import Right
from copydesk.accounts.identity import Identity, NewIdentity, identity_at
from copydesk.accounts.users import Group, NewUser, User
from copydesk.values import Listing
from copydesk_web.addresses import public_url_for
from copydesk_web.api.routing import Paging, Routes, json_body
from copydesk_web.context import actor, site
from copydesk_web.documents import Json, ResetLink

routes = Routes("accounts", __name__, description="Users and groups. Admins only.", scopes=("admin",))


@dataclass(frozen=True, kw_only=True)
class _NameSearch(Paging):
    filter: Annotated[str, "Part of a name, in any case."] = ""


@routes.on("GET", "/users")
@routes.query(_NameSearch)
@routes.lists(User)
def users(search: _NameSearch) -> Listing[User]:
    """List users."""
    return site().accounts.users.listing(actor(), search.filter, search.skip, search.take)


@routes.on("POST", "/users")
@routes.body(NewUser)
@routes.gives(User, 201)
def create_user(new: NewUser) -> User:
    """Create a user."""
    return site().accounts.users.create(actor(), new)


@routes.on("GET", "/users/<key>")
@routes.gives(User)
def user(key: str) -> User:
    """Read a user by their id or username."""
    return site().accounts.users.get(actor(), key)


@routes.on("PUT", "/users/<key>")
@routes.documents(200, schemas.schema_for(User), schemas.schema_for(NewUser))
def change_user(key: str) -> Json:
    """Change a user. What is omitted stays as it is. A `password` ends their sessions."""
    return schemas.dump(site().accounts.users.change(actor(), key, json_body()))


@routes.on("DELETE", "/users/<key>")
@routes.documents(204)
def delete_user(key: str) -> ResponseReturnValue:
    """Delete a user, unless they have private content."""
    site().accounts.users.delete(actor(), key)
    return "", 204


@routes.on("POST", "/users/<key>/reset-link")
@routes.gives(ResetLink, 201)
def create_reset_link(key: str) -> ResetLink:
    """Make a link with which a user chooses a new password."""
    link = site().accounts.sign_in.create_reset_link(actor(), key)
    url = public_url_for("account.reset", secret=link.secret)
    return ResetLink(url=url, expires_at=link.expires_at)


@routes.on("GET", "/users/<key>/identity")
@routes.gives(Identity)
def identity(key: str) -> Identity:
    """Read who a user is at the identity provider."""
    return site().accounts.identities.get(actor(), key)


@routes.on("PUT", "/users/<key>/identity")
@routes.body(NewIdentity)
@routes.gives(Identity)
def link_identity(new: NewIdentity, key: str) -> Identity:
    """Link a user to a subject of the identity provider. It removes their password."""
    actor().require(Right.ADMINISTER)
    return site().accounts.identities.link(actor(), key, identity_at(site().config, new.subject))


@routes.on("DELETE", "/users/<key>/identity")
@routes.documents(204)
def unlink_identity(key: str) -> ResponseReturnValue:
    """Unlink a user from the identity provider, and end their sessions."""
    site().accounts.identities.unlink(actor(), key)
    return "", 204


@routes.on("GET", "/groups")
@routes.query(_NameSearch)
@routes.lists(Group)
def groups(search: _NameSearch) -> Listing[Group]:
    """List groups."""
    return site().accounts.groups.listing(actor(), search.filter, search.skip, search.take)


@routes.on("POST", "/groups")
@routes.body(Group)
@routes.gives(Group, 201)
def create_group(group: Group) -> Group:
    """Create a group."""
    return site().accounts.groups.create(actor(), group)


@routes.on("GET", "/groups/<key>")
@routes.gives(Group)
def group(key: str) -> Group:
    """Read a group by its id or alias."""
    return site().accounts.groups.get(actor(), key)


@routes.on("PUT", "/groups/<key>")
@routes.documents(200, schemas.schema_for(Group), schemas.schema_for(Group))
def change_group(key: str) -> Json:
    """Change a group. What is omitted stays as it is."""
    return schemas.dump(site().accounts.groups.change(actor(), key, json_body()))


@routes.on("DELETE", "/groups/<key>")
@routes.documents(204)
def delete_group(key: str) -> ResponseReturnValue:
    """Delete a group, unless it restricts its members or an agent names it."""
    site().accounts.groups.delete(actor(), key)
    return "", 204
