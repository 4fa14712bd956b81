"""How a file says that it is a draft."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from copydesk import InvalidInput

from .generators import ELEVENTY, JEKYLL, MKDOCS, UNKNOWN
from .layout import Area

_HIDING_VALUE = {"draft": True, "published": False}
_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def is_draft(fields: Mapping[str, Any], area: Area) -> bool:
    return is_among_drafts(area) or any(_hides(key, fields) for key in draft_keys(area))


def is_among_drafts(area: Area) -> bool:
    return area.generator in (JEKYLL, UNKNOWN, ELEVENTY) and "_drafts" in area.folders


def draft_keys(area: Area) -> tuple[str, ...]:
    # MkDocs has no drafts of its own, but the posts of Material's blog do.
    return () if area.generator is MKDOCS and "posts" not in area.folders else area.generator.draft_keys


def hidden(fields: Mapping[str, Any], area: Area) -> dict[str, Any]:
    """Raise `InvalidInput` if the site would show the page whatever its file says."""
    keys = draft_keys(area)
    # Eleventy leaves drafts to a few lines in each site's configuration.
    if not keys or (area.generator is ELEVENTY and "draft" not in area.config.lower()):
        raise InvalidInput(f"This {area.generator.name} site has no draft key for it.")
    key = next((key for key in keys if _truth(fields.get(key)) is not None), keys[0])
    return {**fields, key: _HIDING_VALUE[key]}


def shown(fields: Mapping[str, Any], area: Area) -> dict[str, Any]:
    return {**fields, **{key: not _HIDING_VALUE[key] for key in draft_keys(area) if _hides(key, fields)}}


def path_as_post(path: str, fields: Mapping[str, Any], area: Area) -> str:
    """Jekyll publishes a draft once it is in _posts, with a date in its name."""
    above, found, below = path.rpartition("/_drafts/")
    if not found or area.generator is not JEKYLL:
        raise InvalidInput("Move it out of _drafts to publish it.")
    folders, slash, last = below.rpartition("/")
    if not _DAY.match(last):
        day = _DAY.match(str(fields.get("date")))
        last = f"{day[0] if day else datetime.now(UTC).astimezone().date()}-{last}"
    return f"{above}/_posts/{folders}{slash}{last}"


def _hides(key: str, fields: Mapping[str, Any]) -> bool:
    return _truth(fields.get(key)) is _HIDING_VALUE[key]


def _truth(value: Any) -> bool | None:
    return _WORDS.get(str(value).lower())
