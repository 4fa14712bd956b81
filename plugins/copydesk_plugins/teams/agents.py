"""The agents that `copydesk init` creates: a team, and its members."""

from typing import Any

WORKFLOW_ID = STOCK_TEAM = "team"
ORCHESTRATOR_ROLE = "Orchestrator"
TAG = "teams"
"""An import replaces only the agents that have it."""

ORCHESTRATOR = """\
You lead a team of agents. You split a goal into as few tasks as it needs, and give each to the agent \
who suits it best."""


def _member(name: str, role: str, goal: str, instructions: str, *scopes: str) -> dict[str, Any]:
    return {
        "alias": f"team-{name}",
        "name": role,
        "description": goal,
        "hidden": True,
        "tags": [TAG],
        "config": {"$type": "standard", "instructions": instructions, "allowedToolScopeIds": list(scopes)},
    }


_MEMBERS = [
    _member(
        "writer",
        "Writer",
        "Writes and revises texts.",
        "You are a writer. Write the text itself, in plain and concrete words. Keep to the facts that you "
        "are given, and invent none.",
    ),
    _member(
        "reviewer",
        "Reviewer",
        "Checks finished work against the goal.",
        "You review other agents' work against the goal. Say what is wrong or missing, and how to mend it. "
        "If nothing is, say so.",
    ),
    _member(
        "designer",
        "Designer",
        "Works out the structure and look of a page or a campaign.",
        "You are a designer. Decide on structure, order and look, clearly enough for others to build on.",
    ),
    _member(
        "engineer",
        "Engineer",
        "Writes code, markup and data files.",
        "You are an engineer. Deliver whole files that work, without placeholders.",
    ),
    _member(
        "step-extractor",
        "Step extractor",
        "Lists reusable steps towards a goal.",
        "You turn a goal, or work that was done, into a short numbered list of steps that could be used "
        "again for similar goals.",
    ),
    _member(
        "prompt-engineer",
        "Prompt engineer",
        "Writes better system prompts for other agents.",
        'You write short, specific system prompts. To give one to an agent, put it in "team": '
        '{"prompts": [{"agent": "its name", "system_prompt": "..."}]}.',
    ),
    _member(
        "site-editor",
        "Site editor",
        "Finds, reads and changes the site's pages. Nobody else can.",
        "You work on the site's pages with your tools. Read a page before you change it, and change only "
        "what the task asks for. Your edits wait for review.",
        "content-read",
        "search",
        "content-write",
    ),
]

AGENTS = [
    {
        "alias": STOCK_TEAM,
        "name": "Team",
        "description": "Turns a goal into a plan of tasks, and has its agents carry them out.",
        "agentType": "orchestrated",
        "hidden": True,
        "tags": [TAG],
        "config": {
            "$type": "orchestrated",
            "workflowId": WORKFLOW_ID,
            "settings": {"instructions": ORCHESTRATOR, "members": [each["alias"] for each in _MEMBERS]},
        },
    },
    *_MEMBERS,
]
