"""The `oidc_*` settings, checked."""

from dataclasses import dataclass, field
from datetime import timedelta
from urllib.parse import urlsplit

from copydesk.accounts.mapping import GroupMapping
from copydesk.config import Config
from copydesk.errors import InvalidInput, NotFound
from copydesk.urls import is_loopback
from copydesk.vault import Vault, is_reference


@dataclass(frozen=True, kw_only=True)
class Settings:
    name: str
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    scopes: tuple[str, ...]
    groups_claim: str
    mapping: GroupMapping
    session_lifetime: timedelta


def read_settings(config: Config, vault: Vault) -> Settings:
    if not config.oidc_issuer:
        raise NotFound("This site has no identity provider. Set oidc_issuer first.")
    if not is_safe_address(config.oidc_issuer) or {"?", "#"} & set(config.oidc_issuer):
        raise InvalidInput("oidc_issuer must be an https address such as https://id.example.org/realms/news.")
    if not config.oidc_client_id:
        raise InvalidInput("oidc_issuer needs oidc_client_id. The provider gives one to each application.")
    secret, scopes = config.oidc_client_secret, " ".join(config.oidc_scopes).split()
    return Settings(
        name=config.oidc_name or str(urlsplit(config.oidc_issuer).hostname),
        issuer=config.oidc_issuer,
        client_id=config.oidc_client_id,
        client_secret=vault.resolve(secret) if is_reference(secret) else secret,
        scopes=tuple(dict.fromkeys(["openid", *scopes])),
        groups_claim=config.oidc_groups_claim,
        mapping=GroupMapping.parse(config.oidc_roles, config.oidc_groups),
        session_lifetime=timedelta(hours=config.oidc_session_hours),
    )


def is_safe_address(url: object) -> bool:
    """Whether nobody on the way could read or change what is sent there."""
    if not (isinstance(url, str) and url.isascii() and url.isprintable() and " " not in url):
        return False
    try:
        parts = urlsplit(url)
        if not parts.hostname or parts.port == 0 or "@" in parts.netloc:
            return False
    except ValueError:
        return False
    return parts.scheme == "https" or (parts.scheme == "http" and is_on_this_machine(url))


def is_on_this_machine(url: str) -> bool:
    return is_loopback(urlsplit(url).hostname or "")
