"""Teams themselves, and the prompt library."""

from pathlib import Path
from typing import Any, get_args

import click

from copydesk import to_json
from copydesk_plugins.teams.agent_files.importing import import_agents
from copydesk_plugins.teams.agent_files.reading import PROMPT_SUFFIX, is_agent_file
from copydesk_plugins.teams.cli.common import json_option, named_bytes, office, team
from copydesk_plugins.teams.cli.telling import one_line
from copydesk_plugins.teams.library import TEAM_PROMPT, PromptType
from copydesk_web import kit

_TYPES = click.Choice(get_args(PromptType))


@team.command()
@json_option
def agents(as_json: bool) -> None:
    """List the teams, with their agents."""
    teams = office().teams()
    if as_json:
        return _print_listing(teams)
    rows = [
        (f"  {agent.name}" if number else agent.name, agent.role, agent.model or "-", one_line(agent.goal))
        for each in teams
        for number, agent in enumerate(each.agents)
    ]
    return kit.show_table(rows, "There are no teams. Run `copydesk init`, or import one.")


@team.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@json_option
def import_files(paths: tuple[Path, ...], as_json: bool) -> None:
    """Create or update agents from YAML files, or from folders of them."""
    found = sorted({file for path in paths for file in _files_at(path) if is_agent_file(file.name)})
    imported = import_agents(
        kit.workbench(), {click.format_filename(file): named_bytes(file)[1] for file in found}
    )
    for warning in imported.warnings:
        kit.tell(f"Warning: {warning}")
    if as_json:
        return kit.print_json(to_json(imported))
    kit.show(f"Imported {', '.join([*imported.teams, *imported.members])}.")
    for alias in imported.teams:
        kit.tell(f'To give it a goal: copydesk team run --team {alias} "GOAL"')
    return None


@team.group()
def library() -> None:
    """Keep prompts for use in many sessions."""


@library.command("list")
@click.option("--type", "of_type", type=_TYPES, help="Only those of this type.")
@json_option
def list_prompts(of_type: PromptType | None, as_json: bool) -> None:
    """List the saved prompts."""
    prompts = office().prompts(of_type)
    if as_json:
        return _print_listing(prompts)
    rows = [(each.alias, each.type, one_line(each.content)) for each in prompts]
    return kit.show_table(rows, "No prompt is saved.")


@library.command()
@click.argument("alias")
@click.argument("content", metavar="TEXT")
@click.option("--type", "of_type", type=_TYPES, required=True, help="What it is for.")
def save(alias: str, content: str, of_type: PromptType) -> None:
    """Save a prompt, in place of the one that has its alias."""
    catalog = kit.workbench().definitions
    old = catalog.find(TEAM_PROMPT.name, alias) or {"alias": alias, "name": alias}
    catalog.save(TEAM_PROMPT.name, old | {"type": of_type, "content": content})
    kit.tell(f"Saved. Use it with --saved {alias}.")


def _files_at(path: Path) -> list[Path]:
    """A single file brings the prompts beside it."""
    if path.is_dir():
        return [file for file in path.iterdir() if file.is_file()]
    return [path, *(file for file in path.parent.iterdir() if file.name.lower().endswith(PROMPT_SUFFIX))]


def _print_listing(items: list[Any]) -> None:
    kit.print_json({"total": len(items), "items": list(map(to_json, items))})
