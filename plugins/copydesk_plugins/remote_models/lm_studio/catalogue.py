"""LM Studio's own list of its models, which says what each can do."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from copydesk import Cancellation, ConnectionSetup, ModelError, ModelSetup
from copydesk_plugins.remote_models.http.faults import no_list
from copydesk_plugins.remote_models.http.recollection import Recollection
from copydesk_plugins.remote_models.http.server import Server, parsed
from copydesk_plugins.remote_models.lm_studio.settings import Settings

_CHECK_ENDPOINT = "Check that the endpoint is LM Studio's, such as http://localhost:1234."
_MOST_NAMED = 10


@dataclass(frozen=True, kw_only=True)
class Facts:
    calls_tools: bool
    sees_images: bool
    longest_window: int | None
    loaded_window: int | None = None


# Briefly, since people load models again with another window.
known_facts = Recollection[Facts](seconds=lambda _: 5)


def list_models(setup: ConnectionSetup[Settings]) -> list[str]:
    server = Server(setup.settings.under(""), setup.connection)
    with server.briefly() as deadline:
        return list(map(server.without_key, _models(server, deadline)))


def facts_of(setup: ModelSetup[Settings], cancellation: Cancellation) -> Facts:
    def ask() -> Facts:
        server = Server(setup.settings.under(""), setup.connection)
        with server.explaining(cancellation):
            models = _models(server, cancellation)
            if facts := models.get(setup.model_id):
                return facts
            offered = ", ".join(sorted(models)[:_MOST_NAMED]) or "none"
            raise ModelError(
                f"LM Studio has no model {setup.model_id}. Download it there, or name one it has: {offered}.",
                code="unavailable",
            )

    return known_facts.recall((setup.settings, setup.model_id), ask)


def _models(server: Server, cancellation: Cancellation) -> dict[str, Facts]:
    """By every name that a request may use. Before version 0.4 there is only the older list."""
    for path, key, read in ("api/v1/models", "models", _entry), ("api/v0/models", "data", _older_entry):
        response, body = server.fetch(path, None, cancellation)
        try:
            return {str(name): facts for entry in parsed(body)[key] for name, facts in read(entry)}
        except (AttributeError, LookupError, TypeError, ValueError):
            if response.status not in (200, 404):
                break
    raise no_list(response, body, _CHECK_ENDPOINT)


def _entry(model: dict[str, Any]) -> Iterator[tuple[str, Facts]]:
    can = model.get("capabilities") or {}
    loaded = {
        each["id"]: int(each["config"]["context_length"]) for each in model.get("loaded_instances") or ()
    }
    facts = Facts(
        calls_tools=bool(can.get("trained_for_tool_use")),
        sees_images=bool(can.get("vision")),
        longest_window=_size(model.get("max_context_length")),
        loaded_window=min(loaded.values(), default=None),
    )
    yield from ((name, facts) for name in (model["key"], *(model.get("variants") or ())))
    yield from ((name, replace(facts, loaded_window=window)) for name, window in loaded.items())


def _older_entry(model: dict[str, Any]) -> Iterator[tuple[str, Facts]]:
    facts = Facts(
        calls_tools="tool_use" in (model.get("capabilities") or ()),
        sees_images=model.get("type") == "vlm",
        longest_window=_size(model.get("max_context_length")),
        loaded_window=_size(model.get("loaded_context_length")),
    )
    yield model["id"], facts


def _size(tokens: Any) -> int | None:
    return int(tokens) if tokens else None
