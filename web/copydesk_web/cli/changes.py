"""Reviewing change sets."""

import itertools
import math
import sys
from datetime import datetime
from typing import TYPE_CHECKING
from uuid import UUID

import click

from copydesk_web.cli.base import Group, json_option, open_site, pick_id
from copydesk_web.cli.output import harmless, hunk_lines, print_json, show, show_table
from copydesk_web.cli.syncing import push_what_is_due

if TYPE_CHECKING:
    from copydesk.accounts.actor import Actor
    from copydesk.changesets.changes import Change, Summary
    from copydesk.changesets.reading import Entry
    from copydesk.changesets.service import ChangeSets
    from copydesk.site import Site

set_argument = click.argument("given", metavar="ID")


@click.group(cls=Group)
def changes() -> None:
    """Review, apply and undo what runs staged.

    The first few characters of an ID are enough. A CHANGE is its id, or a path for all changes to that page.
    """


def _open(given: str, site: "Site | None" = None) -> tuple["ChangeSets", "Actor", UUID]:
    site = site or open_site()[0]
    admin = site.accounts.local_admin()
    recent = (each.id for each in site.change_sets.listing(admin, take=1000).items)
    return site.change_sets, admin, pick_id(given, recent, "change set")


def _pick(change_sets: "ChangeSets", admin: "Actor", set_id: UUID, names: tuple[str, ...]) -> list[UUID]:
    staged = change_sets.changes(admin, set_id).items
    return [
        change_id
        for name in names
        for change_id in [change.id for change in staged if change.path == name]
        or [
            pick_id(
                name,
                (change.id for change in staged),
                "change in this set",
                " or its page's path, as in /a/b",
            )
        ]
    ]


def _report(summary: "Summary", as_json: bool, sentence: str) -> None:
    from copydesk import schemas

    if as_json:
        print_json(schemas.dump(summary))
    else:
        show(sentence)


@changes.command("list")
@click.option("--take", type=click.IntRange(1, 10_000), default=100, show_default=True)
@json_option
def list_sets(take: int, as_json: bool) -> None:
    """List change sets, newest first."""
    from copydesk.wording import count
    from copydesk_web.documents import listed

    site, admin = open_site()
    sets = site.change_sets.listing(admin, take=take)
    if as_json:
        print_json(listed(sets))
        return
    rows = [
        (
            str(s.id),
            s.status,
            f"{s.created_at.astimezone():%Y-%m-%d %H:%M}",
            count(s.total, "change"),
            s.title,
        )
        for s in sets.items
    ]
    show_table(rows, "There are no change sets. `copydesk run` and `copydesk rename` make them.")


@changes.command("show")
@set_argument
@json_option
def show_set(given: str, as_json: bool) -> None:
    """Show a change set word by word."""
    from copydesk import schemas
    from copydesk.wording import count
    from copydesk_web import documents

    change_sets, admin, set_id = _open(given)
    summary, staged = change_sets.get(admin, set_id), change_sets.changes(admin, set_id)
    if as_json:
        print_json(schemas.dump(summary) | {"changes": documents.listed(staged, documents.Change)["items"]})
        return
    reading = change_sets.read(admin, set_id, take=summary.total, seconds=math.inf)
    found = {entry.change.id: entry for entry in reading.entries}
    show(summary.title)
    show(f"{summary.status.title()}: {count(summary.total, 'change')} to {count(summary.pages, 'page')}.")
    if summary.scheduled_at:
        show(f"Scheduled for {summary.scheduled_at.astimezone():%Y-%m-%d %H:%M %Z}.")
    if summary.schedule_failure:
        show(f"It was not applied at its time. {summary.schedule_failure}")
    if look := reading.look:
        show(f"{look.path} needs a second reviewer{', and has an approval' * bool(look.approved_by)}.")
    for path, own in itertools.groupby(staged.items, lambda change: change.path):
        click.secho(f"\n{harmless(path)}", bold=True)
        for change in own:
            _show_change(change, found.get(change.id))


def _show_change(change: "Change", entry: "Entry | None") -> None:
    from copydesk.merging.diff import word_diff

    clash, concerns = (entry.clash, entry.concerns) if entry else (None, [])
    deeds = {"create": "new page", "delete": "deleted", "move": f"moved to {change.after}"}
    marks = {"left out": change.status == "leftOut", "amended": change.amended, f"conflict: {clash}": clash}
    remarks = "".join(f" [{mark}]" for mark, applies in marks.items() if applies)
    show(f"  {change.field or deeds[change.kind]} ({str(change.id)[:8]}){remarks}")
    for concern in concerns:
        show(f"    Warning: {concern.text} {', '.join(concern.examples + concern.pages)}".rstrip())
    for hunk in word_diff(change.before, change.after) if change.field else ():
        click.echo("\n".join(f"  {line}".rstrip() for line in hunk_lines(hunk)))


