"""The prompt library: texts that are kept for use in many sessions."""

from dataclasses import dataclass
from typing import Annotated, Literal

from marshmallow.validate import Length

from copydesk import DefinitionKind
from copydesk_plugins.teams.plans.plan import MAX_TEXT_LENGTH

PromptType = Literal["system", "session", "team", "task"]


@dataclass(frozen=True, kw_only=True)
class TeamPrompt:
    type: Annotated[
        PromptType, "An agent's system prompt, a session's goal, a team's notes or a task's description."
    ]
    content: Annotated[str, Length(1, MAX_TEXT_LENGTH)]


TEAM_PROMPT = DefinitionKind(name="team-prompt", body=TeamPrompt)
