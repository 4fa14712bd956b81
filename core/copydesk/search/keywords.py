"""Keyword search. Words are folded here, so that every database ignores case and accents alike."""

import re
import unicodedata
from collections.abc import Sequence

from copydesk.content.items import Item, texts_in
from copydesk.content.reach import Reach
from copydesk.search.hits import Hit
from copydesk.search.store import IndexEntry
from copydesk.storage import UnitOfWork

MAX_INDEXED_CHARACTERS = 250_000  # Keeps a page under PostgreSQL's limit for one tsvector.
MAX_QUERY_WORDS = 64
EXCERPT_LENGTH = 200

_ACCENTS = re.compile("[\u0300-\u036f]")
_UNSPACED_RUN = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+")
_WORD = re.compile(r"[^\W_]+")
_FILLER = re.compile(
    "an?|and|are|as|at|be|by|can|do|does|for|from|how|i|in|is|of|on|or|that|the|to|was|what|which|with"
)


def words_in(text: str) -> list[str]:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
        text = _UNSPACED_RUN.sub(_pairs, text)
    return _WORD.findall(text.casefold())


def _pairs(run: re.Match[str]) -> str:
    """Scripts without spaces are searched by overlapping pairs of characters."""
    text = run[0]
    return f" {' '.join(text[start : start + 2] for start in range(max(len(text) - 1, 1)))} "


def query_words(query: str) -> list[str]:
    words = list(dict.fromkeys(words_in(query)))
    return ([word for word in words if not _FILLER.fullmatch(word)] or words)[:MAX_QUERY_WORDS]


def index_keywords(uow: UnitOfWork, saved: Sequence[Item]) -> None:
    uow.search.remove([item.id for item in saved if item.deleted])
    uow.search.put([_index_entry(item) for item in saved if not item.deleted])


def _index_entry(item: Item) -> IndexEntry:
    return IndexEntry(item.id, " ".join(words_in(item.title)), " ".join(words_in(_text_of(item))))


def search(uow: UnitOfWork, reach: Reach, query: str, take: int) -> list[Hit]:
    words = query_words(query)
    scores = uow.search.find(reach, words, take) if words else {}
    items = uow.content.by_ids(scores)
    return [
        Hit(item_id, items[item_id].path, items[item_id].title, score, _excerpt(items[item_id], words))
        for item_id, score in scores.items()
    ]


def _text_of(item: Item) -> str:
    others = [value for name, value in item.fields.items() if name not in ("title", "body")]
    return "\n\n".join(texts_in([item.fields.get("body"), others]))[:MAX_INDEXED_CHARACTERS]


def _excerpt(item: Item, words: Sequence[str]) -> str:
    """The part of the paragraph that holds most of the words."""
    # The index knows inflections. Here, a shared beginning is close enough.
    stems = [word[: max(4, len(word) - 3)] for word in words]

    def matches(text: str) -> int:
        folded = " " + " ".join(words_in(text))
        return sum(f" {stem}" in folded for stem in stems)

    pieces = max(_text_of(item).strip().split("\n\n"), key=matches).split()
    first = next((number for number, piece in enumerate(pieces) if matches(piece)), 0)
    start = max(0, first - 8)
    text = ("… " if start else "") + " ".join(pieces[start:])
    return text if len(text) <= EXCERPT_LENGTH else text[:EXCERPT_LENGTH].rstrip() + "…"
