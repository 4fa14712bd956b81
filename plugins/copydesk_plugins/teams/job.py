"""What a team is set to, and what one session of it is given beside its goal."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from marshmallow import ValidationError
from marshmallow.validate import Length, Range

from copydesk import MemberAlias
from copydesk_plugins.teams.agents import ORCHESTRATOR
from copydesk_plugins.teams.file_names import safe_path

MAX_MEMBERS = 50
MAX_CONCURRENCY = 32
MAX_INPUT_FILES = 50
MAX_INPUT_CHARACTERS = 400_000

_Names = list[Annotated[str, Length(1, 100)]]


@dataclass(frozen=True, kw_only=True)
class Settings:
    instructions: Annotated[str, Length(max=100_000), "The orchestrator's system prompt."] = ORCHESTRATOR
    members: Annotated[_Names, Length(max=MAX_MEMBERS), MemberAlias, "The aliases of standard agents."] = (
        field(default_factory=list)
    )
    concurrency: Annotated[int, Range(1, MAX_CONCURRENCY), "How many tasks may run at once."] = 8
    tool_scopes: Annotated[
        _Names, Length(max=100), "Tool scopes that members may use, beside those for the site's pages."
    ] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class InputFile:
    name: Annotated[str, Length(1, 500)]
    content: str


@dataclass(frozen=True, kw_only=True)
class Inputs:
    files: Annotated[list[InputFile], Length(max=MAX_INPUT_FILES), "Texts that every task sees."] = field(
        default_factory=list
    )
    plan: Annotated[Any, "A plan to carry out, instead of making one."] = None
    plan_only: Annotated[bool, "Whether to pause before the first task, so that the plan can be edited."] = (
        False
    )
    approvals: Annotated[bool, "Whether each task waits for approval."] = False

    def __post_init__(self) -> None:
        if sum(len(file.content) for file in self.files) > MAX_INPUT_CHARACTERS:
            raise ValidationError(
                f"Input files may have {MAX_INPUT_CHARACTERS:,} characters in all.", "files"
            )

    @property
    def texts(self) -> dict[str, str]:
        """The files, by names that are safe and distinct."""
        texts: dict[str, str] = {}
        for file in self.files:
            name = safe_path(f"files/{file.name}").rpartition("/")[2]
            while name.lower() in map(str.lower, texts):
                name = f"_{name}"
            texts[name] = file.content
        return texts
