"""The operations on a deck. Each sees the numbers that the one before it left."""

from copydesk import InvalidInput

from ..operations import Operations
from .document import Deck
from .slides import divided


def replace(deck: Deck, slide: int, markdown: str) -> None:
    """With one slide or several."""
    index = _index(deck, slide)
    deck.slides[index : index + 1] = _slides(markdown)


def add(deck: Deck, markdown: str, after: int | None = None) -> None:
    """At the end, or after a slide. 0 is the start."""
    index = len(deck.slides) if after is None else after and _index(deck, after) + 1
    deck.slides[index:index] = _slides(markdown)


def remove(deck: Deck, slide: int) -> None:
    del deck.slides[_index(deck, slide)]


def move(deck: Deck, slide: int, to: int) -> None:
    """`to` is the number that it then has."""
    origin, target = _index(deck, slide), _index(deck, to)
    deck.slides.insert(target, deck.slides.pop(origin))


def restyle(deck: Deck, theme: str = "", accent: str | None = None, language: str = "") -> None:
    """An empty accent is the theme's own."""
    deck.restyle(theme, accent, language)


OPERATIONS = Operations(replace, add, remove, move, restyle)


def _index(deck: Deck, number: int) -> int:
    if not 1 <= number <= len(deck.slides):
        raise InvalidInput(f"there is no slide {number}. By now they go from 1 to {len(deck.slides)}.")
    return number - 1


def _slides(markdown: str) -> list[str]:
    if slides := divided(markdown):
        return slides
    raise InvalidInput("markdown is empty. Give the slide's text.")
