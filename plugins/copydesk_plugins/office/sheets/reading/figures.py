"""Numbers and dates as people in different countries write them."""

import contextlib
import datetime
import re

DECIMAL_MARKS = ".,"
DATE_ORDERS = ("DMY", "MDY")
CURRENCY = r"[$€£¥₹₺₴]|\b(?:EUR|USD|GBP|CHF|SEK|NOK|DKK|PLN|CZK|HUF|zł|Kč|Ft)\b|\bkr\b\.?"

_MOST_DIGITS = 15
_FIGURE = re.compile(
    rf"(?P<bracket>\()?(?P<before>[-−]?(?:(?:{CURRENCY})\s*)?[-−]?)(?P<digits>[0-9.,][0-9.,'’\s]*?)"
    rf"(?P<exponent>[Ee][-+][0-9]{{1,2}})?(?P<after>-?)\s?(?:{CURRENCY}|%)?(?(bracket)\))"
)
_DIGITS = {
    mark: re.compile(
        rf"(?:0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{other}'’\s][0-9]{{3}})+|(?=[{mark}]))(?:[{mark}][0-9]+)?"
    )
    for mark, other in (".,", ",.")
}
_DATE = re.compile(r"([0-9]{1,4})[-./]([0-9]{1,2})[-./]([0-9]{1,4})(?:[ T]([0-9]{1,2})(:[0-9:.]+)Z?)?")


def number_in(text: str, decimal_mark: str) -> float | None:
    """Not what a number would spoil: 007, +49 30, or more digits than a cell keeps."""
    figure = _FIGURE.fullmatch(text.strip()) if len(text) < 40 else None
    if not figure or not _DIGITS[decimal_mark].fullmatch(figure["digits"]):
        return None
    whole, _, fraction = figure["digits"].partition(decimal_mark)
    whole = re.sub("[^0-9]", "", whole)
    if len(whole) > _MOST_DIGITS:
        return None
    is_negative = figure["bracket"] or figure["after"] or {"-", "−"} & set(figure["before"])
    number = float(f"{'-' if is_negative else ''}{whole}.{fraction or 0}{figure['exponent'] or ''}")
    return float(f"{number / 100:.15g}") if "%" in text else number


def date_in(text: str, order: str) -> datetime.date | None:
    """It needs its full year. If that comes first, the order is plain without being told."""
    if not (found := _DATE.fullmatch(text.strip())):
        return None
    parts = dict(zip("YMD" if len(found[1]) == 4 else order, found.groups(), strict=False))
    with contextlib.suppress(ValueError, KeyError):
        day = f"{parts['Y']}-{parts['M']:0>2}-{parts['D']:0>2}"
        if found[4]:
            return datetime.datetime.fromisoformat(f"{day} {found[4]:0>2}{found[5]}")
        return datetime.date.fromisoformat(day)
    return None
