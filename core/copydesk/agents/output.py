"""Turning a reply into the value that an agent's `outputSchema` describes."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from copydesk import schemas
from copydesk.agents.candidates import candidates_in
from copydesk.agents.reshaping import is_beside_the_point, reshapings
from copydesk.agents.schema_cost import check_schema_cost, check_value_cost
from copydesk.errors import InvalidInput, ModelError
from copydesk.values import check_json

if TYPE_CHECKING:
    from jsonschema_rs import ValidationError, Validator

MAX_BACKTRACKS = 100_000


def check_output_schema(schema: Mapping[str, Any]) -> None:
    try:
        _validator(schema)
    except InvalidInput as error:
        raise schemas.invalid("The agent", {"config.outputSchema": [error.message]}) from error


def parse_output(text: str, schema: Mapping[str, Any], *, repair: bool = True) -> Any:
    """The whole JSON value in the text that fits the schema. Fences, prose and thoughts are ignored.

    Slips of spelling and shape are repaired unless told otherwise. What is cut off never is.
    """
    validator, faults = _validator(schema), []
    found = sorted(
        candidates_in(text), key=lambda each: (_is_echo(each.value, schema), each.is_aside, each.is_repaired)
    )
    for candidate in found:
        fault = _fault(candidate.value, schema, validator)
        if candidate.is_repaired and not repair:
            fault = "It is not valid JSON."
        if (
            repair
            and (fault or is_beside_the_point(candidate.value, schema))
            and _is_storable(candidate.value)
        ):
            meant = [(each, _fault(each, schema, validator)) for each in reshapings(candidate.value, schema)]
            if fitting := [value for value, flaw in meant if not flaw]:
                return min(fitting, key=lambda value: is_beside_the_point(value, schema))
            fault = fault and meant[0][1]
        if not fault:
            return candidate.value
        faults.append(fault)
    raise ModelError(f"The model's reply does not fit the schema: {faults[0]}", code="invalid")


def _is_echo(value: Any, schema: Mapping[str, Any]) -> bool:
    """Small models repeat the schema before they answer."""
    is_alike = isinstance(value, dict) and value.keys() <= schema.keys()
    return is_alike and "type" in value and value["type"] == schema["type"]


def _is_storable(value: Any) -> bool:
    try:
        check_json(value, "It")
    except InvalidInput:
        return False
    return True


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
