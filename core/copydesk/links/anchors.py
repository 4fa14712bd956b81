"""The ids that site generators give to headings and footnotes. A page has those of them all."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from copydesk.links.scanning import Anchors, unescaped

# What a browser, a script or a theme handles.
ALWAYS_THERE = re.compile(
    r"$|(?i:top)$|[!/]|:~:|.*=|(?:main|content|main-content|footnotes|comments|respond|(?:comment|more)-\d+)$"
)
_OWN_ID = re.compile(r"\{(?::|/\*)?\s*+#([^\s{}]++)[^{}]*+\}$")
_MARKUP = re.compile(
    r"\]\([^()]*+\)|\]\[[^\[\]]*+\]|</?[A-Za-z][^<>]*+>|\{[:.][^{}]*+\}|(?<!\w)_++|_++(?!\w)"
)
_TEMPLATE = re.compile(r"\{[{%]")


class Ids(NamedTuple):
    known: dict[str, None]
    """The likeliest spellings come first."""
    is_complete: bool


def ids_of(anchors: Anchors) -> Ids:
    ids, titles = list(anchors.ids), []
    for heading in anchors.headings:
        if own := _OWN_ID.search(heading):
            ids.append(own[1])
        else:
            titles.append(_plain(heading))
    for slug, joiner in _GENERATORS:
        seen: Counter[str] = Counter()
        for name in map(slug, titles):
            ids.append(f"{name}{joiner}{seen[name]}" if seen[name] else name)
            seen[name] += 1
    for number, label in enumerate(anchors.footnotes, 1):
        for prefix in "fn", "fnref", "user-content-fn", "user-content-fnref":
            ids += [f"{prefix}{joiner}{name}" for joiner in (":", "-", "") for name in (label, number)]
    is_complete = not anchors.is_open and not any(map(_TEMPLATE.search, anchors.headings))
    return Ids(dict.fromkeys(unicodedata.normalize("NFC", each) for each in ids), is_complete)


def _plain(heading: str) -> str:
    parts = heading.rstrip("#").split("`")  # Every second one is code.
    parts[::2] = [unescaped(_MARKUP.sub("", part)) for part in parts[::2]]
    return unicodedata.normalize("NFC", "".join(parts)).strip()


def _ascii(title: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFKD", title) if each.isascii())


def _github(title: str) -> str:
    kept = (each for each in title.lower() if each in " -_" or unicodedata.category(each)[0] in "LNM")
    return "".join(kept).replace(" ", "-")


def _python_markdown(title: str) -> str:
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", _ascii(title)).strip().lower())


def _kramdown(title: str) -> str:
    return re.sub(r"^[^a-z]+|[^a-z0-9 -]", "", title.lower()).replace(" ", "-") or "section"


def _eleventy(title: str) -> str:
    spelled = title.lower().translate(_SPELLED_OUT)
    return "-".join(re.findall(r"[a-z0-9]+", re.sub(r"(?<=\w)'(?=[st]\b)", "", _ascii(spelled))))


def _wordpress(title: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", title.lower()))


def _markdown_it(title: str) -> str:
    return "-".join(title.replace("*", "").lower().split())


_SPELLED_OUT = str.maketrans(
    {"&": " and ", "ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "’": "'", "–": "-", "—": "-", "\xa0": " "}
)
# Each with what it puts before the number of a repeated heading.
_GENERATORS: list[tuple[Callable[[str], str], str]] = [
    (_github, "-"),  # Also Hugo, Docusaurus, and Jekyll by default.
    (_python_markdown, "_"),  # MkDocs.
    (_kramdown, "-"),
    (_eleventy, "-"),
    (_wordpress, "-"),
    (_markdown_it, "-"),
]
