"""The Gemini API's paths and header, and its list of models."""

import re
from urllib.parse import quote

from copydesk_plugins.remote_models.gemini.settings import DEFAULT_ENDPOINT, Settings
from copydesk_plugins.remote_models.http.catalogue import Page, paged_models
from copydesk_plugins.remote_models.http.server import Server, present

_MODELS = "models?pageSize=1000"
_USABLE = ("generateContent", "embedContent")


class GeminiServer(Server):
    check = f"Check the endpoint, which is usually {DEFAULT_ENDPOINT}."

    def __init__(self, settings: Settings, connection: str) -> None:
        super().__init__(settings, connection)
        path = self.endpoint.path.rstrip("/")
        if not re.search(r"/v\d\w*\Z", path):  # Only v1beta has aliases such as gemini-flash-latest.
            self.endpoint = self.endpoint._replace(path=f"{path}/v1beta")

    def headers_for(self, key: str) -> dict[str, str]:
        return present({"x-goog-api-key": key})

    def list_models(self) -> list[str]:
        return paged_models(self, _MODELS, _page)


def resource(model_id: str) -> str:
    """A model's name in paths and requests. A profile may give it with or without `models/`."""
    folder = "tunedModels/" if model_id.startswith("tunedModels/") else "models/"
    return folder + quote(model_id.removeprefix(folder), safe="")


def _page(document: object) -> Page | None:
    match document:
        case {"models": list(models), **rest}:
            ids = [str(model["name"]).removeprefix("models/") for model in models if _is_usable(model)]
            token = rest.get("nextPageToken")
            return ids, f"{_MODELS}&pageToken={quote(str(token), safe='')}" if token else None
    return ([], None) if document == {} else None


def _is_usable(model: object) -> bool:
    match model:
        case {"name": str(), "supportedGenerationMethods": list(methods)}:
            return any(method in methods for method in _USABLE)
        case {"name": str()}:
            return True
    return False
