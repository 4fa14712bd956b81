"""Verifying an ID token, as OpenID Connect Core 1.0 has it in section 3.1.3.7."""

import contextlib
from collections.abc import Iterator
from typing import Any

import jwt

from copydesk_web.single_sign_on.calling import ProviderError
from copydesk_web.single_sign_on.settings import Settings

CLOCK_SKEW_SECONDS = 60
_KEY_TYPES = {
    **dict.fromkeys(["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"], "RSA"),
    **dict.fromkeys(["ES256", "ES384", "ES512"], "EC"),
    "EdDSA": "OKP",
}
"""By the algorithms that are allowed. With HS256, whoever knows the client's secret could sign."""
_CURES: dict[type[Exception], str] = {
    jwt.ExpiredSignatureError: "An admin should check the clocks of this server and the provider.",
    jwt.ImmatureSignatureError: "An admin should check the clocks of this server and the provider.",
    jwt.InvalidAudienceError: "An admin should check oidc_client_id.",
    jwt.InvalidIssuerError: "An admin should check oidc_issuer.",
}


def verify(token: str, key_set: dict[str, Any], settings: Settings, nonce: str) -> dict[str, Any]:
    """Its claims."""
    try:
        claims = _decode(token, key_set, settings)
    except jwt.PyJWTError as error:
        raise _refused(str(error).rstrip(".")[:200], _CURES.get(type(error))) from error
    if claims.get("nonce") != nonce:
        raise _refused("It is not for this attempt to sign in")
    is_shared = isinstance(claims["aud"], list) and len(claims["aud"]) > 1
    if claims.get("azp", None if is_shared else settings.client_id) != settings.client_id:
        raise _refused("It was issued to another application")
    return claims


def _decode(token: str, key_set: dict[str, Any], settings: Settings) -> dict[str, Any]:
    header = jwt.get_unverified_header(token)
    if (algorithm := str(header.get("alg"))) not in _KEY_TYPES:
        raise _refused(f"It is signed with {algorithm[:20]!r}", "An admin should have it signed with RS256.")
    for key in _keys(key_set, algorithm, header.get("kid")):
        with contextlib.suppress(jwt.InvalidSignatureError, jwt.InvalidKeyError):
            return jwt.decode(
                token,
                key,
                algorithms=[algorithm],
                audience=settings.client_id,
                issuer=settings.issuer,
                leeway=CLOCK_SKEW_SECONDS,
                options={"require": ["iss", "sub", "aud", "exp", "iat"]},
            )
    raise _refused("None of the provider's keys has signed it")


def _keys(key_set: dict[str, Any], algorithm: str, key_id: str | None) -> Iterator[jwt.PyJWK]:
    """Those that may have signed. A token need not name its key, nor a key its purpose."""
    wanted = {"use": "sig", "alg": algorithm, "kty": _KEY_TYPES[algorithm]}
    listed = key_set.get("keys")
    for entry in listed if isinstance(listed, list) else ():
        fits = isinstance(entry, dict) and all(entry.get(name, it) == it for name, it in wanted.items())
        if fits and key_id in (None, entry.get("kid")):
            try:
                yield jwt.PyJWK(entry, algorithm)
            except (jwt.PyJWTError, ValueError, TypeError):
                continue


def _refused(fault: str, cure: str | None = None) -> ProviderError:
    cure = cure or "Try again, or tell an admin."
    return ProviderError(f"The provider's ID token was refused. {fault}. {cure}")
