"""Running tests from the terminal, or in CI."""

import contextlib
from typing import TYPE_CHECKING

import click

from copydesk_web.cli.base import FAILED, Command, json_option, open_site
from copydesk_web.cli.output import print_json, tell

if TYPE_CHECKING:
    from copydesk.accounts.actor import Actor
    from copydesk.evals.metrics import Execution
    from copydesk.site import Site


@click.command("eval", cls=Command)
@click.argument("aliases", nargs=-1, metavar="[ALIAS]...")
@click.option("--agent", help="Only the tests of this agent.")
@click.option("--tag", "tags", multiple=True, help="Only tests with this tag. Repeat it to need several.")
@click.option("--runs", type=click.IntRange(1, 100), help="Repeats of each, instead of its runCount.")
@click.option("--set-baseline", is_flag=True, help="Accept these results, and compare later ones with them.")
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 1),
    default=0.0,
    help="How far a pass rate may fall below the baseline's: 0.1 is ten points.",
)
@json_option
def evaluate(
    aliases: tuple[str, ...],
    agent: str | None,
    tags: tuple[str, ...],
    runs: int | None,
    set_baseline: bool,
    tolerance: float,
    as_json: bool,
) -> None:
    """Run tests of agents and prompts, without changing content.

    Exits 1 on a regression: a lower pass rate than the baseline's or, without a baseline, any failing run.
    """
    from copydesk import schemas
    from copydesk.evals.cases import EvalOptions
    from copydesk.evals.metrics import Batch
    from copydesk.wording import count
    from copydesk_web.cli.eval_report import report, report_totals

    site, admin = open_site()
    options = schemas.load(EvalOptions, {"runCount": runs, "tolerance": tolerance}, "The command")
    tests, executions = site.evals.select(admin, aliases, agent, tags), []
    tell(f"Running {count(len(tests), 'test')}…")
    try:
        with contextlib.closing(site.evals.run(admin, tests, options)) as finished:
            for test, execution in zip(tests, finished, strict=True):
                executions.append(execution)
                if not as_json:
                    report(test.alias, execution)
    except KeyboardInterrupt:
        tell(f"Cancelled after {len(executions)} of {count(len(tests), 'test')}. No baseline has changed.")
        click.get_current_context().exit(FAILED)

    if as_json:
        print_json(schemas.dump(Batch.of(executions)))
    else:
        report_totals(executions)
    if set_baseline:
        are_sound = [
            _accept(site, admin, test.alias, each) for test, each in zip(tests, executions, strict=True)
        ]
    else:
        are_sound = [not execution.is_regression for execution in executions]
    if not all(are_sound):
        click.get_current_context().exit(FAILED)


def _accept(site: "Site", admin: "Actor", alias: str, execution: "Execution") -> bool:
    from copydesk.errors import InvalidInput

    try:
        site.evals.history.set_baseline(admin, execution.test_id, execution.runs[0].id)
    except InvalidInput as error:
        tell(f"Error: {error.message}")
        return False
    tell(f"This is now the baseline of {alias}.")
    return True
