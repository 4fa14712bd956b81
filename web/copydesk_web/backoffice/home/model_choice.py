"""Choosing the site's model in one step, which stands for a connection, a profile and the settings."""

import itertools
from dataclasses import dataclass
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from marshmallow.validate import Length

from copydesk import schemas
from copydesk.accounts.actor import Actor
from copydesk.definitions.definition import Kind
from copydesk.errors import CopydeskError, InvalidInput
from copydesk.providers.connections import CONNECTION, Connection
from copydesk.providers.profiles import PROFILE, SETTINGS, SETTINGS_ID
from copydesk.site import Site
from copydesk.wording import suggestion

_DEFAULT = "default"


@dataclass(frozen=True, kw_only=True)
class ModelChoice:
    place: Literal["embedded", "openai"] = "embedded"
    endpoint: Annotated[str, Length(max=500), "It usually ends in `/v1`."] = ""
    api_key: Annotated[str | None, schemas.Secret, "Stored encrypted. A local server needs none."] = None
    model: Annotated[str, Length(max=200), "Leave it empty to be shown what the server offers."] = ""


class UnknownModel(InvalidInput):
    def __init__(self, message: str, offered: list[str]) -> None:
        super().__init__(message, errors={"model": [message]})
        self.offered = offered


def current(site: Site, actor: Actor) -> ModelChoice:
    profile_id = site.definitions.get(actor, SETTINGS, SETTINGS_ID).body.default_chat_profile_id
    if profile_id is None:
        return ModelChoice()
    profile = site.definitions.get(actor, PROFILE, profile_id).body
    connection, model = (
        site.definitions.get(actor, CONNECTION, profile.connection_id).body,
        profile.model.model_id,
    )
    if connection.provider_id == "embedded":
        return ModelChoice(model="" if model == _DEFAULT else model)
    return ModelChoice(place="openai", endpoint=str(connection.settings.get("endpoint") or ""), model=model)


def adopt(site: Site, actor: Actor, choice: ModelChoice) -> None:
    """Nothing is saved unless the server answers. Connections that exist are left as they are."""
    now = current(site, actor)
    if choice.place == now.place and (choice.place == "embedded" or choice == now):
        return
    if choice.place == "embedded":
        connection, name, model = Connection(provider_id=choice.place), "Embedded model", _DEFAULT
    else:
        settings = {"apiKey": choice.api_key} | ({"endpoint": choice.endpoint} if choice.endpoint else {})
        connection = Connection(provider_id=choice.place, settings=settings)
        model = _offered_model(site, actor, connection, choice.model)
        name = urlsplit(choice.endpoint).hostname or "OpenAI"
    named = {"alias": _free_alias(site, actor, CONNECTION, choice.place), "name": name}
    connection_id = site.definitions.create(actor, CONNECTION, named | schemas.dump(connection)).id
    link = {"connectionId": str(connection_id), "model": {"providerId": choice.place, "modelId": model}}
    _set_default_profile(site, actor, link)


def _offered_model(site: Site, actor: Actor, connection: Connection, wanted: str) -> str:
    try:
        offered = [each.name for each in site.probes.models_of(actor, connection)]
    except InvalidInput:
        raise
    except CopydeskError as error:
        field = "apiKey" if error.code == "unauthorized" else "endpoint"
        raise InvalidInput(error.message, errors={field: [error.message]}) from error
    if not wanted and len(offered) == 1:
        return offered[0]
    # Ollama lists `name:latest`, and answers to `name` too.
    if not wanted or (offered and not {wanted, f"{wanted}:latest"} & set(offered)):
        raise UnknownModel(
            f"The server answers. Now name one of its models. {suggestion(wanted, offered)}", offered
        )
    return wanted


def _set_default_profile(site: Site, actor: Actor, link: dict[str, Any]) -> None:
    settings = site.definitions.get(actor, SETTINGS, SETTINGS_ID)
    if profile_id := settings.body.default_chat_profile_id:
        held = site.definitions.get(actor, PROFILE, profile_id).document()
        site.definitions.replace(actor, PROFILE, profile_id, held | link)
        return
    named = {"alias": _free_alias(site, actor, PROFILE, _DEFAULT), "name": "Default", "capability": "Chat"}
    chosen = {"defaultChatProfileId": str(site.definitions.create(actor, PROFILE, named | link).id)}
    site.definitions.replace(actor, SETTINGS, SETTINGS_ID, settings.document() | chosen)


def _free_alias(site: Site, actor: Actor, kind: Kind[Any], stem: str) -> str:
    aliases = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(alias for alias in aliases if not site.definitions.find(actor, kind, alias))
