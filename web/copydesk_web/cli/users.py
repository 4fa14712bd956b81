"""Managing users."""

import sys
from typing import TYPE_CHECKING, Any

import click

from copydesk_web.cli.base import (
    MAX_LISTED,
    Group,
    filter_option,
    json_option,
    open_site,
    origin,
    port_option,
)
from copydesk_web.cli.output import print_json, show, show_table, tell

if TYPE_CHECKING:
    from copydesk.accounts.users import User

ROLE = click.Choice(["admin", "editor", "viewer", "member"], case_sensitive=False)

group_option = click.option(
    "--group", "groups", metavar="GROUP", multiple=True, help="Repeat it for several."
)
author_name_option = click.option("--author-name", help="The name that readers see.")
password_option = click.option(
    "--ask-password",
    is_flag=True,
    help="Ask for a password, or read it from standard input if that is piped.",
)


@click.group(cls=Group)
def users() -> None:
    """Add, change and remove users."""


@users.command("list")
@filter_option
@json_option
def list_users(text: str, as_json: bool) -> None:
    """List users."""
    from copydesk_web.documents import listed

    site, admin = open_site()
    listing = site.accounts.users.listing(admin, text, take=MAX_LISTED)
    if as_json:
        print_json(listed(listing))
    else:
        show_table([_row(user) for user in listing.items], "No user matches.")


@users.command()
@click.argument("username")
@click.option("--role", type=ROLE, default="editor", show_default=True)
@group_option
@author_name_option
@password_option
@json_option
def add(
    username: str,
    role: str,
    groups: tuple[str, ...],
    author_name: str | None,
    ask_password: bool,
    as_json: bool,
) -> None:
    """Add a user."""
    from copydesk import schemas
    from copydesk.accounts.users import NewUser

    site, admin = open_site()
    document = {"username": username, "role": role, "groups": list(groups), "authorName": author_name}
    password = _read_password() if ask_password else None
    new = schemas.load(NewUser, document | {"password": password}, "The user")
    _report("Added", site.accounts.users.create(admin, new), as_json)
    if not ask_password:
        tell(f"To let them choose a password: copydesk users reset-link {username}")


@users.command()
@click.argument("user")
@click.option("--username", help="A new name.")
@click.option("--role", type=ROLE)
@click.option("--join", metavar="GROUP", multiple=True, help="Add them to a group.")
@click.option("--leave", metavar="GROUP", multiple=True, help="Take them out of a group.")
@author_name_option
@click.option("--on/--off", "is_active", default=None, help="Switch the account on or off.")
@click.option("--budget-tokens", type=int, help="Their own budget, in tokens.")
@click.option("--budget-cost", type=float, help="Their own budget, in the site's currency.")
@click.option("--budget-period", type=click.Choice(["day", "month"]), help="When it starts afresh.")
@click.option("--no-budget", is_flag=True, help="Go back to the policy's budget.")
@password_option
@json_option
def change(user: str, join: tuple[str, ...], leave: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Change USER. What is not named stays as it is."""
    from copydesk import schemas
    from copydesk.accounts.actor import Actor

    site, admin = open_site()
    old = site.accounts.users.get(admin, user)
    plain = ("username", "role", "author_name", "is_active")
    changes = {schemas.camel(name): options[name] for name in plain if options[name] is not None}
    changes |= _budget_change(old, options)
    if join or leave:
        left = {site.accounts.groups.get(admin, key).id for key in leave}
        changes["groups"] = [*(str(group.id) for group in old.groups if group.id not in left), *join]
    if options["ask_password"]:
        changes["password"] = _read_password()
    if not changes:
        raise click.UsageError("Say what to change, as in --role viewer.")
    changed = site.accounts.users.change(admin, old.id, changes)
    _report("Changed", changed, as_json)
    if Actor(changed).reach().covers("/") and not Actor(old).reach().covers("/"):
        tell(f"Warning: {changed.username} now reaches the whole site.")


@users.command()
@click.argument("user")
def remove(user: str) -> None:
    """Delete USER, with their tokens and personal definitions."""
    site, admin = open_site()
    site.accounts.users.delete(admin, user)
    show(f"Removed the user {user}.")


@users.command("reset-link")
@click.argument("user")
@port_option
@json_option
def reset_link(user: str, port: int | None, as_json: bool) -> None:
    """Print a link with which USER chooses a password, once, within a day."""
    from copydesk import schemas
    from copydesk_web.documents import ResetLink

    site, admin = open_site()
    link = site.accounts.sign_in.create_reset_link(admin, user)
    url = f"{origin(site, port)}/reset/{link.secret}"
    if as_json:
        print_json(schemas.dump(ResetLink(url=url, expires_at=link.expires_at)))
    else:
        show(url)


@users.command()
@click.argument("user")
@click.argument("subject")
def link(user: str, subject: str) -> None:
    """Let SUBJECT of the identity provider sign in as USER, whose password is removed."""
    from copydesk.accounts.identity import identity_at

    site, admin = open_site()
    identity = site.accounts.identities.link(admin, user, identity_at(site.config, subject))
    show(f"Linked the user {user} to {identity.subject} at {identity.issuer}.")


@users.command()
@click.argument("user")
def unlink(user: str) -> None:
    """Part USER from the identity provider, and end their sessions."""
    site, admin = open_site()
    site.accounts.identities.unlink(admin, user)
    show(f"Unlinked the user {user}.")
    tell(f"To let them choose a password: copydesk users reset-link {user}")


def _budget_change(user: "User", options: dict[str, Any]) -> dict[str, Any]:
    wanted = {name: options[f"budget_{name}"] for name in ("tokens", "cost", "period")}
    given = {name: value for name, value in wanted.items() if value is not None}
    if options["no_budget"]:
        if given:
            raise click.UsageError("Give either a budget or --no-budget.")
        return {"budget": None}
    if not given:
        return {}
    if user.budget is None and list(given) == ["period"]:  # That would be a budget without a limit.
        raise click.UsageError("Give --budget-tokens or --budget-cost too.")
    return {"budget": (vars(user.budget) if user.budget else {}) | given}


def _read_password() -> str:
    """Never from an argument, which the shell's history and other users' `ps` would show."""
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.buffer.readline().decode("utf-8-sig", "surrogateescape").rstrip("\r\n")


def _report(deed: str, user: "User", as_json: bool) -> None:
    from copydesk import schemas

    if as_json:
        print_json(schemas.dump(user))
    else:
        show(f"{deed} the {user.role} {user.username}{'' if user.is_active else ', who is switched off'}.")


def _row(user: "User") -> tuple[str, ...]:
    groups = ",".join(group.alias for group in user.groups) or "-"
    return user.username, user.role, "on" if user.is_active else "off", groups, user.author_name or ""
