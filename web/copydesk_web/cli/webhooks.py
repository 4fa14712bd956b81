"""Defining webhooks, and looking after what they are sent."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from copydesk_web.cli.base import FAILED, MAX_LISTED, Group, json_option, open_site
from copydesk_web.cli.output import print_json, show, show_table, tell

if TYPE_CHECKING:
    from copydesk.accounts.actor import Actor
    from copydesk.site import Site
    from copydesk.webhooks.announcement import Announcement

alias_argument = click.argument("alias")


@click.group(cls=Group)
def webhooks() -> None:
    """Tell other systems of changes."""


@webhooks.command()
@alias_argument
@click.argument("url")
@click.option(
    "--event", "events", multiple=True, help="As in content.publish. Repeatable. Default: all but run.*"
)
@click.option("--under", "paths", multiple=True, help="A subtree. Repeatable. Default: the whole site.")
def add(alias: str, url: str, events: tuple[str, ...], paths: tuple[str, ...]) -> None:
    """Add a webhook, and print its secret, once."""
    from copydesk.webhooks.signing import new_secret
    from copydesk.webhooks.webhook import WEBHOOK

    site, admin = open_site()
    settings = {"url": url, "secret": new_secret()}
    document = {"alias": alias, "name": alias, "settings": settings, "events": [*events], "paths": [*paths]}
    site.definitions.create(admin, WEBHOOK, document)
    show(settings["secret"])
    tell(
        f"Give the receiver this secret, which is not shown again. Then run `copydesk webhooks test {alias}`."
    )


@webhooks.command()
@alias_argument
def remove(alias: str) -> None:
    """Remove a webhook, with its log and what waits."""
    from copydesk.webhooks.webhook import WEBHOOK

    site, admin = open_site()
    site.definitions.delete(admin, WEBHOOK, alias)
    show(f"Removed {alias}.")


@webhooks.command("list")
@json_option
def list_webhooks(as_json: bool) -> None:
    """List the webhooks."""
    from copydesk.webhooks.webhook import WEBHOOK

    site, admin = open_site()
    found = site.definitions.listing(admin, WEBHOOK, take=MAX_LISTED)
    if as_json:
        print_json({"total": found.total, "items": found.items})
        return
    rows = [
        (
            each["alias"],
            each["settings"]["url"],
            ",".join(each["events"]) or "every change",
            ",".join(each["paths"]) or "/",
            ", ".join(["off"] * (not each["isActive"]) + _arrears(site, admin, each["alias"])),
        )
        for each in found.items
    ]
    show_table(rows, "There are no webhooks. `copydesk webhooks add` makes one.")


def _arrears(site: "Site", admin: "Actor", alias: str) -> list[str]:
    waiting, failed = (site.webhooks.log(admin, alias, each, take=0).total for each in ("waiting", "failed"))
    return [f"{waiting:,} waiting"] * bool(waiting) + [f"{failed:,} failed"] * bool(failed)


@webhooks.command()
@alias_argument
@click.option("--status", type=click.Choice(["waiting", "sent", "failed"]))
@click.option("--take", type=click.IntRange(0, 10_000), default=20, help="How many. Default: 20.")
@json_option
def log(alias: str, status: Any, take: int, as_json: bool) -> None:
    """List a webhook's announcements, newest first."""
    from copydesk_web.documents import listed

    site, admin = open_site()
    found = site.webhooks.log(admin, alias, status, take=take)
    if as_json:
        print_json(listed(found))
    else:
        show_table(list(map(_row, found.items)), "There are no such announcements.")


def _row(announcement: "Announcement") -> Sequence[str]:
    from copydesk.wording import count

    data = announcement.payload["data"]
    return (
        str(announcement.id),
        f"{announcement.queued_at:%Y-%m-%d %H:%M} UTC",
        announcement.event,
        data["title"] if "title" in data else count(len(data["items"]), "page"),
        announcement.status,
        _trouble(announcement),
    )


def _trouble(announcement: "Announcement") -> str:
    due_at, reason = announcement.due_at, announcement.reason or ""
    return f"Due again at {due_at:%Y-%m-%d %H:%M:%S} UTC. {reason}" if due_at and reason else reason


@webhooks.command()
@alias_argument
@json_option
def test(alias: str, as_json: bool) -> None:
    """Send a test now."""
    from copydesk import schemas

    site, admin = open_site()
    sent = site.webhooks.test(admin, alias)
    if as_json:
        print_json(schemas.dump(sent))
    elif not sent.reason:
        show(f"The receiver answered {sent.http_status}.")
    if sent.reason:
        tell(f"Error: {sent.reason}")
        click.get_current_context().exit(FAILED)


@webhooks.command()
@alias_argument
@click.argument("announcement_id", metavar="[ID]", type=click.UUID, required=False)
def retry(alias: str, announcement_id: Any) -> None:
    """Send all that has not arrived, or one announcement again."""
    from copydesk.wording import count

    site, admin = open_site()
    show(f"Queued {count(site.webhooks.retry(admin, alias, announcement_id).queued, 'announcement')}.")
    _send(site, admin, [alias])


@webhooks.command()
def send() -> None:
    """Send what is due, where no server runs to do it."""
    from copydesk.webhooks.webhook import WEBHOOK

    site, admin = open_site()
    found = site.definitions.listing(admin, WEBHOOK, take=MAX_LISTED).items
    _send(site, admin, [each["alias"] for each in found if each["isActive"]])


def _send(site: "Site", admin: "Actor", aliases: Sequence[str]) -> None:
    from copydesk.cancellation import Cancellation
    from copydesk.values import now

    start = now()
    if not site.webhooks.catch_up(Cancellation()):
        show("Another process is sending. `copydesk webhooks log` shows how it goes.")
        return
    troubles = [f"{alias}: {trouble}" for alias in aliases if (trouble := _unsent(site, admin, alias, start))]
    for trouble in troubles:
        tell(trouble)
    if troubles:
        click.get_current_context().exit(FAILED)
    show("Nothing waits.")


def _unsent(site: "Site", admin: "Actor", alias: str, start: datetime) -> str | None:
    """Why the webhook lacks something: it waits, or was given up since the start."""
    if waiting := site.webhooks.log(admin, alias, "waiting", take=0).total:
        oldest = site.webhooks.log(admin, alias, "waiting", waiting - 1, 1).items
        return f"{waiting:,} waiting. {''.join(map(_trouble, oldest))}".strip()
    newest = site.webhooks.log(admin, alias, "failed", take=1).items
    return next((each.reason for each in newest if each.attempted_at and each.attempted_at >= start), None)
