"""Teams: an orchestrator plans, and its agents carry the plan out.

`copydesk --help` imports this module, so the hooks import what they need.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from copydesk import Api, MenuEntry, Pages, Subcommand, hookimpl

if TYPE_CHECKING:
    from copydesk import DefinitionKind, Flow, Workflow


def _work(flow: "Flow") -> str:
    from copydesk_plugins.teams.working.workflow import work_as_team

    return work_as_team(flow)


def _routes() -> Sequence[object]:
    from copydesk_plugins.teams.web.api import ROUTES

    return ROUTES


def _pages() -> object:
    from copydesk_plugins.teams.web.pages import pages

    return pages


def _command() -> object:
    from copydesk_plugins.teams.cli import team

    return team


@hookimpl
def register_workflows() -> list["Workflow"]:
    from copydesk import Workflow
    from copydesk_plugins.teams.agents import WORKFLOW_ID
    from copydesk_plugins.teams.job import Inputs, Settings

    team = Workflow(
        id=WORKFLOW_ID,
        name="Work as a team",
        description="Turns a goal into a plan of tasks, and has other agents carry them out.",
        run=_work,
        settings=Settings,
        inputs=Inputs,
        scopes=("content-read", "search", "content-write"),
        more_scopes=lambda settings: settings.tool_scopes,
        title=lambda job: job.prompt,
    )
    return [team]


@hookimpl
def register_agents() -> list[dict[str, Any]]:
    from copydesk_plugins.teams.agents import AGENTS

    return AGENTS


@hookimpl
def register_kinds() -> list["DefinitionKind[Any]"]:
    from copydesk_plugins.teams.library import TEAM_PROMPT

    return [TEAM_PROMPT]


@hookimpl
def register_apis() -> list[Api]:
    return [Api(id="teams", routes=_routes)]


@hookimpl
def register_pages() -> list[Pages]:
    return [Pages(id="teams", blueprint=_pages, menu=[MenuEntry("Teams", icon="people")])]


@hookimpl
def register_commands() -> list[Subcommand]:
    return [Subcommand(id="team", summary="Give a team of agents a goal, and steer it.", command=_command)]
