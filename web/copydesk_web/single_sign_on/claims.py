"""Reading a person from a provider's claims."""

import re
from collections.abc import Mapping
from typing import Any

from copydesk import schemas
from copydesk.accounts.identity import Identity, Person
from copydesk.errors import InvalidInput
from copydesk.values import storable
from copydesk_web.single_sign_on.calling import ProviderError

Claims = Mapping[str, Any]
_NAMES = ("preferred_username", "email")


def are_complete(claims: Claims, groups_claim: str) -> bool:
    """Otherwise the userinfo endpoint may know more."""
    return _find(claims, groups_claim) is not None and any(claims.get(name) for name in _NAMES)


def person_in(claims: Claims, groups_claim: str) -> Person:
    try:
        identity = schemas.load(Identity, {"issuer": claims["iss"], "subject": claims["sub"]}, "The identity")
    except InvalidInput as error:
        raise ProviderError(f"The provider's `sub` cannot be used. {error.message}") from error
    names = (re.sub(r"[^\w.@+-]+", "-", _text(claims, name)).strip("-") for name in (*_NAMES, "name"))
    return Person(
        identity=identity,
        username=next(filter(None, names), f"user-{identity.key[:8]}")[:100],
        full_name=" ".join(_text(claims, "name").split())[:200] or None,
        groups=_groups(claims, groups_claim),
    )


def _groups(claims: Claims, name: str) -> frozenset[str]:
    found = _find(claims, name)
    if found is None and isinstance(elsewhere := claims.get("_claim_names"), dict) and name in elsewhere:
        raise ProviderError(  # Microsoft Entra ID does so for someone in very many groups.
            "The provider only refers to your groups, and does not list them."
            " An admin should have it send just the groups that are assigned to this application."
        )
    if not isinstance(found, str | list | dict | None):
        raise ProviderError(f"The claim {name!r} holds no names. An admin should check oidc_groups_claim.")
    names = [found] if isinstance(found, str) else found or ()
    return frozenset(storable(str(each)) for each in names if isinstance(each, str | int))


def _find(claims: Claims, name: str) -> Any:
    """A claim by its whole name, which may be an address, or else by a path such as `realm_access.roles`."""
    if name in claims:
        return claims[name]
    first, _, rest = name.partition(".")
    return _find(claims[first], rest) if isinstance(claims.get(first), dict) else None


def _text(claims: Claims, name: str) -> str:
    return storable(value) if isinstance(value := claims.get(name), str) else ""
