"""Where shapes are."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from ..values import EMU_PER_CM

_GAP = round(0.7 * EMU_PER_CM)
_MOST_IN_A_ROW = 5


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    def mapped(self, source: "Box", target: "Box") -> "Box":
        """Where it is once `source` has been moved and stretched to be `target`."""
        across = target.width / source.width if source.width else 1
        down = target.height / source.height if source.height else 1
        x, y = target.x + (self.x - source.x) * across, target.y + (self.y - source.y) * down
        return Box(round(x), round(y), round(self.width * across), round(self.height * down))

    def holding(self, width: float, height: float) -> "Box":
        """The largest box of those proportions, in its middle."""
        scale = min(self.width / width, self.height / height)
        return self.middle(round(width * scale), round(height * scale))

    def middle(self, width: int, height: int) -> "Box":
        return Box(self.x + (self.width - width) // 2, self.y + (self.height - height) // 2, width, height)

    def tiles(self, count: int) -> list["Box"]:
        rows = math.ceil(count / _MOST_IN_A_ROW)
        columns = math.ceil(count / rows)
        across, down = (self.width + _GAP) // columns, (self.height + _GAP) // rows
        width, height = max(across - _GAP, 1), max(down - _GAP, 1)
        return [
            Box(self.x + n % columns * across, self.y + n // columns * down, width, height)
            for n in range(count)
        ]

    def shared_area(self, other: "Box") -> int:
        width = min(self.right, other.right) - max(self.x, other.x)
        return max(width, 0) * max(min(self.bottom, other.bottom) - max(self.y, other.y), 0)


def around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*((box.x, box.y, box.right, box.bottom) for box in boxes), strict=True)
    return Box(min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops))
