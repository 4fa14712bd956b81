"""The steps that the deploy commands share: from flags to a request, and from its plan to an exit status."""

import dataclasses
import sys
from typing import TYPE_CHECKING, Any

import click

from copydesk_web.cli.base import CONFLICT, FAILED, Command
from copydesk_web.cli.environments import reach, site_home
from copydesk_web.cli.output import print_json, show, tell

if TYPE_CHECKING:
    from copydesk.errors import CopydeskError
    from copydesk_deploy.plan import DeployPlan, Options, Request, Source

_EXIT_STATUSES = {"blocked": FAILED, "conflicted": CONFLICT, "stale": CONFLICT}


class PlanningCommand(Command):
    young_objects = 2_000_000  # A plan keeps nearly all that it makes.

    def failure(self, error: "CopydeskError") -> dict[str, Any]:
        """A script finds a plan's lists even if there could be no plan."""
        problems = [{"code": error.code, "message": error.message}]
        return super().failure(error) | {"changes": [], "conflicts": [], "problems": problems, "warnings": []}


def options_from(flags: dict[str, Any]) -> "Options":
    from copydesk import schemas
    from copydesk_deploy.plan import Options

    return schemas.load(Options, {schemas.camel(name): value for name, value in flags.items()}, "The command")


def as_saved(saved: "Options", given: "Options") -> "Options":
    """Flags can make a saved plan's checks stricter, but cannot make it another plan."""
    for name in "prefer", "prune", "reset", "environment":
        if getattr(given, name) and getattr(given, name) != getattr(saved, name):
            raise click.UsageError(f"The plan was not made with that --{name}. Plan again with it.")
    return dataclasses.replace(
        saved, strict=saved.strict or given.strict, require_evals=saved.require_evals or given.require_evals
    )


def request_for(source: "Source", options: "Options", target: str | None, **more: Any) -> "Request":
    from copydesk import schemas
    from copydesk_deploy.plan import Request
    from copydesk_deploy.remote.environments import LOCAL

    known_as = None if (target or LOCAL).lower() == LOCAL else target
    checked = schemas.load(Request, {"files": {}, "knownAs": known_as, **more}, "The command")
    return dataclasses.replace(checked, **vars(source), **vars(options))


def apply_asking(target: str | None, request: "Request", yes: bool, as_json: bool) -> None:
    from copydesk_web import documents

    site = reach(target)
    if not yes:
        require_terminal(as_json)
        made = site.plan(dataclasses.replace(request, require_evals=False))
        finish(made, None)
        if made.changes or request.prefer:
            click.confirm(f"Apply this to {target or site_home()}?", abort=True, err=True)
        request = dataclasses.replace(request, fingerprint=made.fingerprint)
    if request.require_evals:
        tell("Running the tests of what changes…")
    done = site.apply(request)
    if yes or done.deployment or done.outcome != "applied":
        finish(done, documents.attempted_deploy(done) if as_json else None, was_shown=not yes)


def require_terminal(as_json: bool) -> None:
    if as_json or not sys.stdin.isatty():
        raise click.UsageError("There is nobody to ask first. Pass --yes.")


def finish(made: "DeployPlan", document: Any, *, is_rollback: bool = False, was_shown: bool = False) -> None:
    """Show a plan, as its JSON if that is given, and end the command if the plan is stopped."""
    from copydesk_web.cli import plan_report

    if document is not None:
        print_json(document)
    elif not was_shown:
        plan_report.show_changes(made)
    plan_report.tell_findings(made, only_new=was_shown)
    (show if document is None else tell)(plan_report.verdict(made, is_rollback=is_rollback))
    if status := _EXIT_STATUSES.get(made.outcome):
        click.get_current_context().exit(status)
