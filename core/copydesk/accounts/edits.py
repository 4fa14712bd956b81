"""Changing part of a user or a group."""

from collections.abc import Collection, Mapping
from typing import Any

from copydesk import schemas


def overlay(old: Any, changes: Mapping[str, Any], nullable: Collection[str] = ()) -> dict[str, Any]:
    """What is omitted stays as it is. Going back to a default, such as no roots, would widen rights."""
    document = schemas.dump(old)
    given = schemas.match_keys(changes, list(document))
    return document | {key: value for key, value in given.items() if value is not None or key in nullable}


def changed(old: Any, new: Any) -> dict[str, Any]:
    """For the audit log: each field that differs, with both its values."""
    before, after = schemas.dump(old), schemas.dump(new)
    return {key: {"from": before[key], "to": value} for key, value in after.items() if value != before[key]}
