"""What each plugin adds, why any was skipped, and which tools are on."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from flask import redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from copydesk.definitions.definition import Document
from copydesk.plugins.registry import Registry
from copydesk.policy import POLICY, POLICY_ID
from copydesk.tools.availability import decide_availability
from copydesk_web.backoffice.forms.controls import label_of
from copydesk_web.backoffice.pages import notify
from copydesk_web.backoffice.system.blueprint import pages
from copydesk_web.context import actor, site

_INSTALLED = re.compile(r"(\S+) \((.+)\)")
_OURS = re.compile(r"copydesk_(plugins|sqlite|postgres|migrations)\b")


@dataclass(frozen=True)
class Plugin:
    name: str
    origin: str
    """Its module or its file."""
    offers: dict[str, list[str]]

    @property
    def is_built_in(self) -> bool:
        return _OURS.match(self.origin) is not None


@pages.get("/plugins")
def plugins() -> str:
    registry = site().registry
    loaded = [_plugin(registry, name) for name in registry.plugins]
    return render_template(
        "system/plugins.html",
        plugins=sorted(loaded, key=lambda plugin: (plugin.is_built_in, plugin.name.casefold())),
        problems=registry.problems,
        restarts=list(registry.restarts.values()),
        folder=site().config.home / "plugins",
    )


@pages.get("/plugins/tools")
def tools() -> str:
    registry = site().registry
    makers = {
        tool: _short_name(name)
        for name, tables in registry.plugins.items()
        for tool in tables.get("tools", ())
    }
    switches = _policy()["tools"]
    are_on = {tool.id for tool in registry.tools.values() if decide_availability(tool, switches).allowed}
    return render_template("system/tools.html", tools=registry.tools, makers=makers, are_on=are_on)


@pages.post("/plugins/tools")
def switch_tools() -> Response:
    """A whole scope, or one tool."""
    policy, name, is_on = _policy(), request.form.get("name", ""), request.form.get("on") == "yes"
    own = {tool.id.casefold() for tool in site().registry.tools.values() if tool.scope == name}
    kept = {
        key: value for key, value in policy["tools"].items() if key.casefold() not in {*own, name.casefold()}
    }
    site().definitions.replace(actor(), POLICY, POLICY_ID, policy | {"tools": kept | {name: is_on}})
    notify(f"{name} is {'on' if is_on else 'off'}.")
    return redirect(url_for(".tools", _anchor=request.form.get("scope")), 303)


def _policy() -> Document:
    return site().definitions.get(actor(), POLICY, POLICY_ID).document()


def _plugin(registry: Registry, name: str) -> Plugin:
    offers = {
        label_of(table): [_title(getattr(registry, table).get(key), key) for key in keys]
        for table, keys in registry.plugins[name].items()
    }
    installed = _INSTALLED.fullmatch(name)
    return Plugin(_short_name(name), installed[2] if installed else name, offers)


def _short_name(name: str) -> str:
    if installed := _INSTALLED.fullmatch(name):
        return installed[1]
    file = PurePath(name)
    return file.parent.name if file.stem == "__init__" else file.stem


def _title(offer: object, key: str) -> str:
    """Whatever a hook's offers are, most have a name for people."""
    fields = offer if isinstance(offer, dict) else getattr(offer, "__dict__", {})
    return str(fields.get("name") or fields.get("label") or key)
