"""Anthropic's headers, and its list of models."""

from urllib.parse import quote

from copydesk_plugins.remote_models.anthropic.settings import Settings
from copydesk_plugins.remote_models.http.catalogue import Page, paged_models
from copydesk_plugins.remote_models.http.server import Server, present

_VERSION = "2023-06-01"  # The next one refuses a temperature even for the models that take one.
_MODELS = "v1/models?limit=1000"


class AnthropicServer(Server):
    check = "Check the endpoint, which is usually https://api.anthropic.com."

    def __init__(self, settings: Settings, connection: str) -> None:
        super().__init__(settings, connection)
        self.endpoint = self.endpoint._replace(path=self.endpoint.path.rstrip("/").removesuffix("/v1"))
        self._workspace = settings.workspace_id

    def headers_for(self, key: str) -> dict[str, str]:
        return present(
            {"x-api-key": key, "anthropic-version": _VERSION, "anthropic-workspace-id": self._workspace}
        )

    def list_models(self) -> list[str]:
        return paged_models(self, _MODELS, _page)


def _page(document: object) -> Page | None:
    match document:
        case {"data": list(models), **rest}:
            ids = [str(model["id"]) for model in models if isinstance(model, dict) and "id" in model]
            goes_on = rest.get("has_more") and ids
            return ids, f"{_MODELS}&after_id={quote(ids[-1], safe='')}" if goes_on else None
    return None
