"""Axes that end on round numbers."""

import math

MAX_STEPS = 4


def ticks(highest: float, *, whole: bool = False) -> list[float]:
    """From zero to at least `highest`, in steps of 1, 2 or 5 times a power of ten."""
    least = max((highest or 1) / MAX_STEPS, 1 if whole else 0)
    power = 10 ** math.floor(math.log10(least))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
    steps = max(math.ceil(round(highest / step, 9)), 1)
    return [float(f"{number * step:.12g}") for number in range(steps + 1)]


def short(value: float) -> str:
    """As an axis has room for it: 1.5M, 20k, 0.005."""
    size, unit = next((each for each in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if value >= each[0]), (1, ""))
    return f"{value / size:.10f}".rstrip("0").rstrip(".") + unit
