"""What each plugin adds, and why any was skipped."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from flask import render_template

from copydesk.plugins.registry import Registry
from copydesk_web.backoffice.forms.controls import label_of
from copydesk_web.backoffice.system.blueprint import pages
from copydesk_web.context import site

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
    return render_template("system/tools.html", tools=registry.tools, makers=makers)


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
