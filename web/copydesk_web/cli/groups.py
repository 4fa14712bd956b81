"""Managing groups."""

from typing import TYPE_CHECKING, Any

import click

from copydesk_web.cli.base import MAX_LISTED, Group, filter_option, json_option, open_site
from copydesk_web.cli.output import print_json, show, show_table

if TYPE_CHECKING:
    from copydesk.accounts import users

RIGHT = click.Choice(["run", "apply", "publish"])

name_option = click.option("--name", help="What people call it.")
root_option = click.option(
    "--root",
    "roots",
    metavar="PATH",
    multiple=True,
    help="A subtree that members reach. Repeat it for several.",
)
deny_option = click.option("--deny", type=RIGHT, multiple=True, help="A right that members lose.")


@click.group(cls=Group)
def groups() -> None:
    """Add, change and remove groups of users."""


@groups.command("list")
@filter_option
@json_option
def list_groups(text: str, as_json: bool) -> None:
    """List groups."""
    from copydesk_web.documents import listed

    site, admin = open_site()
    listing = site.accounts.groups.listing(admin, text, take=MAX_LISTED)
    if as_json:
        print_json(listed(listing))
    else:
        rows = [(str(group.id), group.alias, group.name, _limits(group)) for group in listing.items]
        show_table(rows, "No group matches." if text else "There are no groups yet.")


@groups.command()
@click.argument("alias")
@name_option
@root_option
@deny_option
@click.option("--id", "group_id", help="The id that agents from Umbraco know it by.")
@json_option
def add(
    alias: str,
    name: str | None,
    roots: tuple[str, ...],
    deny: tuple[str, ...],
    group_id: str | None,
    as_json: bool,
) -> None:
    """Add a group."""
    from copydesk import schemas
    from copydesk.accounts import users

    site, admin = open_site()
    document = {
        "id": group_id,
        "alias": alias,
        "name": name or alias,
        "contentRoots": roots,
        "deniedRights": deny,
    }
    group = schemas.load(users.Group, document, "The group")
    _report("Added", site.accounts.groups.create(admin, group), as_json)


@groups.command()
@click.argument("group")
@click.option("--alias", help="A new alias.")
@name_option
@root_option
@click.option("--no-roots", is_flag=True, help="Take all its roots away.")
@deny_option
@click.option("--allow", type=RIGHT, multiple=True, help="A right that it no longer denies.")
@json_option
def change(
    group: str,
    alias: str | None,
    name: str | None,
    roots: tuple[str, ...],
    no_roots: bool,
    deny: tuple[str, ...],
    allow: tuple[str, ...],
    as_json: bool,
) -> None:
    """Change GROUP. Roots that are given replace the old ones; what is not named stays."""
    if roots and no_roots:
        raise click.UsageError("Give either --root or --no-roots.")
    site, admin = open_site()
    old = site.accounts.groups.get(admin, group)
    changes: dict[str, Any] = {"alias": alias, "name": name}
    if roots or no_roots:
        changes["contentRoots"] = roots
    if deny or allow:
        changes["deniedRights"] = sorted(set(old.denied_rights).difference(allow).union(deny))
    if all(value is None for value in changes.values()):
        raise click.UsageError("Say what to change, as in --root /news.")
    _report("Changed", site.accounts.groups.change(admin, old.id, changes), as_json)


@groups.command()
@click.argument("group")
def remove(group: str) -> None:
    """Delete GROUP, unless it restricts its members or an agent names it."""
    site, admin = open_site()
    site.accounts.groups.delete(admin, group)
    show(f"Removed the group {group}.")


def _report(deed: str, group: "users.Group", as_json: bool) -> None:
    from copydesk import schemas

    if as_json:
        print_json(schemas.dump(group))
    else:
        show(f"{deed} the group {group.alias}: {_limits(group)}.")


def _limits(group: "users.Group") -> str:
    roots = [f"only {', '.join(group.content_roots)}"] if group.content_roots else []
    return "; ".join([*roots, *(f"may not {right}" for right in group.denied_rights)]) or "no limits"
