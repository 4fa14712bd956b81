"""What shapes, cells and notes have in common: a text of paragraphs."""

import copy
import functools
import re
from collections.abc import Iterator
from typing import Any

from ..element import Element, Makers, Properties, Setters, usually_spelled
from ..values import as_list, as_text
from .fitting import TextStyle
from .paragraphs import FORMATS, MAX_LEVEL, Paragraph
from .parts import dropping_unused

MAX_PARAGRAPHS = 200

_ITEM = re.compile(r"(?s)([ \t]*)(?:([-*•]) +|(\d{1,2})[.)] +)?(.*)")


class HasText(Element):
    takes_lists = True
    """Whether an indented line is a deeper level, and one that starts with a dash is a bullet."""

    @property
    def body(self) -> Any:
        """Its `txBody`, if it has one."""
        return self.node.find("{*}txBody")

    @property
    def part(self) -> Any:
        raise NotImplementedError

    @property
    def style(self) -> TextStyle:
        return TextStyle(self.body, {})

    def make_body(self) -> None:
        self.node.get_or_add_txBody()

    @property
    def text(self) -> str:
        lines = ["  " * each.level + each.text for each in self.find_children()]
        return "\n".join(lines) if any(map(str.strip, lines)) else ""

    def find_children(self) -> Iterator[Paragraph]:
        return (Paragraph(self, each) for each in ([] if self.body is None else self.body.findall("{*}p")))

    def makers(self) -> Makers:
        return {"p": self._add_paragraph}

    def text_setters(self) -> Setters:
        return {"text": self.write} | {name: functools.partial(self._format, name) for name in FORMATS}

    def write(self, value: Any) -> None:
        """Lines, or a list of texts or of paragraphs' properties. Each looks like the one it replaces."""
        self.make_body()
        old = list(self.find_children())
        wanted = self._wanted(value, old)
        with dropping_unused(self.part, self.body):
            for number, properties in enumerate(wanted):
                paragraph = self._like(old, number, properties, {each.get("text") for each in wanted})
                if properties.get("bullet") is True and self.style.has_bullet(paragraph.node):
                    del properties["bullet"]
                paragraph.set(properties)
            for each in old:
                self.body.remove(each.node)
        self.forget_children()

    def _wanted(self, value: Any, old: list[Paragraph]) -> list[Properties]:
        if not isinstance(value, list):
            has_breaks = len(old) == 1 and "\n" in old[0].text
            value = [as_text(value)] if has_breaks else as_text(value).split("\n")
        known = {each.text for each in old if not each.level}
        wanted: list[Properties] = []
        indents: list[int] = [0]
        counted = 0
        for item in as_list(value or [""], MAX_PARAGRAPHS):
            if isinstance(item, dict):
                properties = usually_spelled(item)
                wanted.append(properties | {"text": as_text(properties.get("text"))})
            elif not self.takes_lists or as_text(item) in known:
                wanted.append({"text": as_text(item)} | ({"level": 0} if self.takes_lists else {}))
            else:
                indent, dash, number, text = _ITEM.findall(as_text(item))[0]
                width = len(indent.expandtabs(2))
                indents = [*(each for each in indents if each < width), width]
                wanted.append({"text": text, "level": min(len(indents) - 1, MAX_LEVEL)})
                if number and int(number) == counted + 1 and len(value) > 1:
                    wanted[-1]["bullet"], counted = "number", counted + 1
                elif number:
                    wanted[-1]["text"] = as_text(item).lstrip()
                elif dash:
                    wanted[-1]["bullet"] = True
        return wanted

    def _like(self, old: list[Paragraph], number: int, wanted: Properties, texts: set[Any]) -> Paragraph:
        """A copy, at the end, of the old paragraph that a new one is most like."""
        peers = [each for each in old if each.level == wanted.get("level", each.level)]
        same = [each for each in peers if each.text == wanted["text"]]
        replaced = [each for each in old[number : number + 1] if each in peers and each.text not in texts]
        if same or replaced:
            return self._appended((same or replaced)[0])
        earlier = [each for each in old[: number + 1] if each in peers and each.text]
        return self._emptied(self._appended((earlier or peers or old)[-1]))

    def _add_paragraph(self, properties: Properties) -> Paragraph:
        self.make_body()
        *others, last = self.find_children()
        paragraph = self._emptied(self._appended(last))
        if not others and not last.text:
            self.body.remove(last.node)
            for child in self.children:
                child.is_removed = True
        return paragraph

    def _appended(self, model: Paragraph) -> Paragraph:
        self.body.append(node := copy.deepcopy(model.node))
        return Paragraph(self, node)

    @staticmethod
    def _emptied(paragraph: Paragraph) -> Paragraph:
        paragraph.write("")
        return paragraph

    def _format(self, name: str, value: Any) -> None:
        self.make_body()
        for paragraph in self.find_children():
            FORMATS[name](paragraph, value)
