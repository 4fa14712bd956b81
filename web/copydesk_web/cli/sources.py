"""Connecting sources, and pulling from and pushing to them."""

from typing import Any

import click

from copydesk_web.cli.base import MAX_LISTED, Group, json_option, open_site
from copydesk_web.cli.output import print_json, show, show_table, tell
from copydesk_web.cli.syncing import conclude, read_settings, set_option, troubles

_PREFERENCES = "--prefer source or --prefer copydesk"

alias_argument = click.argument("alias")
prefer_option = click.option(
    "--prefer",
    type=click.Choice(["source", "copydesk"]),
    help="The side that wins where both changed one thing.",
)
at_once_option = click.option(
    "--push-at-once/--push-by-hand",
    default=None,
    help="Whether changes go out as they are applied. Default: yes.",
)
every_option = click.option(
    "--every", metavar="MINUTES", type=click.IntRange(0), help="How often the server pulls. 0 is never."
)


@click.group(cls=Group)
def sources() -> None:
    """Work on a site where it lives."""


@sources.command()
def types() -> None:
    """List the kinds of source, with their settings."""
    from copydesk import schemas

    site, _ = open_site()
    for kind in site.registry.sources.values():
        show(f"{kind.id}: {kind.name}")
        notes = schemas.markers(kind.settings)
        rows = [
            (f"  {schemas.camel(name)}", " ".join(n for n in own if isinstance(n, str)))
            for name, own in notes.items()
        ]
        show_table(rows, "  It has no settings.")


@sources.command()
@alias_argument
@click.argument("type_name", metavar="TYPE")
@set_option
@click.option("--under", default="/", help="Where its pages go.")
@at_once_option
@every_option
def add(alias: str, type_name: str, pairs: tuple[str, ...], under: str, **pace: Any) -> None:
    """Connect a source, and pull from it."""
    from copydesk.errors import Conflict
    from copydesk.sources.definition import SOURCE

    site, admin = open_site()
    if site.definitions.find(admin, SOURCE, alias):
        raise Conflict(f"The source {alias!r} exists. `copydesk sources change {alias}` mends its settings.")
    kind = site.registry.sources.get(type_name.casefold())
    settings = read_settings(kind.settings, pairs) if kind else {}
    document = {"alias": alias, "name": alias, "type": type_name, "root": under, "settings": settings}
    site.definitions.create(admin, SOURCE, document | _pace(**pace))
    report = site.sources.pull(admin, alias)
    if report.error:
        report.error += f" The source is saved: `copydesk sources change {alias}` mends its settings."
    conclude(report, False, f"Pulled from {alias}", f"`copydesk sources pull {alias}` and {_PREFERENCES}")


@sources.command()
@alias_argument
@set_option
@at_once_option
@every_option
def change(alias: str, pairs: tuple[str, ...], **pace: Any) -> None:
    """Change a source's settings. A new url needs its password again."""
    from copydesk.sources.definition import SOURCE

    site, admin = open_site()
    document = site.definitions.get(admin, SOURCE, alias).document()
    kind = site.registry.sources.get(document["type"].casefold())
    document["settings"] |= read_settings(kind.settings, pairs) if kind else {}
    saved = site.definitions.replace(admin, SOURCE, alias, document | _pace(**pace)).body.settings
    show(f"Changed {alias}.")
    for name in (name for name, value in document["settings"].items() if value and saved.get(name) is None):
        tell(
            f"Its {name} was for the old url. Enter it again: copydesk sources change {alias} --set {name}=-"
        )


def _pace(push_at_once: bool | None, every: int | None) -> dict[str, Any]:
    pushing = {} if push_at_once is None else {"pushAtOnce": push_at_once}
    return pushing | ({} if every is None else {"pullMinutes": every or None})


@sources.command()
@alias_argument
def remove(alias: str) -> None:
    """Disconnect a source. Its pages stay, and nothing changes there."""
    from copydesk.sources.definition import SOURCE

    site, admin = open_site()
    site.definitions.delete(admin, SOURCE, alias)
    site.sources.tidy(admin)
    show(f"Disconnected {alias}.")


@sources.command("list")
@json_option
def list_sources(as_json: bool) -> None:
    """List the connected sources."""
    from copydesk.sources.definition import SOURCE
    from copydesk.wording import count

    site, admin = open_site()
    found = site.definitions.listing(admin, SOURCE, take=MAX_LISTED)
    if as_json:
        print_json({"total": found.total, "items": found.items})
        return
    rows = []
    for source in found.items:
        status = site.sources.status(admin, source["id"])
        has_trouble = any(r and (r.error or r.conflicts) for r in (status.last_pull, status.last_push))
        remarks = [f"{status.unsent:,} to push"] * bool(status.unsent) + ["needs a look"] * has_trouble
        rows.append(
            (
                source["alias"],
                source["type"],
                source["root"],
                ", ".join([count(status.pages, "page"), *remarks]),
            )
        )
    show_table(rows, "No source is connected. `copydesk sources types` lists what can be.")


@sources.command()
@alias_argument
@json_option
def status(alias: str, as_json: bool) -> None:
    """Show what a source has yet to get, and its last pull and push."""
    from copydesk import schemas
    from copydesk.wording import count

    site, admin = open_site()
    found = site.sources.status(admin, alias)
    if as_json:
        print_json(schemas.dump(found))
        return
    show(f"{count(found.pages, 'page')}, {found.unsent:,} to push.")
    for report in filter(None, (found.last_pull, found.last_push)):
        show(f"Last {report.direction}, {report.at:%Y-%m-%d %H:%M} UTC: {report.summary()}.")
        for line in troubles(report):
            show(f"  {line}")
        if report.conflicts:
            show(f"  Make the two sides agree, or {report.direction} with {_PREFERENCES}.")


@sources.command()
@alias_argument
@prefer_option
@json_option
def pull(alias: str, prefer: str | None, as_json: bool) -> None:
    """Merge the source's edits into its pages."""
    from copydesk.sources.report import SIDES

    site, admin = open_site()
    conclude(site.sources.pull(admin, alias, SIDES[prefer]), as_json, f"Pulled from {alias}", _PREFERENCES)


@sources.command()
@alias_argument
@prefer_option
@json_option
def push(alias: str, prefer: str | None, as_json: bool) -> None:
    """Send the source what it lacks, keeping the edits made there."""
    from copydesk.sources.report import SIDES

    site, admin = open_site()
    conclude(site.sources.push(admin, alias, SIDES[prefer]), as_json, f"Pushed to {alias}", _PREFERENCES)
