"""How one kind of definition is shown."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from copydesk.definitions.definition import Definition, Document
from copydesk_web.backoffice.forms import Hint, Option

Hints = dict[str, Hint]


@dataclass(frozen=True)
class Section:
    title: str
    names: Sequence[str]
    about: str = ""


@dataclass(frozen=True)
class Variety:
    """The field that is chosen before the others, since they follow it. It cannot change afterwards."""

    key: str
    label: str
    question: str
    options: Callable[[], Sequence[Option]]

    def option(self, value: str) -> Option | None:
        return next((each for each in self.options() if each.value.casefold() == value.casefold()), None)

    def words(self, value: str) -> str:
        option = self.option(value)
        return option.label if option else value


@dataclass(frozen=True, kw_only=True)
class Look:
    noun: str
    plural: str
    about: str
    icon: str = "plug"
    group: str = "From plugins"
    template: str = "definitions/edit.html"
    variety: Variety | None = None
    columns: Mapping[str, Callable[[Document], Any]] = field(default_factory=dict)
    """What a list shows of each, by headings. The id of a definition is shown as its name."""
    sections: Sequence[Section] = ()
    """The fields that none names come first."""
    if_unused: str = ""
    """What to do next, for a kind that does nothing until another definition names it."""
    beside: Sequence[type] = ()
    """Dataclasses for fields that the page has, and the definition does not."""
    hints: Callable[[Document], Hints] = lambda document: {}
    """Given the document that the form begins with."""
    start: Callable[[Document], Document] = lambda document: {}
    """What a new one begins with, beside its defaults."""
    ordered: str | None = None
    """A list whose rows have a `sortOrder`, which the form sets by moving them."""
    finish: Callable[[Document, Document], Document] = lambda typed, began: typed
    """Checks and completes what was typed, given what the form began with."""
    links: Callable[[Definition[Any]], Iterable[tuple[str, str]]] = lambda definition: ()
    """Words and addresses of the pages that have to do with one."""
