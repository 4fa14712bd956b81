"""Asking a server which models it has."""

from copydesk_plugins.remote_models.http.faults import no_list
from copydesk_plugins.remote_models.http.server import Server, parsed


def list_models(server: Server) -> list[str]:
    with server.briefly() as deadline:
        response, body = server.fetch("models", None, deadline)
        if response.status != 200 or (model_ids := ids_in(parsed(body))) is None:
            raise no_list(response, body)
    return [server.without_key(model_id) for model_id in model_ids]


def ids_in(document: object) -> list[str] | None:
    match document:
        case {"data": list(models)} | list(models):  # Together sends the bare list.
            ids = [model.get("id") if isinstance(model, dict) else None for model in models]
            return [each for each in ids if isinstance(each, str)] if any(ids) or not ids else None
        case {"object": "list", "data": None}:  # Ollama, before its first model is pulled.
            return []
    return None
