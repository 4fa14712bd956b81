"""Azure's two styles of address, and its list of deployments."""

import contextlib
import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, quote, urlencode

from copydesk import Cancellation, ModelError
from copydesk_plugins.remote_models.azure_openai.entra import access_token, forget_token
from copydesk_plugins.remote_models.azure_openai.settings import Settings
from copydesk_plugins.remote_models.http.faults import no_list
from copydesk_plugins.remote_models.http.server import Server, parsed, present
from copydesk_plugins.remote_models.http.transport import Response
from copydesk_plugins.remote_models.openai.catalogue import ids_in

# The portal shows addresses of deployments and projects too, and people paste them.
_BELOW_THE_RESOURCE = re.compile(r"/(openai|api/projects|models)(/.*)?\Z")
_DEPLOYMENTS = "deployments?api-version=2023-03-15-preview"  # No later version lists them.


class AzureServer(Server):
    check = "A profile's model is the name of a deployment. Check that, the endpoint and any apiVersion."

    def __init__(self, settings: Settings, connection: str, deployment: str = "") -> None:
        super().__init__(settings, connection)
        query = dict(parse_qsl(self.endpoint.query))
        pasted = query.pop("api-version", None)
        version = settings.api_version or pasted or ""
        self._version = version if version[:1].isdigit() else None  # `v1` and `preview` mean the v1 API.
        self.endpoint = self.endpoint._replace(
            path=f"{_BELOW_THE_RESOURCE.sub('', self.endpoint.path).rstrip('/')}/openai",
            query=urlencode(query),
        )
        self._settings, self._deployment = settings, deployment
        self._signs_in = bool(settings.client_secret or (settings.tenant_id and not self._key))
        self._token = ""

    @contextlib.contextmanager
    def request(
        self, path: str, body: bytes | None, accept: str, cancellation: Cancellation
    ) -> Iterator[Response]:
        if self._signs_in:
            self._token = access_token(self._settings, cancellation)
        with super().request(self._placed(path), body, accept, cancellation) as response:
            if response.status == 401 and self._signs_in:
                forget_token(self._settings)
                raise ModelError(
                    "The resource refused the application (HTTP 401). Check tenantId, and give it the role"
                    " Cognitive Services OpenAI User.",
                    code="unauthorized",
                )
            yield response

    def headers_for(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._token}"} if self._signs_in else present({"api-key": key})

    def without_key(self, text: str) -> str:
        for secret in filter(None, (self._token, self._settings.client_secret)):
            text = text.replace(secret, "[key]")
        return super().without_key(text)

    def list_models(self) -> list[str]:
        """The deployments. If the resource will not list those, the models that it could deploy."""
        with self.briefly() as deadline:
            response, body = self.fetch(_DEPLOYMENTS, None, deadline)
            if response.status in (400, 403, 404, 410):
                response, body = self.fetch("models", None, deadline)
            if response.status != 200 or (names := ids_in(parsed(body))) is None:
                raise no_list(response, body, "Check the endpoint, such as https://NAME.openai.azure.com.")
        return [self.without_key(name) for name in names]

    def _placed(self, path: str) -> str:
        if path == _DEPLOYMENTS:
            return path
        if not self._version:
            return f"v1/{path}"
        folder = f"deployments/{quote(self._deployment, safe='')}/" if self._deployment else ""
        return f"{folder}{path}?api-version={quote(self._version, safe='')}"
