"""Taking a model's arguments as they were plainly meant."""

import contextlib
import json
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from copydesk.errors import InvalidInput
from copydesk.values import check_json


def loosely_validated(model: type[BaseModel], arguments: Mapping[str, Any]) -> BaseModel:
    """Only an argument that is refused as it stands is read in another way."""
    try:
        return model.model_validate(arguments)
    except ValidationError as error:
        meant = dict(arguments)
        for fault in error.errors():
            name = str(fault["loc"][0]) if len(fault["loc"]) == 1 else ""
            if name not in meant:
                continue
            if meant[name] is None and not model.model_fields[name].is_required():
                del meant[name]
            else:
                meant[name] = _as_meant(fault["type"], meant[name])
        return model.model_validate(meant)


def _as_meant(fault: str, value: Any) -> Any:
    if fault == "string_type":
        return str(value) if type(value) in (int, float) else value
    if fault not in ("list_type", "sequence_str", "is_instance_of", "dict_type"):
        return value
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with contextlib.suppress(ValueError, RecursionError, InvalidInput):
            check_json(parsed := json.loads(value), "An argument")
            value = parsed
    if fault == "dict_type" or not isinstance(value, str | dict):
        return value
    return [value] if value else []
