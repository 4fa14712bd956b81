"""Secrets and signatures, as the Standard Webhooks specification has them."""

import base64
import hmac
import secrets
from datetime import datetime

from copydesk.errors import InvalidInput

_PREFIX = "whsec_"
_KEY_BYTES = range(24, 65)


def new_secret() -> str:
    return _PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def key_of(secret: str | None) -> bytes:
    encoded = (secret or "").strip().removeprefix(_PREFIX).rstrip("=")
    try:
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        key = b""
    if len(key) not in _KEY_BYTES:
        raise InvalidInput(
            f"The secret must be {_PREFIX} and then 24 to 64 bytes in base64."
            " `openssl rand -base64 32` makes such bytes."
        )
    return key


def signed_headers(secret: str, message_id: str, moment: datetime, body: bytes) -> dict[str, str]:
    timestamp = str(int(moment.timestamp()))
    digest = hmac.digest(key_of(secret), f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
    }
