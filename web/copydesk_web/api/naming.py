"""What the OpenAPI document calls each schema."""

import itertools
import re
from typing import Any

from apispec.ext.marshmallow import resolver
from apispec.ext.marshmallow.common import resolve_schema_cls


class SchemaNames:
    """A plugin's class may be named like any other. Each after the first gets a number."""

    def __init__(self) -> None:
        self._holders: dict[str, object] = {}

    def __call__(self, schema: Any) -> str:
        shape, plain = resolve_schema_cls(schema), re.sub(r"\W", "_", resolver(schema), flags=re.ASCII)
        names = itertools.chain([plain], (f"{plain}{number}" for number in itertools.count(2)))
        return next(name for name in names if self._holders.setdefault(name, shape) is shape)
