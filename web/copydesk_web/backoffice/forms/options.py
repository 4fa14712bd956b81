"""The choices that a field's type offers."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from flask import g

from copydesk.definitions.definition import Document
from copydesk.definitions.references import as_id
from copydesk.errors import Forbidden
from copydesk.schemas import RefersTo
from copydesk_web.backoffice.forms.controls import Option, label_of
from copydesk_web.backoffice.forms.shapes import Shape
from copydesk_web.context import actor, site

MAX_OPTIONS = 1000


def options_of(shape: Shape) -> Sequence[Option] | None:
    """For a list they are those of its items, and for a map those of its keys."""
    if (reference := shape.note(RefersTo)) and not reference.key:
        kinds = (reference.kind,) if isinstance(reference.kind, str) else reference.kind
        return [option for kind in kinds for option in definition_options(kind)]
    if shape.type is bool and shape.nullable:
        return [Option("true", "Yes"), Option("false", "No")]
    if shape.names:
        return [Option(name, label_of(name)) for name in shape.names]
    return options_of(shape.parts[0]) if shape.parts else None


def with_unknown(options: Sequence[Option], values: Iterable[str]) -> list[Option]:
    """A value that is not on offer, perhaps for want of a plugin, must survive a save."""
    known = {"", *(option.value for option in options)}
    return [*options, *(_unknown(value) for value in values if value not in known)]


def _unknown(value: str) -> Option:
    if as_id(value):
        return Option(value, "One that is gone, or that you may not see")
    return Option(value, value, "Not found on this site.")


def spelled_as(options: Sequence[Option], value: str) -> list[Option]:
    """Plugins' ids count in any case, so one that is stored in another is no stranger."""
    if any(option.value == value for option in options):
        return list(options)
    return [
        replace(each, value=value) if each.value.casefold() == value.casefold() else each for each in options
    ]


def definition_options(kind: str) -> list[Option]:
    """The site's definitions of a kind, or its groups."""
    return [Option(each["id"], each["name"]) for each in listed(kind) if not each.get("personal")]


def listed(kind: str) -> Sequence[Document]:
    """Those that the actor may read, fetched once in a request."""
    known: dict[str, Sequence[Document]] = g.setdefault("options", {})
    if kind not in known:
        try:
            known[kind] = _list(kind)
        except Forbidden:
            known[kind] = []
    return known[kind]


def _list(kind: str) -> Sequence[Document]:
    if kind == "group":
        groups = site().accounts.groups.listing(actor(), take=MAX_OPTIONS).items
        return [{"id": str(group.id), "name": group.name} for group in groups]
    if kind not in site().registry.kinds:
        return []
    return site().definitions.listing(actor(), site().registry.kinds[kind], take=MAX_OPTIONS).items
