"""Keeping ciphertext and stray credentials out of what is stored."""

import re
from typing import Any

from copydesk.values import ABSENT, MAX_DEPTH
from copydesk.vault import is_reference
from copydesk_deploy.uda.findings import Findings, Place, spell

ENCRYPTED = "ENC:"

_CIPHERTEXT = re.compile(ENCRYPTED + r"[\w+/=-]{16,}", re.ASCII)
_SOUNDS_SECRET = re.compile(
    "key|secret|token|password|credential|authorization|connectionstring", re.IGNORECASE
)


def is_literal(value: Any) -> bool:
    return isinstance(value, str) and value != "" and not is_reference(value)


def sift(
    value: Any, place: Place, findings: Findings, *, name: str | None = None, secret: bool | None = None
) -> Any:
    """The value without the secrets in it, or ABSENT if it is one.

    `name` is the setting's key in the document. Unless `secret` is given, the sound of the key decides.
    """
    if len(place) > 2 * MAX_DEPTH:
        return findings.fault(place[:2], f"It is nested more than {MAX_DEPTH} levels deep.")
    if secret is None:
        secret = _SOUNDS_SECRET.search(str(place[-1])) is not None
    inherited = secret or None
    if isinstance(value, dict):
        members = {key: sift(part, (*place, key), findings, secret=inherited) for key, part in value.items()}
        return {key: part for key, part in members.items() if part is not ABSENT}
    if isinstance(value, list):
        items = [sift(part, (*place, index), findings, secret=inherited) for index, part in enumerate(value)]
        return [part for part in items if part is not ABSENT]
    if not is_literal(value):
        return value
    # Elsewhere, a passage or a guardrail's search pattern may begin with the same letters.
    if value.startswith(ENCRYPTED) and (findings.holds_credentials or secret or _CIPHERTEXT.fullmatch(value)):
        findings.stored_secrets.append(name or spell(place))
        cure = "Enter it on this site, or put a $Name reference in the file."
        findings.caution(
            place,
            "is unusable, because only the Umbraco site that encrypted it can read it."
            f" {cure if findings.holds_credentials else 'Enter it on this site.'}",
        )
    elif secret and findings.holds_credentials:
        findings.caution(place, "looks like a secret that cannot be stored safely, so it is left out.")
    else:
        return value
    findings.secret_places.append(place)
    return ABSENT
