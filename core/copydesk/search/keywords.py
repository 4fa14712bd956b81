"""Keyword search. Words are folded here, so that every database ignores case and accents alike."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Sequence
from uuid import UUID

from copydesk.content.items import Item, texts_in
from copydesk.content.languages import split_variant
from copydesk.search.markup import arguments, plain
from copydesk.search.sections import searched
from copydesk.search.store import IndexEntry
from copydesk.storage import UnitOfWork

MAX_QUERY_WORDS = 64

_ACCENTS = re.compile("[\u0300-\u036f]")
_UNSPACED_RUN = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")
_NOT_A_WORD = re.compile(r"[\W_]")
_ASCII_FOLDED = bytes(ord(chr(n).lower() if chr(n).isalnum() else " ") if n < 128 else n for n in range(256))
_LONGEST_WORD = 200  # A longer run is cut up, since PostgreSQL would pass over it.
_FILLER = re.compile(
    "an?|and|are|as|at|be|by|can|do|does|for|from|how|i|in|is|of|on|or|that|the|to|was|what|which|with"
)


def words_in(text: str) -> list[str]:
    """Every save comes through here, so what is ASCII is folded by a table, without a pattern."""
    if not text.isascii():
        text = _BEYOND_ASCII.sub(_folded, text)
    words = text.encode().translate(_ASCII_FOLDED).decode().split()
    if len(max(words, key=len, default="")) <= _LONGEST_WORD:
        return words
    return [word[at : at + _LONGEST_WORD] for word in words for at in range(0, len(word), _LONGEST_WORD)]


def _folded(run: re.Match[str]) -> str:
    return _fold_short(run[0]) if len(run[0]) <= 20 else _fold(run[0])


def _fold(text: str) -> str:
    text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return _NOT_A_WORD.sub(" ", _UNSPACED_RUN.sub(_pairs, text).casefold())


_fold_short = functools.lru_cache(10_000)(_fold)


def _pairs(run: re.Match[str]) -> str:
    """Scripts without spaces are searched by overlapping pairs of characters."""
    text = run[0]
    return f" {' '.join(text[start : start + 2] for start in range(max(len(text) - 1, 1)))} "


def query_words(query: str) -> list[str]:
    words = list(dict.fromkeys(words_in(query)))
    return ([word for word in words if not _FILLER.fullmatch(word)] or words)[:MAX_QUERY_WORDS]


def index_keywords(uow: UnitOfWork, saved: Sequence[Item]) -> None:
    live = [item for item in saved if not item.deleted]
    texts = file_texts_of(uow, live)
    uow.search.remove([item.id for item in saved if item.deleted])
    uow.search.put([_index_entry(item, texts.get(item.id, "")) for item in live])


def file_texts_of(uow: UnitOfWork, items: Iterable[Item]) -> dict[UUID, str]:
    """Of those whose present file the indexer has read."""
    digests = {item.id: item.file.digest for item in items if item.file}
    stored = uow.indexing.file_texts(digests)
    return {item_id: each.text for item_id, each in stored.items() if each.digest == digests[item_id]}


def _index_entry(item: Item, file_text: str) -> IndexEntry:
    fields, file_text = searched(item, file_text)
    titles: list[str] = []
    texts = [file_text] if file_text else []
    for name, value in fields.items():
        (titles if split_variant(name)[0] == "title" else texts).extend(texts_in(value))
    return IndexEntry(item.id, _keywords(titles), _keywords(texts))


def _keywords(texts: Sequence[str]) -> str:
    return " ".join(words_in("\n".join(part for text in texts for part in (plain(text), *arguments(text)))))
