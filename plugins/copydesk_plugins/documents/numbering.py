"""The numbers of a Word document's lists and clauses. Its file holds only the rules for counting them."""

import re
from typing import Any

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_LEVELS = 9
_ONES = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_LARGEST_IN_LETTERS = 99


def value_of(element: Any, path: str) -> str | None:
    found = None if element is None else element.find(re.sub(r"\b(?=[a-z])", W, path))
    return None if found is None else found.get(f"{W}val", "1")


class Numbering:
    def __init__(self, rules: Any, styles: Any) -> None:
        self._styles = {each.get(f"{W}styleId"): each for each in styles.iter(f"{W}style")}
        self._lists = {each.get(f"{W}numId"): each for each in rules.iter(f"{W}num")}
        self._schemes = {each.get(f"{W}abstractNumId"): each for each in rules.iter(f"{W}abstractNum")}
        self._counts: dict[Any, dict[int, int]] = {}
        """By scheme and level: lists that share a scheme count on from each other."""
        self._begun: set[tuple[Any, int]] = set()

    def next_label(self, paragraph: Any) -> str:
        """Such as "2.1", "(b)" or "-", if it has one. Paragraphs must come in their order."""
        own = self._lists.get(self._setting(paragraph, "numId"))
        depth = int(self._setting(paragraph, "ilvl") or 0)
        if own is None or (scheme := self._scheme(own)) is None:
            return ""
        levels = {
            int(each.get(f"{W}ilvl", 0)): each for part in (scheme, own) for each in part.iter(f"{W}lvl")
        }

        def start(level: int) -> int:
            return int(value_of(levels.get(level), "start") or 1)

        counts = {level: count for level, count in self._counts.get(scheme, {}).items() if level <= depth}
        counts = {level: start(level) for level in range(min(depth, _LEVELS))} | counts
        counts[depth] = counts[depth] + 1 if depth in counts else start(depth)
        restart = value_of(own.find(f"{W}lvlOverride[@{W}ilvl='{depth}']"), "startOverride")
        if restart and (own, depth) not in self._begun:
            counts[depth] = int(restart)
        self._counts[scheme] = counts
        self._begun.add((own, depth))
        if value_of(levels.get(depth), "numFmt") == "bullet":
            return "-"

        def written(place: re.Match[str]) -> str:
            level, is_legal = int(place[1]) - 1, value_of(levels[depth], "isLgl") == "1"
            return _written(
                counts.get(level, 1), "" if is_legal else value_of(levels.get(level), "numFmt") or ""
            )

        return re.sub(r"%(\d)", written, value_of(levels.get(depth), "lvlText") or "")

    def _setting(self, paragraph: Any, name: str) -> str | None:
        """Its own, or else its style's."""
        holder, style = paragraph, value_of(paragraph, "pPr/pStyle")
        for _ in range(_LEVELS * 2):  # Styles may be based on each other in a circle.
            if (value := value_of(holder, f"pPr/numPr/{name}")) or style not in self._styles:
                return value
            holder, style = self._styles[style], value_of(self._styles[style], "basedOn")
        return None

    def _scheme(self, own: Any) -> Any:
        scheme = self._schemes.get(value_of(own, "abstractNumId"))
        if style := value_of(scheme, "numStyleLink"):
            linked = self._lists.get(value_of(self._styles.get(style), "pPr/numPr/numId"))
            return self._schemes.get(value_of(linked, "abstractNumId"))
        return scheme


def _written(number: int, form: str) -> str:
    if not (form.endswith(("Letter", "Roman")) and 0 < number <= _LARGEST_IN_LETTERS):
        return {"none": "", "decimalZero": f"{number:02}"}.get(form, str(number))
    if form.endswith("Letter"):
        text = chr(ord("A") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        text = _ONES[number // 10].translate(str.maketrans("IVX", "XLC")) + _ONES[number % 10]
    return text.lower() if form.startswith("lower") else text
