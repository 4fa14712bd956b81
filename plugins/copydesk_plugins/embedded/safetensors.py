"""Reads safetensors files a few rows at a time. The `safetensors` package needs PyTorch for bfloat16."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import orjson
from numpy.typing import NDArray

_STORED_AS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_VALUES_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Tensor:
    name: str
    dtype: str
    shape: tuple[int, ...]
    file: Path
    offset: int

    def rows(self, multiple_of: int = 1) -> Iterator[NDArray[np.float32]]:
        """Yield the values in blocks of whole rows. A vector is one row."""
        width = self.shape[-1]
        height = self.shape[0] if len(self.shape) > 1 else 1
        step = max(1, _VALUES_AT_ONCE // width // multiple_of) * multiple_of
        with self.file.open("rb") as file:
            file.seek(self.offset)
            for start in range(0, height, step):
                count = min(step, height - start)
                values = np.fromfile(file, _STORED_AS[self.dtype], count * width)
                if values.size < count * width:
                    raise ValueError(f"{self.file.name} is cut short")
                if self.dtype == "BF16":  # the upper half of a float32
                    values = (values.astype(np.uint32) << 16).view(np.float32)
                yield values.astype(np.float32, copy=False).reshape(count, width)


def tensors_in(path: Path, ignoring: str | None = None) -> list[Tensor]:
    with path.open("rb") as file:
        header_size = int.from_bytes(file.read(8), "little")
        if not 0 < header_size < min(path.stat().st_size, 100_000_000):
            raise ValueError(f"{path.name} is not a safetensors file")
        header = orjson.loads(file.read(header_size))
    header.pop("__metadata__", None)
    header = {name: entry for name, entry in header.items() if name.rpartition(".")[2] != ignoring}
    if unknown := {entry["dtype"] for entry in header.values()} - _STORED_AS.keys():
        raise ValueError(f"{path.name} holds weights of type {min(unknown)}")
    return [
        Tensor(name, entry["dtype"], tuple(entry["shape"]), path, 8 + header_size + entry["data_offsets"][0])
        for name, entry in header.items()
    ]
