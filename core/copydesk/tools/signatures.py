"""From a function's signature and docstring to the JSON Schema that a model is shown.

`langchain_core.tools` can do all of this, but takes a second and 40 MB to import.
"""

import inspect
import re
import typing
from collections.abc import Callable, Collection
from typing import Annotated, Any

from langchain_core.utils.json_schema import dereference_refs
from pydantic import BaseModel, Field, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema

from copydesk.errors import InvalidInput

_DESCRIBED_ARGUMENT = re.compile(r"^ {4}(\w+)(?: \(.*\))?: (.*(?:\n {5,}.*)*)", re.MULTILINE)


def arguments_model(function: Callable[..., Any], hidden: Collection[str]) -> type[BaseModel]:
    hints = typing.get_type_hints(function, include_extras=True)
    described = dict(_DESCRIBED_ARGUMENT.findall((inspect.getdoc(function) or "").partition("Args:\n")[2]))
    fields: dict[str, Any] = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if name not in hidden:
            hint = hints.get(name, Any)
            if name in described:
                hint = Annotated[hint, Field(description=" ".join(described[name].split()))]
            fields[name] = (hint, ... if parameter.default is parameter.empty else parameter.default)
    return create_model("Arguments", **fields)


def wrong_arguments(tool_id: str, error: ValidationError) -> InvalidInput:
    faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
    return InvalidInput(f"Wrong arguments for {tool_id}. {faults}.")


class _WithoutTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema(model: type[BaseModel]) -> dict[str, Any]:
    """Without references, which several providers refuse, or titles, which only cost tokens."""
    schema = dereference_refs(model.model_json_schema(schema_generator=_WithoutTitles))
    return {key: value for key, value in schema.items() if key not in ("$defs", "title", "description")}
