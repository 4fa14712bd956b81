"""Managing API tokens."""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING

import click

from copydesk_web.cli.base import Group, json_option, open_site, pick_id
from copydesk_web.cli.output import print_json, show, show_table

if TYPE_CHECKING:
    from copydesk.accounts.token import Token

SCOPE = click.Choice(["chat", "content", "review", "deploy", "metrics", "admin"])


@click.group(cls=Group)
def token() -> None:
    """Create, list and revoke tokens for the API."""


@token.command()
@click.argument("user")
@click.option("--name", default="", help="What it is for.")
@click.option("--scope", "scopes", type=SCOPE, multiple=True, help="Narrow it. Repeat this for several.")
@click.option("--days", type=click.IntRange(1, 3650), help="How long it lasts. Default: until it is revoked.")
@json_option
def create(user: str, name: str, scopes: tuple[str, ...], days: int | None, as_json: bool) -> None:
    """Print a new token for USER. It cannot be shown again."""
    from copydesk import schemas
    from copydesk.accounts.token import NewToken
    from copydesk.values import now

    site, admin = open_site()
    expiry = (now() + timedelta(days)).isoformat() if days else None
    document = {"username": user, "name": name, "scopes": scopes or None, "expiresAt": expiry}
    issued = site.accounts.tokens.create(admin, schemas.load(NewToken, document, "The token"))
    if as_json:
        print_json(schemas.dump(issued))
    else:
        show(issued.secret)


@token.command("list")
@click.argument("user", required=False)
@json_option
def list_tokens(user: str | None, as_json: bool) -> None:
    """List the tokens of USER, or everyone's."""
    from copydesk.accounts.token import TokenView
    from copydesk_web.documents import listed

    site, admin = open_site()
    listing = site.accounts.tokens.listing(admin, user, take=None)
    if as_json:
        print_json(listed(listing, TokenView))
    else:
        show_table([_row(each) for each in listing.items], "There are no tokens.")


@token.command()
@click.argument("given", metavar="ID")
def revoke(given: str) -> None:
    """Revoke a token by its id, or the start of it."""
    site, admin = open_site()
    if given.startswith("cd_"):  # An error must not repeat it.
        raise click.UsageError("That is the token itself. Give its id, which `copydesk token list` shows.")
    known = (each.id for each in site.accounts.tokens.listing(admin, take=None).items)
    token_id = pick_id(given, known, "token", ", which `copydesk token list` shows")
    site.accounts.tokens.revoke(admin, token_id)
    show(f"Revoked the token {token_id}.")


def _row(token: "Token") -> tuple[str, ...]:
    from copydesk.values import now

    has_expired = token.expires_at and token.expires_at <= now()
    return (
        str(token.id),
        token.username,
        ",".join(token.scopes or ["all scopes"]),
        f"{'expired' if has_expired else 'expires'} {_day(token.expires_at)}",
        f"used {_day(token.last_used_at)}",
        token.name,
    )


def _day(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d}" if moment else "never"
