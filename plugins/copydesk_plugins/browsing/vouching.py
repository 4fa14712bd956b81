"""Which addresses the model may go on to open without approval."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import unquote_plus, urlsplit

from copydesk import ToolContext

THE_WEB = "the web"


def vouch(context: ToolContext, addresses: Iterable[str]) -> None:
    """Note that the run reads strangers' words, which gave it these addresses."""
    spellings = (spelling for each in addresses for spelling in (each, with_fragment(each)))
    context.outside.read(THE_WEB, dict.fromkeys(spellings))


def with_fragment(address: str) -> str:
    """Spelled so that the guard compares what follows the # too, which a page's scripts can read."""
    return address.replace("#", "%23")


def without_echoes(links: Iterable[str], said: Sequence[str]) -> list[str]:
    """Leaves out links that a server may have made from what the model said to it."""
    named = [_letters(word) for text in said for word in text.split() if "." in word]
    phrases = [phrase for phrase in map(_letters, said) if phrase]

    def is_echo(link: str) -> bool:
        place, query = _letters(link.partition("://")[2]), _letters(urlsplit(link).query)
        return any(place in word for word in named) or any(phrase in query for phrase in phrases)

    return [link for link in links if not (phrases and is_echo(link))]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", unquote_plus(text).casefold())
