"""A Flask whose routes cost little until they are used."""

from collections.abc import Callable, Iterable
from typing import Any

from flask import Flask
from werkzeug.routing import Rule
from werkzeug.routing.rules import RulePart

_PARTS: dict[str, RulePart] = {}


class _LazyRule(Rule):
    """Werkzeug compiles two functions that spell each route's address. Most routes never need either."""

    def _compile_builder(self, append_unknown: bool = True) -> Callable[..., tuple[str, str]]:
        return _build_with_query if append_unknown else _build

    def _parse_rule(self, rule: str) -> Iterable[RulePart]:
        """Hundreds of routes share parts such as `api`, and none is ever changed."""
        return [
            _PARTS.setdefault(part.content if part.static else repr(part), part)
            for part in super()._parse_rule(rule)
        ]


def _build(rule: Rule, /, **values: Any) -> Any:
    rule._build = Rule._compile_builder(rule, False).__get__(rule)
    return rule._build(**values)


def _build_with_query(rule: Rule, /, **values: Any) -> Any:
    rule._build_unknown = Rule._compile_builder(rule, True).__get__(rule)
    return rule._build_unknown(**values)


class LeanFlask(Flask):
    url_rule_class = _LazyRule
