"""What a plugin declares to add pages to the backoffice."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class MenuEntry:
    label: str
    path: str = "/"
    """Within its pages."""
    icon: str = "plug"


@dataclass(frozen=True, kw_only=True)
class Pages:
    """Pages at `/apps/ID`. Each needs a user.

    Pages(id="glossary", blueprint=make_blueprint, menu=[MenuEntry("Glossary")])
    """

    id: str
    blueprint: Callable[[], object]
    """Makes a Flask blueprint. Only a server calls it, so import Flask and `copydesk_web.kit` within it."""
    menu: Sequence[MenuEntry] = ()
    admins_only: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch("[a-z][a-z0-9-]{0,39}", self.id):
            raise ValueError(f"The id of pages must be small letters, digits and hyphens, unlike {self.id!r}")
        if not all(isinstance(entry, MenuEntry) for entry in self.menu):
            raise TypeError("A menu must be a list of MenuEntry")
