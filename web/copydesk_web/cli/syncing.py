"""What the commands that pull and push share."""

import contextlib
import json
import typing
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from copydesk_web.cli.base import CONFLICT, FAILED
from copydesk_web.cli.output import print_json, show, tell

if TYPE_CHECKING:
    from copydesk.site import Site
    from copydesk.sources.report import SyncReport

MOST_LISTED = 50

set_option = click.option(
    "--set", "pairs", metavar="NAME=VALUE", multiple=True, help="A setting. With -, the value is asked for."
)


def read_settings(shape: type, pairs: Sequence[str]) -> dict[str, Any]:
    """A list's values are split at commas, and a `folder` or `file` is found from here."""
    from copydesk import schemas

    hints = {
        schemas.camel(name).casefold(): (name, hint) for name, hint in typing.get_type_hints(shape).items()
    }
    settings: dict[str, Any] = {}
    for pair in pairs:
        given, equals, text = pair.partition("=")
        if not equals:
            raise click.BadParameter("Write it as NAME=VALUE.", param_hint="--set")
        name, hint = hints.get(given.replace("-", "").replace("_", "").casefold(), (given, str))
        if text == "-":
            text = click.prompt(given, hide_input=True, err=True)
        if name in ("folder", "file"):
            text = str(Path(text).expanduser().absolute())
        settings[schemas.camel(name)] = _parsed(text, hint)
    return settings


def _parsed(text: str, hint: Any) -> Any:
    if typing.get_origin(hint) is list and not text.startswith("["):
        return [part.strip() for part in text.split(",") if part.strip()]
    if hint not in (str, str | None):
        with contextlib.suppress(ValueError):
            return json.loads(text)
    return text


def conclude(report: "SyncReport", as_json: bool, deed: str, preferences: str) -> None:
    """Print the report, and exit 3 after a conflict, or 1 if it broke off or a page was refused."""
    from copydesk import schemas

    if as_json:
        print_json(schemas.dump(report))
    elif not report.error or report.created or report.updated or report.deleted:
        for line in _deeds(report):
            show(line)
        show(f"{deed}: {report.summary()}.")
    for line in troubles(report):
        tell(line)
    if report.conflicts:
        tell(f"Make the two sides agree, or repeat this with {preferences}.")
    has_failed = report.error or (report.direction == "push" and report.skipped)
    click.get_current_context().exit(FAILED if has_failed else CONFLICT if report.conflicts else 0)


def push_what_is_due(site: "Site") -> None:
    """After a command has changed pages. The change stands whatever the source says."""
    from copydesk.cancellation import Cancellation

    for alias, report in site.sources.push_due(site.accounts.local_admin(), Cancellation()).items():
        is_whole = not (report.error or report.conflicts or report.skipped)
        if report.created or report.updated or report.deleted:
            tell(
                "\n".join([*(() if is_whole else _deeds(report)), f"Pushed to {alias}: {report.summary()}."])
            )
        for line in troubles(report):
            tell(line)
        if not is_whole:
            choice = " --prefer source|copydesk" * bool(report.conflicts)
            tell(f"Not everything has reached {alias}. For the rest: copydesk sources push {alias}{choice}")


def troubles(report: "SyncReport") -> list[str]:
    return [
        *_some([f"Skipped {name}: {reason}" for name, reason in report.skipped.items()]),
        *_some([f"Warning: {warning}" for warning in report.warnings]),
        *_some([f"Conflict: {clash}" for clash in report.conflicts]),
        *([f"Error: {report.error}"] if report.error else []),
    ]


def _deeds(report: "SyncReport") -> list[str]:
    # A first pull creates every page, and a list of them says nothing.
    created = report.created if report.error else []
    deeds = {"Created": created, "Updated": report.updated, "Deleted": report.deleted}
    return _some([f"{deed} {path}." for deed, paths in deeds.items() for path in paths])


def _some(lines: list[str]) -> list[str]:
    more = len(lines) - MOST_LISTED
    return lines[:MOST_LISTED] + [f"… and {more:,} more (--json lists them)."] * (more > 0)
