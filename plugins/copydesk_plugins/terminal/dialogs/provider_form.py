"""Editing a chat profile and its connection as one."""

import re
from collections.abc import Iterator
from typing import Any

from copydesk import CopydeskError
from copydesk_plugins.terminal.dialogs.form import Field, Form, Values, number
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.server import Json, Server

_WAYS: dict[str, Json] = {
    "default": {"toolCalling": None, "toolCommands": False},
    "api": {"toolCalling": True, "toolCommands": False},
    "schema": {"toolCalling": False, "toolCommands": False},
    "commands": {"toolCalling": None, "toolCommands": True},
}
_FIRST_SETTINGS = ("endpoint", "apiKey")


class ProviderDraft:
    """`kind` is as the local socket describes a provider. A profile without an id is new."""

    def __init__(self, server: Server, kind: Json | None, profile: Json, connection: Json) -> None:
        self._server = server
        self._kind = kind or {"name": connection["providerId"], "settings": {"properties": {}}, "secrets": []}
        self._profile = profile
        self._connection = connection
        # Switches and lists are left to the backoffice.
        self._schemas = {
            key: schema
            for key, schema in self._kind["settings"]["properties"].items()
            if _types(schema) & {"string", "number", "integer"}
        }

    def form(self) -> Form:
        return Form(self._kind["name"], list(self._fields()), self._save)

    def _fields(self) -> Iterator[Field]:
        chat = self._profile.get("settings") or {}
        yield Field("alias", tr("Name"), self._profile.get("alias"), "local")
        yield Field("model", tr("Model"), self._profile.get("model", {}).get("modelId"))
        yield from (self._setting(key) for key in _FIRST_SETTINGS if key in self._schemas)
        yield Field("window", tr("Context window"), chat.get("contextWindow"), tr("optional"))
        yield Field("timeout", tr("Timeout in seconds"), chat.get("timeoutSeconds"), tr("optional"))
        ways = {
            "default": tr("As the provider says"),
            "api": tr("Through its API"),
            "schema": tr("By a reply schema"),
            "commands": tr("By text commands"),
        }
        way = {None: "default", True: "api", False: "schema"}[chat.get("toolCalling")]
        yield Field("way", tr("Calls tools"), "commands" if chat.get("toolCommands") else way, choices=ways)
        yield from (self._setting(key) for key in self._schemas if key not in _FIRST_SETTINGS)

    def _setting(self, key: str) -> Field:
        value, schema = self._connection.get("settings", {}).get(key), self._schemas[key]
        if key in self._kind["secrets"]:
            hint = tr("kept, unless the address changes") if value else ""
            return Field(f"setting.{key}", _label(key), hint=hint, is_secret=True)
        return Field(f"setting.{key}", _label(key), value, str(schema.get("default") or ""))

    async def _save(self, values: Values) -> None:
        if not (values["alias"] and values["model"]):
            raise CopydeskError(tr("Give a name and a model."))
        profile, is_new = self._new_profile(values), not self._profile
        connection = self._connection | {"settings": self._new_settings(values)}
        if is_new:
            names = {"alias": values["alias"], "name": values["alias"]}
            made = await self._server.post("connections", connection | names)
            try:
                await self._server.post("profiles", profile | names | {"connectionId": made})
            except CopydeskError:
                await self._server.send("DELETE", f"connections/{made}")
                raise
        else:
            self._profile = await self._put("profiles", profile)
            self._connection = await self._put("connections", connection)

    async def _put(self, kind: str, document: Json) -> Any:
        """Return it with its new version, for another try if what follows is refused."""
        await self._server.send("PUT", f"{kind}/{document['id']}", json=document)
        return await self._server.get(f"{kind}/{document['id']}")

    def _new_profile(self, values: Values) -> Json:
        chat = (self._profile.get("settings") or {"$type": "chat"}) | _WAYS[values["way"]]
        chat["contextWindow"] = number(values["window"], tr("Context window"))
        chat["timeoutSeconds"] = number(values["timeout"], tr("Timeout in seconds"))
        return self._profile | {
            "alias": values["alias"],
            "capability": "Chat",
            "model": {"providerId": self._connection["providerId"], "modelId": values["model"]},
            "settings": {key: value for key, value in chat.items() if value is not None},
        }

    def _new_settings(self, values: Values) -> Json:
        settings = dict(self._connection.get("settings", {}))
        for key, schema in self._schemas.items():
            if text := values[f"setting.{key}"].strip():
                settings[key] = text if "string" in _types(schema) else number(text, _label(key))
            elif key not in self._kind["secrets"]:  # A secret's mask goes back, which keeps it.
                settings.pop(key, None)
        return settings


def _types(schema: Json) -> set[str]:
    named = schema.get("type", [])
    return {named} if isinstance(named, str) else set(named)


def _label(key: str) -> str:
    known = {"endpoint": tr("Address"), "apiKey": tr("API key")}
    return known.get(key) or re.sub("(?<=[a-z])(?=[A-Z])", " ", key).capitalize()
