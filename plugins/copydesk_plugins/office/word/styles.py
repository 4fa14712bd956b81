"""A document's styles. They are found by name or by purpose, since their ids are in the author's language."""

import collections
import copy
import functools
from collections.abc import Iterator

from copydesk import InvalidInput

from ..runs import W, text_of
from . import look
from .markup import Element, children, find, look_of, number, value, w

_NOT_BODY = ("title", "quot", "code", "caption", "toc", "contents", "list", "preformatted", "bibliography")
_OTHER_NAMES = {
    "Quote": ("quotations", "block quotation", "block text"),
    "Code Block": ("source code", "preformatted text", "html preformatted"),
    "Hyperlink": ("internet link",),
}


class Styles:
    def __init__(self, root: Element, body: Element) -> None:
        self._root = root
        self._body = body
        self._by_id = {style.get(f"{W}styleId"): style for style in root.iterchildren(f"{W}style")}
        defaults = (key for key, each in self._by_id.items() if _is_default_paragraph_style(each))
        self.default: str = next(defaults, "")
        self._inherited: dict[tuple[str, str], Element] = {}

    def of(self, paragraph: Element) -> str:
        return value(paragraph, "pPr/pStyle") or self.default

    def name(self, style: str) -> str:
        return value(self._by_id.get(style), "name") or style

    def inherited(self, style: str, path: str) -> Element:
        """That element of the style, or of one that it is based on."""
        if (style, path) not in self._inherited:
            found = (find(each, path) for each in self._lineage(style))
            self._inherited[style, path] = next((each for each in found if each is not None), None)
        return self._inherited[style, path]

    def effective(self, paragraph: Element, path: str) -> str:
        """The value of a paragraph's property, its own or its style's."""
        own = find(paragraph, path)
        found = self.inherited(self.of(paragraph), path) if own is None else own
        return "" if found is None else str(found.get(f"{W}val", ""))

    def level(self, paragraph: Element) -> int:
        """1 to 9 for a heading, else 0."""
        if stated := self.effective(paragraph, "pPr/outlineLvl"):
            return (number(stated, 9) + 1) % 10
        kind, _, level = self.name(self.of(paragraph)).lower().partition(" ")
        return number(level) if kind == "heading" else 0

    def heading(self, level: int) -> str:
        """The style that the document uses at that level, or has for it."""
        if used := self._used_headings.get(level):
            return used
        others = (key for key, each in self._by_id.items() if value(each, "pPr/outlineLvl") == str(level - 1))
        return self.existing(f"heading {level}") or next(others, "") or self.needed(f"heading {level}")

    def existing(self, name: str, kind: str = "paragraph") -> str:
        names = {each.lower() for each in (name, *_OTHER_NAMES.get(name, ()))}
        return next((key for key in self._of_kind(kind) if self.name(key).lower() in names), "")

    def needed(self, name: str) -> str:
        """The document's style of that name. If it has none, it gets ours."""
        kind, properties = _definitions()[name]
        if found := self.existing(name, kind):
            return found
        key = name.title().replace(" ", "")
        while key in self._by_id:
            key += "1"
        style = w("style", w("name", val=name), type=kind, styleId=key)
        if kind == "paragraph" and self.default:
            style.append(w("basedOn", val=self.default))
            if name.startswith(("heading", "Title", "Subtitle")):
                style.append(w("next", val=self.default))
        style.extend([w("qFormat"), *map(copy.deepcopy, properties)])
        self._root.append(style)
        self._by_id[key] = style
        return key

    def chosen(self, name: str) -> str:
        """A paragraph style as a person names it."""
        own = self._of_kind("paragraph")
        ours = [each for each, (kind, _) in _definitions().items() if kind == "paragraph"]
        for key in own:
            if _folded(name) in (_folded(key), _folded(self.name(key))):
                return key
        for each in ours:
            if _folded(name) == _folded(each):
                return self.heading(int(each[-1])) if each.startswith("heading") else self.needed(each)
        names = ", ".join(list(dict.fromkeys([*map(self.name, own), *ours]))[:100])
        raise InvalidInput(f"there is no paragraph style {name!r}. Use one of: {names}.")

    @functools.cached_property
    def body_look(self) -> tuple[Element, Element]:
        """The `pPr` and `rPr` of most of the running text. Many authors format it by hand, not by a style."""
        weights: collections.Counter[tuple[str, ...]] = collections.Counter()
        samples: dict[tuple[str, ...], tuple[Element, Element]] = {}
        for paragraph in filter(self._is_body, children(self._body, "p")):
            for run in paragraph.iterchildren(f"{W}r"):
                font = value(run, "rPr/rFonts", "ascii"), value(run, "rPr/sz")
                key = (self.of(paragraph), value(paragraph, "pPr/jc"), *font)
                weights[key] += len(text_of(run))
                if key not in samples or len(text_of(run)) > len(text_of(samples[key][1])):
                    samples[key] = paragraph, run
        if not weights.total():
            return w("pPr"), w("rPr")
        paragraph, run = samples[weights.most_common(1)[0][0]]
        layout = ["pStyle", "spacing", *(["jc"] if value(paragraph, "pPr/jc") == "both" else [])]
        return _only(look_of(paragraph, "pPr"), *layout), _only(
            look_of(run, "rPr"), "rFonts", "sz", "szCs", "lang"
        )

    @functools.cached_property
    def _used_headings(self) -> dict[int, str]:
        used = collections.Counter(
            (self.level(each), self.of(each))
            for each in children(self._body, "p")
            if self.level(each) and find(each, "pPr/outlineLvl") is None
        )
        return dict(pair for pair, _ in reversed(used.most_common()))

    def _is_body(self, paragraph: Element) -> bool:
        name = self.name(self.of(paragraph)).lower()
        is_listed = self.effective(paragraph, "pPr/numPr/numId") not in ("", "0")
        return not (is_listed or self.level(paragraph) or any(word in name for word in _NOT_BODY))

    def _of_kind(self, kind: str) -> list[str]:
        return [key for key, each in self._by_id.items() if key and each.get(f"{W}type", "paragraph") == kind]

    def _lineage(self, style: str) -> Iterator[Element]:
        seen = set()
        while style in self._by_id and style not in seen:
            seen.add(style)
            yield self._by_id[style]
            style = value(self._by_id[style], "basedOn")


_definitions = functools.cache(look.definitions)


def _is_default_paragraph_style(style: Element) -> bool:
    return style.get(f"{W}type") == "paragraph" and style.get(f"{W}default") in ("1", "true", "on")


def _folded(name: str) -> str:
    return name.replace(" ", "").replace("_", "").lower()


def _only(properties: Element, *names: str) -> Element:
    properties[:] = [each for each in properties if str(each.tag).removeprefix(W) in names]
    return properties
