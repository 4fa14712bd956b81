# ruff: noqa: B006
from collections.abc import Sequence
from typing import Any

import pytest

from copydesk import InvalidInput, tool


@tool()
def take(
    text: str,
    names: list[str] = [],
    steps: Sequence[str] = (),
    rows: list[dict[str, Any]] = [],
    values: dict[str, Any] = {},
    page: int = 1,
) -> None:
    """Take them."""


@pytest.mark.parametrize(
    ("name", "sent", "meant"),
    [
        ("text", 2030, "2030"),
        ("text", '["kept"]', '["kept"]'),
        ("page", None, 1),
        ("names", "me", ["me"]),
        ("names", "", []),
        ("names", '["a", "b"]', ["a", "b"]),
        ("names", "[draft]", ["[draft]"]),
        ("steps", "click Go", ["click Go"]),
        ("rows", {"op": "add"}, [{"op": "add"}]),
        ("rows", '{"op": "add"}', [{"op": "add"}]),
        ("values", '{"a": 1}', {"a": 1}),
    ],
    ids=range(11),
)
def test_an_argument_is_taken_as_it_was_plainly_meant(name, sent, meant):
    assert take._checked({"text": "x", name: sent})[name] == meant


@pytest.mark.parametrize(
    ("name", "sent"),
    [("text", None), ("text", True), ("page", "first"), ("values", "a"), ("rows", '[{"a": NaN}]')],
)
def test_what_is_unclear_is_still_refused(name, sent):
    with pytest.raises(InvalidInput, match=name):
        take._checked({"text": "x", name: sent})
