"""The fields that say who may use a model, how much of it, and what stands in for it."""

from collections.abc import Iterator
from typing import Any

from flask import url_for

from copydesk.definitions.definition import Definition, Document
from copydesk.providers.choosing import may_choose
from copydesk_web.backoffice.definitions.choices import OMITTED
from copydesk_web.backoffice.definitions.look import Hints
from copydesk_web.backoffice.forms import Hint, Option
from copydesk_web.backoffice.forms.options import listed
from copydesk_web.context import actor

LIMIT_HINTS = {
    "limits": Hint(label="Limit its use", help="Runs then take turns, and a chat goes before a job."),
    "limits.concurrentCalls": Hint(label="Calls at once", help=""),
    "limits.requestsPerMinute": Hint(label="Requests a minute"),
    "limits.tokensPerMinute": Hint(label="Tokens a minute"),
}
_AUDIENCES = [
    Option("admins", "Admins"),
    Option("editors", "Admins and editors"),
    Option("everyone", "Admins, editors and members"),
]


def routing_hints(profile: Document) -> Hints:
    is_personal = bool(profile.get("personal"))
    others = [
        Option(each["id"], f"{each['name']} ({each['model']['modelId']})")
        for each in listed("profile")
        if each["capability"] == "Chat" and bool(each.get("personal")) == is_personal
        if each["id"] != profile.get("id")
    ]
    open_to = Hint(label="Who may choose it", help="For any agent, or as their default.", options=_AUDIENCES)
    return {
        "settings.toolCommands": Hint(
            label="Call tools by text commands",
            help="For a small model that is poor at JSON. It writes `tool_name argument=value`.",
        ),
        "settings.fallbackProfileIds": Hint(
            label="Fallbacks",
            widget="rows",
            help="Tried in this order when the model is unreachable, too slow, rate limited or missing.",
        ),
        "settings.fallbackProfileIds.*": Hint(label="Fallback", options=others),
        "settings.openTo": OMITTED if is_personal else open_to,
    }


def default_link(profile: Definition[Any]) -> Iterator[tuple[str, str]]:
    if may_choose(actor(), profile) and actor().user.default_profile_id != profile.id:
        yield "Make it your default", url_for("account.password", profile=profile.id, _anchor="model")
