"""The team of a bundle that carries none. A new site's agents have the same names, so plans run on both."""

from typing import Any

_MEMBERS = {
    "Writer": ("Writes and revises texts.", "Write the text itself, in plain words. Invent no facts."),
    "Reviewer": ("Checks finished work.", "Say what is wrong or missing, and how to mend it."),
    "Designer": ("Works out structure and look.", "Decide clearly enough for others to build on."),
    "Engineer": ("Writes code, markup and data.", "Deliver whole files that work, without placeholders."),
    "Step extractor": ("Lists reusable steps.", "Give a short numbered list that suits similar goals."),
    "Prompt engineer": (
        "Writes system prompts for other agents.",
        'Give one as "team": {"prompts": [{"agent": "its name", "system_prompt": "..."}]}.',
    ),
}

_AGENTS: list[dict[str, Any]] = [
    {
        "alias": f"team-{role.lower().replace(' ', '-')}",
        "name": role,
        "description": goal,
        "config": {"instructions": instructions},
    }
    for role, (goal, instructions) in _MEMBERS.items()
]

STOCK_TEAM: list[dict[str, Any]] = [
    {
        "alias": "team",
        "name": "Team",
        "description": "Turns a goal into a plan of tasks.",
        "config": {
            "settings": {
                "instructions": "Use as few tasks as the goal needs, each for the agent who suits it best.",
                "members": [each["alias"] for each in _AGENTS],
            }
        },
    },
    *_AGENTS,
]
