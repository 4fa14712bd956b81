"""Turning a reply into the value that an agent's `outputSchema` describes."""

import json
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from copydesk import schemas
from copydesk.agents.schema_cost import check_schema_cost, check_value_cost
from copydesk.errors import InvalidInput, ModelError
from copydesk.values import check_json

if TYPE_CHECKING:
    from jsonschema_rs import ValidationError, Validator

MAX_BACKTRACKS = 100_000

_OPENING = re.compile(r"[{\[]")
_LOOKS_LIKE_JSON = re.compile(r'\{\s*(["}]|$)|\[\s*([\[{"\]\d]|$)')


def check_output_schema(schema: Mapping[str, Any]) -> None:
    try:
        _validator(schema)
    except InvalidInput as error:
        raise schemas.invalid("The agent", {"config.outputSchema": [error.message]}) from error


def parse_output(text: str, schema: Mapping[str, Any]) -> Any:
    """The first JSON value in the text that fits the schema. Fences and prose around it are ignored."""
    if not text.strip():
        raise ModelError("The model's reply was empty. Try again, or use another model.", code="empty")
    validator, fault = _validator(schema), None
    for value in _values_in(text):
        if not (fault := _fault(value, schema, validator)):
            return value
    if fault:
        raise ModelError(f"The model's reply does not fit the schema: {fault}", code="invalid")
    raise ModelError(f"The model's reply holds no JSON: {text[:200]!r}", code="no_json")


def _values_in(text: str) -> list[Any]:
    decoder, position = json.JSONDecoder(strict=False), 0
    try:
        return [decoder.decode(text)]
    except (ValueError, RecursionError):
        values: list[Any] = []
    while opening := _OPENING.search(text, position):
        try:
            value, position = decoder.raw_decode(text, opening.start())
            values.append(value)
        except (ValueError, RecursionError) as error:
            # A whole value inside a broken one is not the answer, so the search must end here.
            if _LOOKS_LIKE_JSON.match(text, opening.start()):
                if values:
                    break
                raise _broken(text, error) from error
            position = opening.end()
    return values


def _broken(text: str, error: Exception) -> ModelError:
    if isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated") or not text[error.pos :].strip()
    ):
        return ModelError("The model's JSON stops before its end. Allow it more tokens.", code="truncated")
    return ModelError(f"The model's reply is not valid JSON: {error}", code="invalid")


def _validator(schema: Mapping[str, Any]) -> "Validator":
    from jsonschema_rs import Draft202012Validator, FancyRegexOptions, ValidationError

    check_schema_cost(schema)
    limits = FancyRegexOptions(backtrack_limit=MAX_BACKTRACKS)
    try:
        # Unless it is offline, it downloads or reads whatever a `$ref` or `$schema` names.
        return Draft202012Validator(dict(schema), offline=True, pattern_options=limits)
    except ValueError as error:
        fault = _described(error) if isinstance(error, ValidationError) else f"{error}."
        raise InvalidInput(f"The schema cannot be used: {fault}") from error


def _fault(value: Any, schema: Mapping[str, Any], validator: "Validator") -> str | None:
    from jsonschema_rs import ValidationError

    try:
        check_json(value, "It")
        check_value_cost(schema, value)
        validator.validate(value)
    except InvalidInput as unusable:
        return unusable.message
    except ValidationError as error:
        return _described(error)
    return None


def _described(error: "ValidationError") -> str:
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in error.instance_path)
    # The message starts with the value, however long, and ends with what is wrong with it.
    message = error.message if len(error.message) <= 200 else f"{error.message[:80]}…{error.message[-120:]}"
    return f"{message} (at ${path:.200})."
