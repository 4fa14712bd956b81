"""Starting runs, and coming back to them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from uuid import UUID

import click

from copydesk_web.cli.base import Command, Group, json_option, open_site, pick_id
from copydesk_web.cli.output import print_json, show, show_table

if TYPE_CHECKING:
    from copydesk.accounts.actor import Actor
    from copydesk.site import Site

run_argument = click.argument("given", metavar="ID")


def _sweep_options(command: Callable[..., None]) -> Callable[..., None]:
    selectors = (
        "all, path:/path, under:/path, type:T, status:S, missing:FIELD, contains:TEXT, search:QUERY"
        " or not:SELECTOR"
    )
    options = (
        click.option("--each", metavar="SELECTOR", multiple=True, help=f"Pages to work on: {selectors}."),
        click.option("--limit", type=click.IntRange(1), help="Take only so many pages."),
        click.option(
            "--dry-run", is_flag=True, help="Only count the pages and estimate tokens, cost and time."
        ),
        json_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


def _budget_options(command: Callable[..., None]) -> Callable[..., None]:
    tokens = click.option("--max-tokens", type=click.IntRange(0), help="Pause once the run has used so many.")
    cost = click.option("--max-cost", type=click.FloatRange(0), help="Pause once it has cost so much.")
    return tokens(cost(command))


def _budget(tokens: int | None, cost: float | None) -> dict[str, Any] | None:
    return None if tokens is None and cost is None else {"tokens": tokens, "cost": cost}


@click.command(cls=Command)
@click.argument("agent")
@click.argument("prompt", default="")
@_sweep_options
@click.option(
    "--concurrency", type=click.IntRange(1, 128), help="Pages at a time. Default: as the model suits."
)
@click.option(
    "--input", "pairs", metavar="NAME=VALUE", multiple=True, help="What the agent's workflow asks for."
)
@click.option("--profile", help="A profile to use instead of the agent's.")
@_budget_options
def run(pairs: tuple[str, ...], max_tokens: int | None, max_cost: float | None, **request: Any) -> None:
    """Run AGENT, once or for each page that matches.

    In PROMPT, {{path}} and {{FIELD}} stand for each page's own.
    """
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("Write it as NAME=VALUE.", param_hint="--input")
    _start(inputs=dict(pair.split("=", 1) for pair in pairs), budget=_budget(max_tokens, max_cost), **request)


@click.command(cls=Command)
@click.argument("old")
@click.argument("new")
@_sweep_options
def rename(old: str, new: str, **request: Any) -> None:
    """Rename a term in prose and titles, with no model."""
    _start(agent="renamer", inputs={"old": old, "new": new}, **request)


def _start(dry_run: bool, as_json: bool, **request: Any) -> None:
    from copydesk import schemas
    from copydesk.runs.run import RunRequest
    from copydesk.wording import count
    from copydesk_web.cli.following import see_through

    wanted = schemas.load(RunRequest, request, "The run")
    site, admin = open_site()
    if not dry_run:
        see_through(site, admin, site.runs.start(admin, wanted), as_json)
        return
    estimate = site.runs.estimate(admin, wanted)
    if as_json:
        print_json(schemas.dump(estimate))
    else:
        usage = estimate.usage
        cost = (
            f"about {usage.input_tokens:,} tokens in and {usage.output_tokens:,} out"
            if usage
            else "tokens unknown"
        )
        price = f" It would cost about {estimate.cost:,.4f} in the site's currency." if estimate.cost else ""
        time = f" It would take about {estimate.seconds:,.0f} s." if (estimate.seconds or 0) >= 1 else ""
        show("\n".join([*estimate.paths, f"Dry run: {count(estimate.items, 'page')}, {cost}.{price}{time}"]))


@click.group(cls=Group)
def runs() -> None:
    """Come back to a run. The first few characters of an ID are enough."""


def _open(given: str) -> tuple["Site", "Actor", UUID]:
    site, admin = open_site()
    return site, admin, pick_id(given, (each.id for each in site.runs.listing(admin, take=1000).items), "run")


@runs.command("list")
@click.option("--take", type=click.IntRange(1, 10_000), default=100, show_default=True)
@click.option("--waiting", is_flag=True, help="Only those that wait for someone, or for a budget.")
@json_option
def list_runs(take: int, waiting: bool, as_json: bool) -> None:
    """List runs, newest first."""
    from copydesk.runs.run import RunStatus, RunView
    from copydesk_web.documents import listed

    site, admin = open_site()
    found = site.runs.listing(admin, take=take, status=RunStatus.WAITING if waiting else None)
    if as_json:
        print_json(listed(found, RunView))
    else:
        rows = [
            (str(r.id), r.status, f"{r.created_at.astimezone():%Y-%m-%d %H:%M}", r.title) for r in found.items
        ]
        show_table(rows, "There are no runs.")


@runs.command("show")
@run_argument
@json_option
def show_run(given: str, as_json: bool) -> None:
    """Show how a run stands, with each failed item's reason."""
    from copydesk_web.cli.run_report import report

    site, admin, run_id = _open(given)
    report(site, admin, site.runs.get(admin, run_id), as_json)


@runs.command()
@run_argument
@_budget_options
@json_option
def resume(given: str, max_tokens: int | None, max_cost: float | None, as_json: bool) -> None:
    """Follow a run to its end, carrying it out if no server does. One that a budget paused goes on."""
    from copydesk import schemas
    from copydesk.budgets.budget import Limit
    from copydesk_web.cli.following import see_through

    site, admin, run_id = _open(given)
    found, budget = site.runs.get(admin, run_id), _budget(max_tokens, max_cost)
    if budget or (found.waiting and found.waiting.reason == "budget"):
        found = site.runs.resume(admin, run_id, schemas.load(Limit, budget, "The budget") if budget else None)
    see_through(site, admin, found, as_json)


@runs.command()
@run_argument
@json_option
def retry(given: str, as_json: bool) -> None:
    """Do the items that failed or were never reached."""
    from copydesk_web.cli.following import see_through

    site, admin, run_id = _open(given)
    see_through(site, admin, site.runs.retry(admin, run_id), as_json)


@runs.command()
@run_argument
@click.argument("text")
@click.option("--name", help="The question's name, as `runs show` prints it. An approval needs it.")
@json_option
def answer(given: str, text: str, name: str | None, as_json: bool) -> None:
    """Answer the question that a run waits on. An approval takes approve or deny."""
    from copydesk_web.cli.following import see_through

    site, admin, run_id = _open(given)
    see_through(site, admin, site.runs.answer(admin, run_id, text, name), as_json)


@runs.command()
@run_argument
@json_option
def cancel(given: str, as_json: bool) -> None:
    """Stop a run. What its finished items staged stays for review."""
    from copydesk_web.cli.run_report import report

    site, admin, run_id = _open(given)
    report(site, admin, site.runs.cancel(admin, run_id), as_json)
