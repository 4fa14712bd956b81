"""The UI's own words, in the system's language."""

import functools
import json
import os
import re
from pathlib import Path

LANGUAGES = ("en", "it", "fr", "es", "de", "ru")
TRANSLATIONS = Path(__file__).with_name("translations")


def system_language() -> str:
    """As gettext chooses: the first variable that is set decides, and it may list several."""
    variables = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    wanted = next((value for name in variables if (value := os.environ.get(name))), "")
    codes = (re.split("[-_.@]", each)[0].lower() for each in wanted.split(":"))
    return next((code for code in codes if code in LANGUAGES), "en")


def tr(english: str, /, **values: object) -> str:
    """Give `english` as a literal, so that the test for missing translations finds it."""
    return _translations(system_language()).get(english, english).format(**values)


@functools.cache
def _translations(language: str) -> dict[str, str]:
    return {} if language == "en" else json.loads((TRANSLATIONS / f"{language}.json").read_bytes())
