"""Tells the fields that a site generator looks things up by from those that it shows."""

import re

_PROSE = re.compile(
    "body|(?:sub)?title|(?:sub)?head(?:ing|line)|description|summary|excerpt|abstract|intro|lead|tagline"
    "|label|text|content|caption|alt|keyword|question|answer"
)
# Tags and categories are here because each one is also the address of a page that lists it.
_IDENTIFIER = re.compile(
    "id|uid|uuid|guid|key|ref|slug|permalink|url|uri|href|link|canonical|alias(?:es)?|redirect|route|path"
    "|src|file|filename|dir|folder|image|img|icon|logo|thumbnail|cover|email|handle|username|repo|repository"
    "|layout|template|theme|type|kind|format|class|css|style|script|include|lang|language|locale|status"
    "|identifier|tag|category|categories|series|collection|menu|nav|navigation|sidebar|cspell"
)
# Keys that name another page, and whose last word does not say so.
_POINTER = re.compile(
    r"(?:^|\.)(?:redirect_(?:from|to)|pagination_(?:next|prev)|class_name)$"
    r"|^(?:eleventy_navigation|menus?\.\w+)\.parent$|^c_spell\b|^pagination\."
)
_SLUG = re.compile(r"[a-z0-9]++|[^\W_]*+[-_][\w-]*+")


def is_identifier(keys: tuple[str, ...], value: str) -> bool:
    """A key's last word decides: `image_alt` is prose and `heroImage` is not. Failing that, the value."""
    path = ".".join(_snake_case(key.partition("@")[0] or key) for key in keys)  # slug@de is a slug.
    noun = re.split(r"[._]", path)[-1]
    if _names(_PROSE, noun):
        return False
    return _names(_IDENTIFIER, noun) or bool(_POINTER.search(path) or _SLUG.fullmatch(value))


def _names(nouns: re.Pattern[str], noun: str) -> bool:
    return bool(nouns.fullmatch(noun) or nouns.fullmatch(noun.removesuffix("s")))


def _snake_case(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[-: ]", "_", key).lower()
