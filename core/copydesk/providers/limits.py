"""How much a connection may be asked, by all the runs of a site together."""

from dataclasses import dataclass
from typing import Annotated

from marshmallow.validate import Range


@dataclass(frozen=True, kw_only=True)
class ConnectionLimits:
    concurrent_calls: Annotated[int | None, Range(1, 10_000), "The most calls at once."] = None
    requests_per_minute: Annotated[int | None, Range(1, 1_000_000)] = None
    tokens_per_minute: Annotated[int | None, Range(1, 1_000_000_000), "Read and written together."] = None
