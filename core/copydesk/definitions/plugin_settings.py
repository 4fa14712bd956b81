"""The `settings` of a definition, whose shape a plugin declares."""

import re
from collections.abc import Mapping
from typing import Any

from copydesk import schemas
from copydesk.errors import InvalidInput
from copydesk.vault import is_reference
from copydesk.wording import suggestion

_SOUNDS_SECRET = re.compile("key|secret|token|password", re.IGNORECASE)


def completed_settings(shape: type, given: dict[str, Any], what: str) -> dict[str, Any]:
    """Checked, and with their defaults. A `$Name` reference is kept as it is."""
    known = [schemas.camel(name) for name in schemas.markers(shape)]
    settings = schemas.match_keys(given, known)
    # A misspelt endpoint would otherwise send the key and the pages to the default one.
    if unknown := [key for key, value in settings.items() if key not in known and value is not None]:
        faults = {key: [f"There is no such setting. {suggestion(key, known)}"] for key in unknown}
        raise schemas.invalid(what, {"settings": faults})
    references = {key: value for key, value in settings.items() if is_reference(value)}
    try:
        literal = {key: value for key, value in settings.items() if key not in references}
        defaults = schemas.dump(schemas.load(shape, literal, "The settings"))
    except InvalidInput as error:
        if faults := {key: texts for key, texts in error.errors.items() if key not in references}:
            raise schemas.invalid(what, {"settings": faults}) from error
        defaults = {}
    return {**settings, **defaults, **references}


def secret_keys(shape: type | None, settings: Mapping[str, Any]) -> list[str]:
    """Without the plugin, and so without a shape, a key's name decides."""
    notes = schemas.markers(shape) if shape else {}
    declared = {schemas.camel(name): schemas.Secret in marks for name, marks in notes.items()}
    return [key for key in settings if declared.get(key, _SOUNDS_SECRET.search(key))]
