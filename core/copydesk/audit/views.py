"""An entry as the API shows it: its own fields, and those that clients of Umbraco.AI look for besides."""

import dataclasses
import typing
from datetime import datetime
from typing import Any

from copydesk.audit.entries import SNAPSHOTS, AuditEntry

_FIELDS = typing.get_type_hints(AuditEntry, include_extras=True) | {
    "capability": str | None,
    "end_time": datetime | None,
    "total_tokens": int,
}


def _shape(name: str, fields: dict[str, Any]) -> type:
    return dataclasses.make_dataclass(name, fields.items(), frozen=True, kw_only=True)


AuditDetail = _shape("AuditDetail", _FIELDS)
AuditItem = _shape("AuditItem", {name: hint for name, hint in _FIELDS.items() if name not in SNAPSHOTS})
