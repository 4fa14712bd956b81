"""Saving only what an admin has edited, so that a page left open undoes no restriction made since."""

import json
from typing import Any

from flask import request

from copydesk import schemas
from copydesk.values import json_object
from copydesk_web.backoffice.forms import Form


def shown(present: dict[str, Any]) -> str:
    """For the hidden field `shown`: the values that the form was first drawn with."""
    return request.form.get("shown") or json.dumps(present)


def edits(form: Form[Any], present: dict[str, Any]) -> dict[str, Any]:
    before = present | json_object(shown(present))
    return {
        key: _merged(before[key], typed, present[key]) if isinstance(typed, list) else typed
        for key, typed in schemas.dump(form.load()).items()
        if key in present and typed != before[key]
    }


def _merged(before: Any, typed: list[str], present: list[str]) -> list[str]:
    if not isinstance(before, list):
        return typed
    kept = [each for each in typed if each in present or each not in before]
    added_meanwhile = [each for each in present if each not in before and each not in typed]
    return kept + added_meanwhile or typed  # An empty list restricts nothing, and neither admin chose that.
