"""Numbers as people write them."""

import functools
import math
import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from .grid import as_text

ID_DIGITS = 12
"""So many digits in a run are a barcode or an id."""
EXACT_DIGITS = 15
_CURRENCY = r"[$€£¥₹]"
_NUMBER = re.compile(
    rf"(?P<before>{_CURRENCY} ?)?(?P<sign>-?)(?P<digits>[0-9.,][0-9.,' ]*?)"
    rf"(?P<exponent>[eE][-+]?[0-9]{{1,3}})?(?P<after> ?(?:{_CURRENCY}|%))?"
)
_NEGATIVE = re.compile(r"\((.+)\)|-(.+)|(.+)-")
_SPELLINGS = {
    mark: re.compile(
        rf"(0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?P<gap>[{other}' ])(?:[0-9]{{2}}(?P=gap))*[0-9]{{3}}"
        rf"(?:(?P=gap)[0-9]{{3}})*|(?=[{mark}][0-9]))(?:[{mark}](?P<decimals>[0-9]+))?"
    )
    for mark, other in (".,", ",.")
}
_DIGITS = re.compile(r"[0-9]+(?:[.,][0-9]+)*")


@dataclass(frozen=True)
class Number:
    readings: dict[str, int | float]
    """Its value for each decimal mark that it can have been written with."""
    before: str
    after: str
    places: dict[str, int]

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1

    @property
    def mark(self) -> str | None:
        """The decimal mark that it proves."""
        return next(iter(self.readings)) if len(self.readings) == 1 else None

    @property
    def unit(self) -> str:
        return (self.before + self.after).strip()

    def value(self, mark: str) -> int | float:
        return self.readings[self.mark or mark]


@functools.lru_cache(maxsize=1024)
def _read(text: str) -> Number | None:
    if not text.isascii():
        wide = (unicodedata.normalize("NFKC", c) if c.isspace() or "！" <= c <= "～" else c for c in text)
        text = "".join(wide).replace("−", "-").replace("’", "'")
    negative = _NEGATIVE.fullmatch(text)
    match = _NUMBER.fullmatch(next(filter(None, negative.groups())) if negative else text)
    if not match or (negative and match["sign"]) or (text.isdigit() and len(text) >= ID_DIGITS):
        return None
    readings, places, after = {}, {}, match["after"] or ""
    for mark, spelling in _SPELLINGS.items():
        if parts := spelling.fullmatch(match["digits"]):
            whole, decimals = re.sub(r"\D", "", parts[1]), parts["decimals"] or ""
            exact = Decimal(f"{whole or 0}.{decimals or 0}{match['exponent'] or ''}")
            value = float(exact.scaleb(-2) if "%" in after else exact)
            if len(whole) <= EXACT_DIGITS and math.isfinite(value):
                readings[mark] = tidy(-value if negative or match["sign"] else value)
                places[mark] = len(decimals)
    return Number(readings, match["before"] or "", after, places) if readings else None


def read_number(text: str) -> Number | None:
    return _read(text) if len(text) < 40 else None


def tidy(value: float) -> int | float:
    return int(value) if value.is_integer() and abs(value) < 10**EXACT_DIGITS else value


def is_code(text: str) -> bool:
    """Digits that are no quantity: 007, a barcode, 1.2.3."""
    return bool(_DIGITS.fullmatch(text)) and not read_number(text)


def spell_number(value: int | float, mark: str, model: Number | None) -> str:
    """With the model's currency and at least its decimal places, and so that it can be read in one way."""
    before, after = (model.before, model.after) if model else ("", "")
    exact = Decimal(as_text(abs(value))).scaleb(2 if "%" in after else 0)
    whole, _, decimals = format(exact, "f").partition(".")
    decimals = decimals.rstrip("0").ljust(model.places.get(mark, 0) if model else 0, "0")
    if len(whole) >= ID_DIGITS:
        decimals = decimals or "0"
    return f"{'-' * (value < 0)}{before}{whole}{mark * bool(decimals)}{decimals}{after}"
