"""Loading and dumping what every run reads again, such as its agent. Marshmallow is slow at both.

Equal JSON may give the very same object, so never change one.
"""

import functools
import marshal
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from copydesk import schemas

T = TypeVar("T")

_MOST_BYTES = 10_000
_MARSHAL_VERSION = 2  # Later ones spell equal values in more ways than one.


def load_stored(cls: type[T], data: Any, what: str) -> T:
    try:
        spelled = marshal.dumps(data, _MARSHAL_VERSION)
    except ValueError:
        return schemas.load(cls, data, what)
    if len(spelled) > _MOST_BYTES:
        return schemas.load(cls, data, what)
    return cast(T, _loaded(cast(type, cls), spelled, what))


def dump_stored(value: Any) -> dict[str, Any]:
    return _dumped(_Same(value))


@dataclass(frozen=True, eq=False)
class _Same:
    value: Any

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.value is self.value


@functools.lru_cache(200)
def _loaded(cls: type, spelled: bytes, what: str) -> Any:
    return schemas.load(cls, marshal.loads(spelled), what)


@functools.lru_cache(32)
def _dumped(same: _Same) -> dict[str, Any]:
    return schemas.dump(same.value)
