"""Selectors in an editor's words."""

import dataclasses
from dataclasses import dataclass
from typing import Annotated, get_args

from flask import request
from marshmallow.validate import Length

from copydesk.content.items import Status
from copydesk.content.selectors import split_selector
from copydesk_web.backoffice.forms import Control, Option
from copydesk_web.context import actor, site

WORDS = {
    "under": "Is under",
    "not:under": "Is not under",
    "type": "Has the type",
    "not:type": "Does not have the type",
    "status": "Has the status",
    "not:status": "Does not have the status",
    "missing": "Lacks the field",
    "not:missing": "Has the field",
    "contains": "Contains the exact text",
    "not:contains": "Does not contain the text",
    "search": "Matches the search",
    "not:search": "Does not match the search",
    "path": "Is the page",
    "not:path": "Is not the page",
}
_EXAMPLES = {
    "under": "A path, such as /news",
    "path": "A path, such as /about",
    "missing": "A field, such as description",
    "contains": "Capitals count",
    "search": "Any of these words",
}


@dataclass(frozen=True, kw_only=True)
class Rule:
    """One without a value is ignored."""

    test: str = "under"
    value: Annotated[str, Length(max=900)] = ""

    @staticmethod
    def of(selector: str) -> "Rule":
        name, value, wanted = split_selector(selector)
        return Rule(test=name if wanted else f"not:{name}", value=value)

    @property
    def selector(self) -> str:
        return f"{self.test}:{self.value}"

    @property
    def words(self) -> str:
        return WORDS.get(self.test, self.test)


def rules_of(selectors: list[str]) -> list[Rule]:
    return [rule for rule in map(Rule.of, selectors) if rule.test != "all"]


def suit_values_to_tests(rows: Control) -> None:
    """Offer the types or the statuses where a rule asks for one, and an example elsewhere."""
    for test, value in (row.children for row in rows.children):
        name = test.text.removeprefix("not:")
        value.hint = dataclasses.replace(value.hint, placeholder=_EXAMPLES.get(name, ""))
        if choices := _choices(name):
            # To drop a value that matches nothing would widen the job, unless its test has just changed.
            unknown = "" if request.form.get("_reshape") == "" else value.text
            value.text = next((each for each in choices if each.casefold() == value.text.casefold()), unknown)
            offered = filter(None, dict.fromkeys([*choices, value.text]))
            value.widget, value.options = "select", [Option(each, each) for each in offered]


def _choices(name: str) -> list[str]:
    if name == "type":
        return site().content.types(actor())
    return list(get_args(Status)) if name == "status" else []
