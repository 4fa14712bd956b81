"""Moving definitions between sites."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from copydesk_web.cli.base import Group, json_option, open_site
from copydesk_web.cli.deploying import (
    PlanningCommand,
    apply_asking,
    as_saved,
    finish,
    options_from,
    request_for,
    require_terminal,
)
from copydesk_web.cli.environments import environments, reach
from copydesk_web.cli.output import print_json, show, show_table, tell

Command = Callable[..., Any]


folder_argument = click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
to_option = click.option("--to", "target", metavar="ENV", help="A remote site. Default: the one in the home.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
message_option = click.option("--message", "-m", default="", help="For the history, such as a commit.")
agent_option = click.option(
    "--agent",
    "agents",
    multiple=True,
    help="Only this agent, and all that it depends on. Repeat it for more.",
)
tests_option = click.option("--with-tests", is_flag=True, help="The tests of those agents too.")
_SIDES = click.Choice(["source", "target"], case_sensitive=False)
_PLAN_OPTIONS = (
    click.option("--prefer", type=_SIDES, help="Which side wins a conflict."),
    click.option("--prune", is_flag=True, help="Delete what earlier deploys created, if it has no artifact."),
    click.option("--reset", multiple=True, metavar="KIND.ALIAS", help="Give up this definition's drift."),
    click.option("--strict", is_flag=True, help="Stop on warnings too."),
    click.option("--require-evals", is_flag=True, help="The tests of whatever changes must pass first."),
    click.option(
        "--environment", metavar="NAME", help="Use overrides.NAME.json. Default: the target's name."
    ),
    json_option,
)


def plan_options(command: Command) -> Command:
    for option in reversed(_PLAN_OPTIONS):
        command = option(command)
    return command


@click.group(cls=Group, commands=[environments])
def deploy() -> None:
    """Move definitions between sites, as files."""


@deploy.command()
@folder_argument
@click.option(
    "--format", "file_format", type=click.Choice(["json", "uda"], case_sensitive=False), default="json"
)
@agent_option
@tests_option
@click.option("--from", "source", metavar="ENV", help="A remote site. Default: the one in the home.")
def export(
    folder: Path, file_format: Any, agents: tuple[str, ...], with_tests: bool, source: str | None
) -> None:
    """Write one file for each definition, and remove those of deleted ones."""
    from copydesk.wording import count
    from copydesk_deploy.artifacts.folders import write_folder
    from copydesk_deploy.plan import Selection

    selection = Selection(format=file_format, agents=list(agents), with_tests=with_tests)
    written = write_folder(folder, reach(source).export(selection))
    for name in written.removed:
        tell(f"Removed {name}.")
    for warning in written.warnings:
        tell(f"Warning: {warning}")
    changed = count(len(written.changed), "file")
    tell(f"Exported {count(written.files, 'definition')} to {folder}: {changed} written.")


@deploy.command(cls=PlanningCommand)
@folder_argument
@to_option
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Save the plan, for `apply`.")
@plan_options
def plan(folder: Path, target: str | None, out: Path | None, as_json: bool, **flags: Any) -> None:
    """Show what applying the artifacts in FOLDER would do."""
    from copydesk import schemas
    from copydesk_deploy import saved_plans
    from copydesk_deploy.artifacts.folders import read_folder

    options = options_from(flags)
    if out:
        saved_plans.make_way(out)
    made = reach(target).plan(request_for(read_folder(folder), options, target))
    document = schemas.dump(made) if out or as_json else {}
    if out and made.outcome == "ready":
        saved_plans.save(out, folder, target, options, document)
    finish(made, document if as_json else None)
    if out:
        tell(f"Saved the plan. Apply it with `copydesk deploy apply {out}`.")


@deploy.command(cls=PlanningCommand)
@click.argument("path", metavar="FOLDER_OR_PLAN", type=click.Path(path_type=Path))
@to_option
@yes_option
@message_option
@plan_options
def apply(path: Path, target: str | None, yes: bool, message: str, as_json: bool, **flags: Any) -> None:
    """Apply artifacts, or a saved plan, in one transaction."""
    from copydesk_deploy import saved_plans
    from copydesk_deploy.artifacts.folders import read_folder

    options, fingerprint = options_from(flags), None
    if path.is_file():
        saved = saved_plans.load(path)
        options, fingerprint = as_saved(saved.options, options), saved.fingerprint
        path, target = saved.artifacts(path), target or saved.target
    request = request_for(read_folder(path), options, target, fingerprint=fingerprint, message=message)
    apply_asking(target, request, yes, as_json)


@deploy.command(cls=PlanningCommand)
@click.argument("source")
@click.argument("target")
@agent_option
@tests_option
@click.option(
    "--overrides", type=click.Path(path_type=Path), help="An overrides file, or the folder with them."
)
@click.option("--dry-run", is_flag=True, help="Only show the plan.")
@yes_option
@message_option
@plan_options
def promote(
    source: str,
    target: str,
    agents: tuple[str, ...],
    with_tests: bool,
    overrides: Path | None,
    dry_run: bool,
    yes: bool,
    message: str,
    as_json: bool,
    **flags: Any,
) -> None:
    """Export from the environment SOURCE, and apply to TARGET. `local` is the site in the home."""
    from copydesk import schemas
    from copydesk_deploy.artifacts.folders import read_overrides
    from copydesk_deploy.plan import Selection, Source

    options = options_from(flags)
    if source.lower() == target.lower():
        raise click.UsageError("SOURCE and TARGET are the same site.")
    if agents and options.prune:
        raise click.UsageError("--prune would delete every other agent. Leave it out, or leave out --agent.")
    exported = reach(source).export(Selection(agents=list(agents), with_tests=with_tests))
    for warning in exported.warnings:
        tell(f"Warning: {warning}")
    if exported.warnings and options.prune:
        raise click.ClickException(
            "--prune would delete what was left out. Install its plugin on the source."
        )
    files = {name: text for name, text in exported.files.items() if name.endswith(".json")}
    files |= read_overrides(overrides) if overrides else {}
    request = request_for(Source(files=files), options, target, message=message or f"Promoted from {source}")
    if dry_run:
        made = reach(target).plan(request)
        finish(made, schemas.dump(made) if as_json else None)
    else:
        apply_asking(target, request, yes, as_json)


@deploy.command(cls=PlanningCommand)
@to_option
@yes_option
@click.option("--dry-run", is_flag=True, help="Only show the plan.")
@click.option("--prefer", type=_SIDES, help="Who wins a conflict: `source` is the state before the deploy.")
@json_option
def rollback(target: str | None, yes: bool, dry_run: bool, prefer: Any, as_json: bool) -> None:
    """Reverse the last deployment, and keep what has been edited since."""
    from copydesk import schemas
    from copydesk_deploy.plan import Rollback
    from copydesk_web import documents

    site, request = reach(target), Rollback(prefer=prefer)
    if dry_run:
        made = site.plan_rollback(request)
        finish(made, schemas.dump(made) if as_json else None, is_rollback=True)
        return
    if not yes:
        require_terminal(as_json)
        made = site.plan_rollback(request)
        finish(made, None, is_rollback=True)
        click.confirm(f"Roll deployment {made.deployment} back?", abort=True, err=True)
        request = dataclasses.replace(request, fingerprint=made.fingerprint)
    done = site.roll_back(request)
    finish(done, documents.attempted_deploy(done) if as_json else None, is_rollback=True, was_shown=not yes)


@deploy.command()
@to_option
@click.option("--limit", type=click.IntRange(1, 10_000), default=20)
@json_option
def history(target: str | None, limit: int, as_json: bool) -> None:
    """List the applies that changed something, newest first."""
    from copydesk_web import documents
    from copydesk_web.cli.plan_report import tally

    found = reach(target).history(0, limit)
    if as_json:
        print_json(documents.listed(found))
        return
    rows = [
        (
            str(each.number),
            f"{each.applied_at:%Y-%m-%d %H:%M} UTC",
            each.user_name,
            tally(each.changes, is_done=True),
            f"rolled back by {each.rolled_back_by}" if each.rolled_back_at else "in effect",
            " ".join(each.message.split()),
        )
        for each in found.items
    ]
    show_table(rows, "Nothing has been deployed here.")


@deploy.command()
def schema() -> None:
    """Print the JSON Schema of artifacts, with the kinds that plugins add."""
    from copydesk_deploy.service import Deploys

    show(Deploys(*open_site()).schema(), end_line=False)


@deploy.command()
def lock() -> None:
    """Let only deploys change this site's definitions."""
    _set_deploy_only(True)
    tell("Only deploys can now change definitions here. Secrets can still be entered.")


@deploy.command()
def unlock() -> None:
    """Let admins change this site's definitions again."""
    _set_deploy_only(False)
    tell("Admins can now change definitions here.")


def _set_deploy_only(deploy_only: bool) -> None:
    from copydesk.policy import POLICY, POLICY_ID

    site, admin = open_site()
    site.definitions.replace(admin, POLICY, POLICY_ID, {"deployOnly": deploy_only}, POLICY.own_keys)
