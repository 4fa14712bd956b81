from copydesk.accounts.users import Group, NewUser, User
from copydesk.values import Listing
from copydesk_web.api.routing import Paging, Routes
from copydesk_web.context import actor, site

routes = Routes("accounts", __name__, description="Users and groups. Admins only.", scopes=("admin",))


@routes.on("GET", "/users")
@routes.query(Paging)
@routes.lists(User)
def users(paging: Paging) -> Listing[User]:
    """List users."""
    return site().accounts.users(actor(), paging.skip, paging.take)


@routes.on("POST", "/users")
@routes.body(NewUser)
@routes.gives(User, 201)
def create_user(new: NewUser) -> User:
    """Create a user."""
    return site().accounts.create_user(actor(), new)


@routes.on("GET", "/groups")
@routes.query(Paging)
@routes.lists(Group)
def groups(paging: Paging) -> Listing[Group]:
    """List groups."""
    return site().accounts.groups(actor(), paging.skip, paging.take)


@routes.on("POST", "/groups")
@routes.body(Group)
@routes.gives(Group, 201)
def create_group(group: Group) -> Group:
    """Create a group."""
    return site().accounts.create_group(actor(), group)
