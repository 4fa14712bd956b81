"""A prompt's definition, and the fields that it is offered on."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Annotated, Literal

from marshmallow.validate import Length, Range, Regexp

from copydesk.content.languages import split_variant
from copydesk.definitions.callouts import Rule, admits_more, shared_widenings
from copydesk.definitions.definition import Kind, Shift
from copydesk.providers.profiles import ContextIds, GuardrailIds, Names, ProfileId
from copydesk.schemas import Filter, Numbered


@dataclass(frozen=True, kw_only=True)
class FieldRule:
    property_editor_ui_aliases: Names | None = None
    property_aliases: Annotated[Names | None, "Names of fields."] = None
    content_type_aliases: Annotated[Names | None, "Types of pages."] = None

    def matches(self, editors: Collection[str], name: str, page_type: str) -> bool:
        dimensions = (
            (self.property_editor_ui_aliases, editors),
            (self.property_aliases, [name, split_variant(name)[0]]),
            (self.content_type_aliases, [page_type]),
        )
        return all(
            not listed or {*map(str.casefold, listed)} & {*map(str.casefold, values)}
            for listed, values in dimensions
        )


@dataclass(frozen=True, kw_only=True)
class PromptScope:
    allow_rules: Annotated[list[FieldRule], Length(max=1000)] = field(default_factory=list)
    deny_rules: Annotated[list[FieldRule], Length(max=1000)] = field(default_factory=list)

    def covers(self, editors: Collection[str], name: str, page_type: str) -> bool:
        """Unlike an agent's scope, one without allow rules covers nothing."""
        allowed, denied = (
            any(rule.matches(editors, name, page_type) for rule in rules)
            for rules in (self.allow_rules, self.deny_rules)
        )
        return allowed and not denied


@dataclass(frozen=True, kw_only=True)
class Prompt:
    instructions: Annotated[
        str, Length(1, 200_000), Regexp(r"\s*\S", error="Must not be blank."), "With {{variable}} slots."
    ]
    description: Annotated[str | None, Length(max=1000)] = None
    profile_id: Annotated[ProfileId, Filter("profileId")] = None
    context_ids: ContextIds = field(default_factory=list)
    guardrail_ids: GuardrailIds = field(default_factory=list)
    tags: Names = field(default_factory=list)
    is_active: Annotated[bool, Filter("isActive")] = True
    include_entity_context: Annotated[bool, "Whether the model is shown the page."] = True
    option_count: Annotated[int, Range(0, 20), "0 only informs, and 2 or more offer a choice."] = 1
    display_mode: Annotated[Literal["PropertyAction", "TipTapTool"], Numbered] = "PropertyAction"
    scope: Annotated[PromptScope | None, "Without allow rules, it is offered nowhere."] = None


def _widenings(shift: Shift[Prompt]) -> Iterator[str]:
    old, new = shift.old, shift.new
    yield from shared_widenings(shift)
    if old and new.include_entity_context and not old.include_entity_context:
        yield "It shows the model the whole page."
    if old and old.scope != new.scope and admits_more(*_rules(old.scope), *_rules(new.scope)):
        yield "Its scope rules offer it on more fields."


def _rules(scope: PromptScope | None) -> list[list[Rule]]:
    return [
        [
            (rule.property_editor_ui_aliases, rule.property_aliases, rule.content_type_aliases)
            for rule in rules
        ]
        for rules in ((scope.allow_rules, scope.deny_rules) if scope else ([], []))
    ]


PROMPT = Kind(name="prompt", body=Prompt, widenings=_widenings)
