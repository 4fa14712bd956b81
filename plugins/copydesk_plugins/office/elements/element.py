"""The one idea behind all three formats: a tree of elements, each with a path and properties."""

import contextlib
import functools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from copydesk import InvalidInput

from .. import runs
from ..files import Pictures
from ..operations import folded, from_json, shown
from ..pictures import Picture, picture_among
from ..templates.fields import PLACEHOLDER, flattened, values_of
from ..templates.fields import folded as field_name
from .values import as_flag, as_text

Properties = dict[str, Any]
Setters = dict[str, Callable[[Any], object]]
Makers = dict[str, Callable[[Properties], "Element"]]
Replacement = str | Callable[[re.Match[str]], str | None]

_MAX_ABOUT = 255
_OTHER_SPELLINGS = {
    "colour": "color",
    "fontcolor": "color",
    "fontsize": "size",
    "fontname": "font",
    "alignment": "align",
    "alttext": "alt",
    "left": "x",
    "top": "y",
    "w": "width",
    "h": "height",
    "bullets": "body",
    "charttype": "chart",
    "src": "image",
}


class TooLarge(InvalidInput):
    """A sound file that is not opened."""


class Element:
    """A view of a piece of a file. `node` is that piece, which tells the same element in another tree."""

    kind = ""
    is_numbered = True
    is_movable = False
    is_detail = False
    """Then outlines and queries leave it out, since its parent's text holds its own."""

    def __init__(self, parent: "Element | None", node: Any) -> None:
        self.parent = parent
        self.node = node
        self.root: Any = parent.root if parent else self
        self.number = 0
        self.is_removed = False
        self._counts: Counter[str] = Counter()

    @property
    def step(self) -> str:
        return f"{self.kind}[{self.number}]" if self.is_numbered else self.kind

    @property
    def path(self) -> str:
        return f"{self.parent.path.rstrip('/')}/{self.step}" if self.parent else "/"

    @functools.cached_property
    def children(self) -> list["Element"]:
        """Numbered once, so that a path means the same all through a batch."""
        self._counts.clear()
        return [self._numbered(child) for child in self.find_children()]

    def adopt(self, make: Callable[[], "Element"]) -> "Element":
        """A new child is numbered after those that were there, wherever it stands."""
        children = self.children
        children.append(self._numbered(make()))
        return children[-1]

    def forget_children(self) -> None:
        self.__dict__.pop("children", None)

    def _numbered(self, child: "Element") -> "Element":
        self._counts[child.kind] += 1
        child.number = self._counts[child.kind]
        return child

    def walk(self, *, with_details: bool = False) -> Iterator["Element"]:
        yield self
        for child in self.children:
            if not child.is_removed and (with_details or not child.is_detail):
                yield from child.walk(with_details=with_details)

    def set(self, properties: Properties) -> None:
        """In the order of `setters`, so that text is there before it is formatted."""
        setters = self.setters()
        if unknown := [name for name in properties if name not in setters]:
            valid = f"You can set: {', '.join(setters)}." if setters else "Nothing can be set on it."
            raise InvalidInput(f"{shown(unknown[0])} cannot be set on a {self.kind}. {valid}")
        for name, setter in setters.items():
            if name in properties:
                with about(name):
                    setter(properties[name])

    # What follows is for each kind to fill in.

    @property
    def text(self) -> str:
        return ""

    @property
    def family(self) -> str:
        """Elements of one family can stand before and after each other."""
        return self.kind

    @property
    def label(self) -> str:
        """A few words for the outline."""
        return ""

    def find_children(self) -> Iterator["Element"]:
        return iter(())

    def named(self, step: str) -> "Element | None":
        """A child that has a name in place of a number."""
        return None

    def names(self) -> list[str]:
        return []

    def paragraphs(self) -> list[Any]:
        """The XML of all those in it."""
        return list(self.node.iter("{*}p"))

    def replace(self, pattern: re.Pattern[str], new: Replacement) -> int:
        return sum(runs.replace(paragraph, pattern, new) for paragraph in self.paragraphs())

    def properties(self) -> Properties:
        return {}

    def setters(self) -> Setters:
        return {}

    def makers(self) -> Makers:
        """Each adds a child at the end, and takes from the properties those that it has used."""
        return {}

    def holder_for(self, kind: str) -> "Element":
        """Where such a child goes, if it is added here."""
        return self

    def expect(self, children: list[Properties]) -> None:
        """Hear of the children that are about to be added together, to make room for them."""

    def copy_into(self, parent: "Element") -> "Element":
        raise InvalidInput(f"A {self.kind} cannot be put in {parent.path}.")

    def place(self, sibling: "Element", *, after: bool) -> None:
        if not self.is_movable:
            raise InvalidInput(f"A {self.kind} cannot be moved.")
        (sibling.node.addnext if after else sibling.node.addprevious)(self.node)

    def move_into(self, parent: "Element") -> "Element":
        moved = self.copy_into(parent)
        self.remove()
        return moved

    def remove(self) -> None:
        raise InvalidInput(f"A {self.kind} cannot be removed.")

    def changed(self) -> None:
        """Something in it has."""
        if self.parent:
            self.parent.changed()

    def problems(self) -> Iterator[str]:
        return iter(())


@dataclass
class Batch:
    """What the operations on a file share."""

    pictures: Pictures = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def picture(self, path: Any) -> Picture:
        if not isinstance(path, str):
            raise InvalidInput(f"It must be the path of a picture in the workspace, not {shown(path)}.")
        return picture_among(self.pictures, path)

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)


class Root(Element):
    """A whole file."""

    def __init__(self, node: Any, batch: Batch) -> None:
        super().__init__(None, node)
        self.batch = batch

    def saved(self) -> bytes:
        raise NotImplementedError

    def fill(self, given: Properties) -> list[str]:
        """Put values in place of its `{{fields}}`. Returns the fields that have none."""
        texts, missing = flattened(values_of(given)), dict[str, None]()

        def value_of(match: re.Match[str]) -> str | None:
            name, is_optional = field_name(match[1]), match[2]
            return texts.get(name, "") if name in texts or is_optional else missing.setdefault(name)

        self.replace(PLACEHOLDER, value_of)
        return list(missing)

    @staticmethod
    def about_setters(about: Any, author: str = "author") -> Setters:
        def short(value: Any) -> str:
            if len(text := as_text(value)) > _MAX_ABOUT:
                raise InvalidInput(f"It may have {_MAX_ABOUT} characters.")
            return text

        return {"title": assigning(about, "title", short), "author": assigning(about, author, short)}


def assigning(target: Any, attribute: str, read: Callable[[Any], Any] = as_flag) -> Callable[[Any], None]:
    return lambda value: setattr(target, attribute, read(value))


def usual_name(name: str) -> str:
    """`fontSize` and `font_size` are both `size`."""
    return _OTHER_SPELLINGS.get(folded(name), field_name(name))


def usually_spelled(properties: Mapping[str, Any]) -> Properties:
    """They may be wrapped in `props`. One that is null counts as left out."""
    spelled: Properties = {}
    for name, value in properties.items():
        if folded(name) in ("props", "properties") and isinstance(inner := from_json(value, dict), dict):
            spelled |= usually_spelled(inner)
        elif value is not None:
            spelled[usual_name(name)] = value
    return spelled


def taken(properties: Properties, name: str, read: Callable[[Any], Any]) -> Any:
    """One that a new element cannot do without."""
    if name not in properties:
        raise InvalidInput(f"It needs {name}.")
    with about(name):
        return read(properties.pop(name))


@contextlib.contextmanager
def about(what: str) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{what}: {error.message}") from error
