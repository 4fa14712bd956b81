"""What the workflow is set to, and what one run of it is asked."""

from dataclasses import dataclass
from typing import Annotated, Literal

from marshmallow import ValidationError
from marshmallow.validate import Length, Range, Regexp

from copydesk import MemberAlias

Role = Literal["Planner", "Writer", "Editor", "ContinuityChecker"]
Task = Literal["whole", "plan", "write", "edit", "check"]
MAX_GUIDANCE = 10_000

_Alias = Annotated[str, Length(1, 100), MemberAlias]
_BookPath = Annotated[str, Length(max=500), Regexp(r"/books/[^/]+\Z", error="Give a path below /books.")]


@dataclass(frozen=True, kw_only=True)
class Settings:
    planner: Annotated[_Alias, "The alias of the agent that plans."] = "book-planner"
    writer: Annotated[_Alias, "Of the one that writes chapters."] = "book-writer"
    editor: Annotated[_Alias, "Of the one that revises them."] = "book-editor"
    continuity_checker: Annotated[_Alias, "Of the one that checks them."] = "book-checker"
    runs_at_once: Annotated[int, Range(1, 10_000), "For each author. Waiting runs count."] = 3

    def alias_of(self, role: Role) -> str:
        others = {"Planner": self.planner, "Writer": self.writer, "Editor": self.editor}
        return others.get(role, self.continuity_checker)


@dataclass(frozen=True, kw_only=True)
class Inputs:
    book: Annotated[_BookPath, "The book's path in your private space."]
    task: Annotated[Task, "The whole book, or one agent's part."] = "whole"
    chapter: Annotated[str, Length(max=500), "The path of the chapter to write, edit or check."] = ""
    guidance: Annotated[str, Length(max=MAX_GUIDANCE), "What the agents should heed in this run."] = ""

    def __post_init__(self) -> None:
        if self.task in ("write", "edit") and not self.chapter:
            raise ValidationError(f"Say which chapter to {self.task}.", "chapter")
        if self.task in ("whole", "plan") and self.chapter:
            raise ValidationError("This task covers every chapter, so name none.", "chapter")
