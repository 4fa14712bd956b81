"""What a connection to an Azure resource says."""

from dataclasses import dataclass
from typing import Annotated

from copydesk import Secret
from copydesk_plugins.remote_models.http.settings import PLAIN_ID, ServerSettings


@dataclass(frozen=True, kw_only=True)
class Settings(ServerSettings):
    endpoint: Annotated[str, "The resource's address, such as https://NAME.openai.azure.com."]
    api_key: Annotated[str | None, Secret, "One of the resource's keys."] = None
    api_version: Annotated[str | None, PLAIN_ID, "Such as 2024-10-21. Empty uses the v1 API."] = None
    tenant_id: Annotated[
        str | None, PLAIN_ID, "To sign in as an Entra ID application, in place of a key."
    ] = None
    client_id: Annotated[str | None, PLAIN_ID, "The application's id."] = None
    client_secret: Annotated[str | None, Secret, "The application's secret."] = None


@dataclass(frozen=True, kw_only=True)
class FoundrySettings(Settings):
    project_name: Annotated[str | None, PLAIN_ID, "Only Umbraco.AI uses it."] = None
    use_responses_api: Annotated[bool, "Only Umbraco.AI uses it. Copydesk asks for chat completions."] = False