@changes.command("leave-out")
@set_argument
@click.argument("names", metavar="CHANGE...", nargs=-1, required=True)
@click.option("--take-back", is_flag=True, help="Take them back in instead.")
def leave_out(given: str, names: tuple[str, ...], take_back: bool) -> None:
    """Leave changes out, with those that depend on them."""
    from copydesk.wording import count

    change_sets, admin, set_id = _open(given)
    picked = _pick(change_sets, admin, set_id, names)
    touched = {c.id for each in picked for c in change_sets.leave_out(admin, set_id, each, not take_back)}
    show(f"{'Took back' if take_back else 'Left out'} {count(len(touched), 'change')}.")


@changes.command()
@set_argument
@click.argument("name", metavar="CHANGE")
@click.argument("value")
@click.option("--overwrite", is_flag=True, help="Resolve a conflict: replace whatever the field holds now.")
def amend(given: str, name: str, value: str, overwrite: bool) -> None:
    """Propose VALUE instead. With -, read it from standard input."""
    change_sets, admin, set_id = _open(given)
    change_id, *others = _pick(change_sets, admin, set_id, (name,))
    if others:
        raise click.UsageError(f"{name} has several changes. Give the id of one.")
    over = [change_sets.present_value(admin, set_id, change_id)] if overwrite else []
    change = change_sets.amend(admin, set_id, change_id, sys.stdin.read() if value == "-" else value, over)
    show(f"Amended the {change.field} of {change.path}.")


@changes.command()
@set_argument
@json_option
def apply(given: str, as_json: bool) -> None:
    """Apply every change that is not left out, or none."""
    from copydesk.wording import count

    site, _ = open_site()
    change_sets, admin, set_id = _open(given, site)
    summary = change_sets.apply(admin, set_id)
    applied = count(summary.total - summary.left_out, "change")
    _report(
        summary, as_json, f"Applied {applied}. To take that back: copydesk changes undo {str(set_id)[:8]}"
    )
    push_what_is_due(site)


@changes.command()
@set_argument
@click.argument("time")
@json_option
def schedule(given: str, time: str, as_json: bool) -> None:
    """Have a running server apply a change set at TIME, such as 2030-01-31T09:00.

    A time without a zone is this machine's.
    """
    try:
        at = datetime.fromisoformat(time).astimezone()
    except (ValueError, OverflowError) as error:
        raise click.UsageError(f"{time!r} is not a time. Write it as in 2030-01-31T09:00.") from error
    change_sets, admin, set_id = _open(given)
    summary = change_sets.schedule(admin, set_id, at)
    cure = f"To call that off: copydesk changes call-off {str(set_id)[:8]}"
    _report(summary, as_json, f"Scheduled for {at:%Y-%m-%d %H:%M %Z}. {cure}")


@changes.command("call-off")
@set_argument
@json_option
def call_off(given: str, as_json: bool) -> None:
    """Call off a scheduled apply."""
    change_sets, admin, set_id = _open(given)
    _report(change_sets.call_off(admin, set_id), as_json, "It is not scheduled, and waits for review.")


@changes.command()
@set_argument
@json_option
def approve(given: str, as_json: bool) -> None:
    """Vouch for a change set, so that its author may apply it where a second reviewer is needed."""
    change_sets, admin, set_id = _open(given)
    _report(
        change_sets.approve(admin, set_id), as_json, "Approved. Anyone else who may review can now apply it."
    )


@changes.command()
@set_argument
@json_option
def reject(given: str, as_json: bool) -> None:
    """Reject a change set."""
    change_sets, admin, set_id = _open(given)
    _report(change_sets.reject(admin, set_id), as_json, "Rejected. No page has changed.")


@changes.command()
@set_argument
@click.option("--leave-out", "names", metavar="CHANGE", multiple=True, help="Keep this change in effect.")
@json_option
def undo(given: str, names: tuple[str, ...], as_json: bool) -> None:
    """Undo an applied change set, keeping later edits."""
    site, _ = open_site()
    change_sets, admin, set_id = _open(given, site)
    summary = change_sets.undo(admin, set_id, _pick(change_sets, admin, set_id, names))
    _report(summary, as_json, "Undone.")
    push_what_is_due(site)
