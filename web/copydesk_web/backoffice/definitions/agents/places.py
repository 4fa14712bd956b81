"""The places that an agent's scope rules name, and the rules as a sentence."""

from collections.abc import Sequence
from typing import Any

from copydesk_web.backoffice.forms import Option
from copydesk_web.backoffice.menu import menu
from copydesk_web.context import site

ENTITY_TYPES = (Option("document", "A page"), Option("media", "A media item"), Option("folder", "A folder"))
_SURFACES = {
    "copilot": "Editors chat with it, beside whatever they have open.",
    "automations": "Clients that run agents unattended list it.",
}


def surfaces() -> list[Option]:
    return [
        Option(each.id, each.id.capitalize(), _SURFACES.get(each.id, ""))
        for each in site().registry.surfaces.values()
    ]


def sections() -> list[Option]:
    return [Option(entry.section, entry.label) for entries in menu().groups.values() for entry in entries]


def scope_sentence(scope: dict[str, Any] | None) -> str:
    allowed, denied = (
        [_place(rule) for rule in (scope or {}).get(key, ())] for key in ("allowRules", "denyRules")
    )
    if "everywhere" in denied:
        return "It is offered nowhere, since a deny rule with nothing ticked fits every place."
    where = "everywhere" if not allowed or "everywhere" in allowed else ", and ".join(allowed)
    return f"It is offered {where}{', but never ' if denied else ''}{', or '.join(denied)}."


def _place(rule: dict[str, Any]) -> str:
    within = _either(rule.get("sections"), sections())
    opened = _either(
        rule.get("entityTypes"), [Option(each.value, each.label.lower()) for each in ENTITY_TYPES]
    )
    return (
        " ".join(filter(None, [within and f"in {within}", opened and f"while {opened} is open"]))
        or "everywhere"
    )


def _either(values: list[str] | None, options: Sequence[Option]) -> str:
    labels = {option.value: option.label for option in options}
    return " or ".join(labels.get(value.casefold(), f"“{value}”") for value in values or ())
