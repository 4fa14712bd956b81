"""The ways in which a change sends what agents read elsewhere, or guards it less."""

import math
import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

from copydesk.anonymising.settings import loosened
from copydesk.budgets.widenings import cheapened
from copydesk.definitions.callouts import lost_guardrails
from copydesk.definitions.definition import Shift
from copydesk.vault import is_reference

if TYPE_CHECKING:
    from copydesk.providers.connections import Connection
    from copydesk.providers.profiles import Profile, SiteSettings

_SOUNDS_LIKE_AN_ADDRESS = re.compile(r"(endpoint|url|uri|host)\Z", re.IGNORECASE)
_MAY_HOLD_A_KEY = re.compile(r"[^/?#]*@|[?#].*", re.DOTALL)  # A URL's user, and its query.
_AUDIENCES = ("admins", "editors", "everyone")
_DEFAULTS = {
    "default_chat_profile_id": "default chat",
    "default_embedding_profile_id": "default embedding",
    "default_speech_to_text_profile_id": "default speech-to-text",
    "classifier_chat_profile_id": "classifier's",
    "ocr_profile_id": "OCR",
}


def connection_widenings(shift: Shift["Connection"], secrets: Collection[str]) -> Iterator[str]:
    old, new = shift.old, shift.new
    if old and new.is_active and not old.is_active:
        yield "It is switched on."
    for name, most in vars(old.limits).items() if old and old.limits else ():
        if most and (getattr(new.limits, name, None) or math.inf) > most:
            yield f"Its limit of {most:,} {name.replace('_', ' ')} is raised or removed."
    before = old.settings if old else {}
    for key in sorted(secrets) if old else ():
        if is_reference(now := new.settings.get(key)) and now != before.get(key):
            yield f"It sends the secret {now} as its {key}."
    for key in filter(_SOUNDS_LIKE_AN_ADDRESS.search, new.settings | before):
        was, now = before.get(key), new.settings.get(key)
        if _comparable(was) == _comparable(now):
            continue
        if key in secrets:
            yield f"Its {key} {'changes' if old else 'is set'}."
        elif old:
            yield f"Its {key} changes from {_shown(was)} to {_shown(now)}."
        else:
            yield f"Its {key} is {_shown(now)}."


def profile_widenings(shift: Shift["Profile"]) -> Iterator[str]:
    old, new, alias = shift.old, shift.new, shift.alias
    if _AUDIENCES.index(new.chat.open_to) > _AUDIENCES.index(old.chat.open_to if old else "admins"):
        yield f"It is opened to {new.chat.open_to}, to use with any agent."
    if old is None:
        return
    for fallback_id in new.chat.fallback_profile_ids:
        if fallback_id not in old.chat.fallback_profile_ids:
            yield f"It falls back on the profile {alias(fallback_id)!r}."
    if new.connection_id != old.connection_id:
        yield f"It uses the connection {alias(new.connection_id)!r} instead of {alias(old.connection_id)!r}."
    if new.model.model_id.casefold() != old.model.model_id.casefold():
        yield f"It uses the model {new.model.model_id!r} instead of {old.model.model_id!r}."
    yield from lost_guardrails(old.chat.guardrail_ids, new.chat.guardrail_ids, alias)
    yield from loosened(old.chat.anonymise, new.chat.anonymise)
    yield from cheapened(old.price, new.price)


def settings_widenings(shift: Shift["SiteSettings"]) -> Iterator[str]:
    for name, role in _DEFAULTS.items():
        was, now = getattr(shift.old, name, None), getattr(shift.new, name)
        if name == "classifier_chat_profile_id" and was and not now:
            now = shift.new.default_chat_profile_id  # Which then stands in for it.
        if now and now != was:
            instead = f" instead of {shift.alias(was)!r}" if was else ""
            yield f"The {role} profile becomes {shift.alias(now)!r}{instead}."


def _comparable(address: Any) -> str:
    return str(address or "").rstrip("/").casefold()


def _shown(address: Any) -> str:
    return repr(_MAY_HOLD_A_KEY.sub("", str(address))) if address else "the provider's default"
