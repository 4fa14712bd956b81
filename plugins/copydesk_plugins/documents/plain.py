"""Plain text and Markdown."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

import yaml

from copydesk import decode_text

_FRONT_MATTER = re.compile(
    r"\s*+(?P<fence>---|\+\+\+)[ \t]*(?P<language>ya?ml|toml|json)?[ \t]*\n"
    r"(?P<source>.*?)^(?:(?P=fence)|\.\.\.)[ \t]*$",
    re.DOTALL | re.MULTILINE,
)
_FIRST_KEY = re.compile(r"[\w-]+[ \t]*[:=]")
_BARE_JSON = re.compile(r'\{\s*"')
_SUMMARIES = ("description", "summary")


def text_blocks(data: bytes) -> list[str]:
    return [decode_text(data).text]


def markdown_blocks(data: bytes) -> Iterator[str]:
    """Of the front matter, only what a reader of the page would see is kept."""
    values, body = _split(re.sub(r"\r\n?", "\n", decode_text(data).text))
    texts = {name: " ".join(str(value).split()) for name, value in values.items() if _is_text(value)}
    body = body.lstrip("\n")
    if title := texts.get("title"):
        yield f"# {title}"
        body = f"{body}\n".removeprefix(f"# {title}\n").lstrip("\n")
    yield from (texts[name] for name in _SUMMARIES if name in texts)
    yield body


def _is_text(value: Any) -> bool:
    return isinstance(value, str | int | float)


def _split(text: str) -> tuple[dict[str, Any], str]:
    if _BARE_JSON.match(text):
        try:
            values, end = json.JSONDecoder().raw_decode(text)
        except ValueError:
            return {}, text
        return values, text[end:]
    if not (found := _FRONT_MATTER.match(text)):
        return {}, text
    source, is_toml = found["source"], found["fence"] == "+++" or found["language"] == "toml"
    try:
        # This loader builds only texts, lists and maps, and an alias is never copied.
        values = tomllib.loads(source) if is_toml else yaml.load(source, yaml.BaseLoader) or {}
    except (ValueError, RecursionError, yaml.YAMLError):
        values = {} if _FIRST_KEY.match(source) else None
    # Anything else is prose between two rules.
    return (values, text[found.end() :]) if isinstance(values, dict) else ({}, text)
