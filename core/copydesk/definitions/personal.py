"""The limits on a user's own connections, which would otherwise let anyone aim the server anywhere."""

from collections.abc import Mapping
from typing import Any

from copydesk.policy import Policy
from copydesk.vault import is_reference

MAX_PERSONAL = 50
"""Of each kind, for each user."""


def personal_faults(settings: Mapping[str, Any], policy: Policy) -> dict[str, list[str]]:
    faults = {
        key: ["A personal connection cannot use the site's secrets. Give the value itself."]
        for key, value in settings.items()
        if is_reference(value)
    }
    # Whole addresses, because a prefix can be escaped from in more ways than can be listed.
    allowed = [endpoint.rstrip("/") for endpoint in policy.personal_endpoints]
    if str(settings.get("endpoint")).rstrip("/") not in allowed:
        cure = f"Choose from: {', '.join(allowed)}." if allowed else "There are none yet."
        faults["endpoint"] = [f"It must be one that an admin has put in personalEndpoints. {cure}"]
    return faults
