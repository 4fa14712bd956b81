"""The parts of a form, as a template draws them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Widget = Literal[
    "text", "textarea", "password", "number", "moment", "checkbox", "select", "radios", "checks", "lines",
    "json", "group", "rows", "hidden", "omitted",
]  # fmt: skip

_SPELLINGS = {"api": "API", "id": "ID", "json": "JSON", "url": "URL", "urls": "URLs", "csv": "CSV", "p": "P"}


@dataclass(frozen=True)
class Option:
    value: str
    label: str
    help: str = ""
    group: str = ""


@dataclass(frozen=True, kw_only=True)
class Hint:
    """How to show a field, where its type does not say enough."""

    label: str | None = None
    help: str | None = None
    placeholder: str = ""
    """For a choice, the words for choosing nothing."""
    widget: Widget | None = None
    options: Sequence[Option] | None = None
    suggestions: Sequence[str] = ()
    """Offered while typing."""
    shape: Callable[[Mapping[str, Any]], type | None] | None = None
    """Given the fields beside it, the dataclass that this one holds."""
    when: Callable[[Mapping[str, Any]], bool] | None = None
    """Given the fields beside it, whether it applies. If not, it is not drawn, and has its default."""
    folded: bool = False
    """Whether it is out of sight until it is opened, filled in or at fault."""
    reshapes: bool = False
    """Whether the form is drawn again when it changes."""
    readonly: bool = False


@dataclass(kw_only=True)
class Control:
    name: str
    """Its dotted path, as in `rules.0.action`."""
    key: str
    """The last part of its path in the document."""
    widget: Widget
    label: str
    help: str = ""
    hint: Hint = Hint()
    required: bool = False
    nullable: bool = False
    readonly: bool = False
    value: Any = None
    text: str = ""
    """What is shown in it, which may be no valid value."""
    options: Sequence[Option] = ()
    children: list["Control"] = field(default_factory=list)
    origin: str = ""
    """For a row, its number before the form was edited."""
    errors: list[str] = field(default_factory=list)
    rows_around: list[str] = field(default_factory=list)
    """Their labels, from the outermost."""

    @property
    def full_label(self) -> str:
        """As in "Rule 2, Name"."""
        return ", ".join(filter(None, [*self.rows_around, self.label]))

    @property
    def id(self) -> str:
        return "field-" + re.sub(r"[^\w-]", "-", self.name)

    def walk(self) -> Iterator["Control"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def is_unfolded(self) -> bool:
        """A group always has a value, if only its defaults."""
        return bool(self.text or (self.widget == "rows" and self.children)) or any(
            each.errors for each in self.walk()
        )

    def add_errors(self, path: str, messages: Sequence[str]) -> None:
        """To the control that is nearest to a path in this one's value."""
        for child in self.children:
            if f"{path}.".startswith(f"{child.key}.") and child.widget != "omitted":
                return child.add_errors(path[len(child.key) + 1 :], messages)
        if number := re.fullmatch(r"\d+", path) if self.widget == "lines" else None:
            path = f"Line {int(number[0]) + 1}"
        return self.errors.extend(f"{path}: {message}" if path else message for message in messages)


def label_of(key: str) -> str:
    """`defaultProfileId` is "Default profile", and `toolIds` is "Tools"."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[-_]", " ", re.sub(r"(?<=[a-z])Id(s?)$", r"\1", key)).lower().split()
    label = " ".join(_SPELLINGS.get(word, word) for word in words[words[:1] == ["is"] :])
    return label[:1].upper() + label[1:]
