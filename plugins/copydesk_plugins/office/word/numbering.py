"""Lists: making new ones, and working out the numbers that Word shows for those that there are."""

import itertools
import re
from typing import Any, NamedTuple

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.parts.numbering import NumberingPart

from ..runs import W
from .markup import Element, find, is_on, number, place, properties, put, value, w
from .styles import Styles

LEVELS = 9
INDENT = 400

_ROMAN = dict(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ["m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"],
        strict=True,
    )
)


class Place(NamedTuple):
    list_id: str
    level: int


class Numbering:
    def __init__(self, main: Any, styles: Styles) -> None:
        self._main = main
        self._styles = styles
        kind = RELATIONSHIP_TYPE.NUMBERING
        parts = [
            each.target_part for each in main.rels.values() if each.reltype == kind and not each.is_external
        ]
        self._root = parts[0].element if parts else w("numbering")
        self._has_part = bool(parts)
        self._lists = {each.get(f"{W}numId"): each for each in self._root.iterchildren(f"{W}num")}
        self._plans = {
            each.get(f"{W}abstractNumId"): each for each in self._root.iterchildren(f"{W}abstractNum")
        }
        self._list_keys = itertools.count(int(_next_key(self._lists)))
        self._own_plans: dict[int | None, str] = {}
        self._counts: dict[Element, dict[int, int]] = {}
        self._begun: set[Place] = set()

    def place_of(self, paragraph: Element) -> Place | None:
        list_id = self._styles.effective(paragraph, "pPr/numPr/numId")
        level = number(self._styles.effective(paragraph, "pPr/numPr/ilvl"))
        return Place(list_id, min(max(level, 0), LEVELS - 1)) if list_id in self._lists else None

    def is_ordered(self, at: Place) -> bool:
        return value(self._level(at), "numFmt") != "bullet"

    def has_level(self, at: Place) -> bool:
        return self._level(at) is not None

    def new_list(self, *, ordered: bool, level: int = 0, start: int = 1, top: int = 0) -> Place:
        """`top` is the level that counts 1, 2, 3. Those below it have letters and Roman numerals."""
        if not self._has_part:
            name = PackURI("/word/numbering.xml")
            part = NumberingPart(name, CONTENT_TYPE.WML_NUMBERING, self._root, self._main.package)
            self._main.relate_to(part, RELATIONSHIP_TYPE.NUMBERING)
            self._has_part = True
        kind = top % 3 if ordered else None
        if kind not in self._own_plans:
            key = self._own_plans[kind] = _next_key(self._plans)
            self._plans[key] = place(self._root, _plan(key, top, ordered=ordered))
        key = str(next(self._list_keys))
        restart = w("lvlOverride", w("startOverride", val=start), ilvl=level) if ordered else None
        plan = w("abstractNumId", val=self._own_plans[kind])
        self._lists[key] = place(self._root, w("num", plan, restart, numId=key))
        return Place(key, level)

    def next_label(self, paragraph: Element) -> str:
        """`-`, `3.`, `(a)` or the like. Ask for each paragraph once, in the document's order."""
        at = self.place_of(paragraph)
        if at is None or (level := self._level(at)) is None:
            return ""
        counts = self._counts.setdefault(self._plan_of(at.list_id), {})
        restart = value(self._override(at), "startOverride")
        if restart and at not in self._begun:
            counts[at.level] = number(restart)
        else:
            counts[at.level] = counts[at.level] + 1 if at.level in counts else number(value(level, "start"))
        self._begun.add(at)
        for deeper in range(at.level + 1, LEVELS):
            counts.pop(deeper, None)
        if not self.is_ordered(at):
            return "-"

        def spelt(match: re.Match[str]) -> str:
            index = int(match[1]) - 1
            other = self._level(Place(at.list_id, index))
            count = counts.setdefault(index, number(value(other, "start"), 1))
            return _spelt(count, "decimal" if is_on(level, "isLgl") else value(other, "numFmt"))

        return re.sub(r"%([1-9])", spelt, value(level, "lvlText"))

    def _plan_of(self, list_id: str) -> Element:
        plan = self._plans.get(value(self._lists.get(list_id), "abstractNumId"))
        if link := value(plan, "numStyleLink"):
            return next((each for each in self._plans.values() if value(each, "styleLink") == link), plan)
        return plan

    def _override(self, at: Place) -> Element:
        return self._lists[at.list_id].find(f"{W}lvlOverride[@{W}ilvl='{at.level}']")

    def _level(self, at: Place) -> Element:
        own, plan = find(self._override(at), "lvl"), self._plan_of(at.list_id)
        return own if own is not None or plan is None else plan.find(f"{W}lvl[@{W}ilvl='{at.level}']")


def enlist(paragraph: Element, at: Place) -> None:
    put(properties(paragraph), w("numPr", w("ilvl", val=at.level), w("numId", val=at.list_id)))


def _next_key(taken: dict[str, Element]) -> str:
    return str(max(map(number, filter(None, taken)), default=0) + 1)


def _plan(key: str, top: int, *, ordered: bool) -> Element:
    levels = (
        w(
            "lvl",
            w("start", val=1),
            w(
                "numFmt",
                val=("decimal", "lowerLetter", "lowerRoman")[(level - top) % 3] if ordered else "bullet",
            ),
            w("lvlText", val=f"%{level + 1}." if ordered else "•–"[level % 2]),
            w("lvlJc", val="left"),
            w("pPr", w("ind", left=INDENT * (level + 1), hanging=INDENT if ordered else 280)),
            ilvl=level,
        )
        for level in range(LEVELS)
    )
    return w("abstractNum", w("multiLevelType", val="multilevel"), *levels, abstractNumId=key)


def _spelt(count: int, kind: str) -> str:
    if not 0 < count < 4000 or not kind.endswith(("Letter", "Roman")):
        return f"{count:02}" if kind == "decimalZero" else str(count)
    text = ""
    if kind.endswith("Letter"):
        text = chr(ord("a") + (count - 1) % 26) * ((count + 25) // 26)
    else:
        for worth, letters in _ROMAN.items():
            times, count = divmod(count, worth)
            text += letters * times
    return text.upper() if kind.startswith("upper") else text
