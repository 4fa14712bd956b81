"""`copydesk schedules`."""

import dataclasses

import click

from copydesk import SavedSchedule, Schedule, to_json
from copydesk_web import kit

from .naming import named, on_the_clock, short_id, standing

_json_option = click.option("--json", "as_json", is_flag=True, help="Print what the matching route returns.")


@click.group(cls=kit.Group)
def schedules() -> None:
    """Run agents at set times, or as pages arrive. A server or worker must be running for that.

    A SCHEDULE is named by its name, or the first four or more characters of its id.
    """


@schedules.command()
@click.argument("agent")
@click.argument("when")
@click.argument("prompt", default="")
@click.option("--name", default="", help="Default: the start of the prompt.")
@click.option("--time-zone", default="", help="Such as Europe/Paris. Default: the admin's.")
@click.option("--each", multiple=True, metavar="SELECTOR", help="Run once for each page that matches.")
@_json_option
def add(
    agent: str, when: str, prompt: str, name: str, time_zone: str, each: tuple[str, ...], as_json: bool
) -> None:
    """Make one. WHEN is "2027-03-01 09:00", "in 2 hours", "0 9 * * MON", created or published."""
    new = Schedule(agent=agent, when=when, prompt=prompt, name=name, time_zone=time_zone, each=list(each))
    saved = kit.workbench().schedules.save(new)
    if as_json:
        kit.print_json(to_json(saved))
    else:
        kit.show_table([_row(saved)], "")


@schedules.command("list")
@_json_option
def list_schedules(as_json: bool) -> None:
    """List everyone's."""
    known = kit.workbench().schedules.all(of_everyone=True)
    if as_json:
        kit.print_json({"total": len(known), "items": list(map(to_json, known))})
    else:
        kit.show_table(list(map(_row, known)), "There are no schedules.")


@schedules.command()
@click.argument("schedule")
def log(schedule: str) -> None:
    """Show when it was due, and what came of it."""
    found = _named(schedule)
    rows = [
        (on_the_clock(each.at, found.time_zone), each.status or "not run", str(each.run_id or ""), each.note)
        for each in kit.workbench().schedules.firings(found.id)
    ]
    kit.show_table(rows, "It has not been due yet.")


@schedules.command()
@click.argument("schedule")
def pause(schedule: str) -> None:
    """Stop it for now."""
    kit.show_table([_row(kit.workbench().schedules.pause(_named(schedule).id))], "")


@schedules.command()
@click.argument("schedule")
def resume(schedule: str) -> None:
    """Go on with it, from now."""
    found = dataclasses.replace(_named(schedule), is_active=True)
    kit.show_table([_row(kit.workbench().schedules.save(found, found.id))], "")


@schedules.command()
@click.argument("schedule")
def remove(schedule: str) -> None:
    """Remove it and its log."""
    found = _named(schedule)
    kit.workbench().schedules.remove(found.id)
    kit.tell(f"Removed {found.name!r}.")


def _named(given: str) -> SavedSchedule:
    return named(kit.workbench().schedules.all(of_everyone=True), given)


def _row(schedule: SavedSchedule) -> tuple[str, ...]:
    at, zone = schedule.next_at, schedule.time_zone
    state = f"next {on_the_clock(at, zone)} {zone}" if at else standing(schedule)
    return short_id(schedule), schedule.name, schedule.agent, schedule.in_words, state
