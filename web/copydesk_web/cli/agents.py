"""Managing agents as JSON files, and asking what one may do."""

import json
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from copydesk_web.cli.base import MAX_LISTED, Group, filter_option, json_option, open_site
from copydesk_web.cli.output import print_json, show, show_table

if TYPE_CHECKING:
    from copydesk.agents.access import ToolAccess

MAX_FILE_BYTES = 32_000_000


@click.group(cls=Group)
def agents() -> None:
    """Show, save and remove agents, and explain their access."""


@agents.command("list")
@filter_option
@json_option
def list_agents(text: str, as_json: bool) -> None:
    """List agents."""
    from copydesk.agents.agent import AGENT
    from copydesk.values import storable

    site, admin = open_site()
    found = site.definitions.listing(admin, AGENT, storable(text), take=MAX_LISTED)
    if as_json:
        print_json({"total": found.total, "items": found.items})
        return
    rows = [
        (each["alias"], each["agentType"], "on" if each["isActive"] else "off", each["name"])
        for each in found.items
    ]
    show_table(rows, "No agent matches.")


@agents.command("show")
@click.argument("agent")
@json_option
def show_agent(agent: str, as_json: bool) -> None:
    """Print AGENT as JSON, which `put` takes back."""
    from copydesk.agents.agent import AGENT

    site, admin = open_site()
    print_json(site.definitions.get(admin, AGENT, agent).document())


@agents.command()
@click.argument("file", type=click.File("rb"))
@json_option
def put(file: BinaryIO, as_json: bool) -> None:
    """Save the agent in a JSON file (- for standard input), replacing the one with its id or alias."""
    from copydesk import schemas
    from copydesk.agents.agent import AGENT

    site, admin = open_site()
    document = schemas.match_keys(_read_object(file), ("id", "alias"))
    keys = [str(document[name]) for name in ("id", "alias") if document.get(name)]
    old = next(filter(None, (site.definitions.find(admin, AGENT, key) for key in keys)), None)
    if old:
        saved = site.definitions.replace(admin, AGENT, old.id, document)
    else:
        saved = site.definitions.create(admin, AGENT, document)
    if as_json:
        print_json(saved.document())
    else:
        show(f"Saved the agent {saved.alias} as version {saved.version}.")


@agents.command()
@click.argument("agent")
def remove(agent: str) -> None:
    """Delete AGENT, unless another definition uses it."""
    from copydesk.agents.agent import AGENT

    site, admin = open_site()
    site.definitions.delete(admin, AGENT, agent)
    show(f"Removed the agent {agent}.")


@agents.command()
@click.argument("agent")
@click.option("--user", help="Decide for this user. Default: admin.")
@click.option("--group", "groups", metavar="GROUP", multiple=True, help="Or for an editor in these groups.")
@click.option("--surface", "surface_id", help="Where it would be offered.")
@click.option("--section")
@click.option("--entity-type")
@json_option
def access(agent: str, user: str | None, groups: tuple[str, ...], as_json: bool, **place: str | None) -> None:
    """Say whether AGENT is available, which tools it has, and why."""
    from copydesk import schemas
    from copydesk.agents.access import Place
    from copydesk.definitions.references import as_id

    if user and groups:
        raise click.UsageError("Give either --user or --group.")
    site, admin = open_site()
    # As on the route, a group that is given by its id need not exist.
    group_ids = [as_id(key) or site.accounts.groups.get(admin, key).id for key in groups]
    answer = site.agents.access(admin, agent, Place(**place), user, group_ids)
    if as_json:
        print_json(schemas.dump(answer))
        return
    show(f"{'Available' if answer.available else 'Not available'}. {answer.reason}")
    show(f"It reaches: {', '.join(answer.content_roots) or 'none of the site'}.")
    if answer.workflow_scope_ids:
        show(f"Its workflow needs: {', '.join(answer.workflow_scope_ids)}.")
    show_table([(tool.id, _verdict(tool), tool.reason) for tool in answer.tools], "No tools are installed.")


def _verdict(tool: "ToolAccess") -> str:
    if not tool.allowed:
        return "refused"
    return "on approval" if tool.needs_approval else "allowed"


def _read_object(file: BinaryIO) -> dict[str, Any]:
    from copydesk.errors import InvalidInput

    name, data = getattr(file, "name", "The input"), file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InvalidInput(
            f"{name} is larger than {MAX_FILE_BYTES:,} bytes. Check that it is the right file."
        )
    try:
        document = json.loads(data)  # Given bytes, it knows UTF-16 and a byte order mark by itself.
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{name} is not valid JSON: {error}. Correct it, and save it as UTF-8.") from error
    if not isinstance(document, dict):
        raise InvalidInput(f"{name} must hold one JSON object, as `copydesk agents show` prints it.")
    return document
