"""The words inside markup that a reader is shown: alt texts, captions, and the titles of links and boxes."""

import re
from collections.abc import Iterator, Mapping

from copydesk import Markup
from copydesk_plugins.rewrite.fields import Field

_QUOTED = r"""(?P<quote>["'])(?P<words>(?:(?!(?P=quote))[^{}\\\r\n]|\{\{[^"'{}\n]*+\}\})++)(?P=quote)"""
_TITLE = re.compile(rf"\s{_QUOTED}\s*+\)?$")
_WITHIN = {
    "HTML tag": re.compile(rf"\s(?:alt|title|caption|label|aria-label|placeholder)={_QUOTED}"),
    "shortcode": re.compile(rf"\s(?:alt|title|caption)={_QUOTED}"),
    "template tag": re.compile(rf"\s(?:alt|caption)={_QUOTED}"),
    "link destination": _TITLE,
    "link definition": _TITLE,
}
_BOX_TITLE = re.compile(
    r"""^[ \t>]*+(?:(?:!!!|\?\?\?\+?|===[!+]*+)[ \w-]*+(?P<quote>")|:{3,}+\w++[\[ ]|/{3,}+ \w++ \| """
    r"""|\[![A-Za-z]++\][+-]? )(?P<words>[^"\[\]{}\r\n]++)(?:"|\]|\r?$)""",
    re.MULTILINE,
)
_OPENING_QUOTE = re.compile(r"""(?<![^\s(])["']""")


def labels_in(field: Field) -> list[str]:
    return list(dict.fromkeys(found["words"] for found in _found(field.text, field)))


def relabelled(text: str, field: Field, new: Mapping[str, str]) -> str:
    """`text` is the field's with new prose. That leaves its markup, and so its labels, as they were."""
    pieces, copied = [], 0
    for found in _found(text, field):
        words = new.get(found["words"], found["words"])
        pieces += [text[copied : found.start("words")], _without(found["quote"], words)]
        copied = found.end("words")
    return "".join(pieces) + text[copied:]


def _found(text: str, field: Field) -> Iterator[re.Match[str]]:
    spans = Markup(text, is_markdown=field.syntax != "html").spans()
    found = [
        each
        for start, end, reason in spans
        if reason in _WITHIN
        for each in _WITHIN[reason].finditer(text, start, end)
    ]
    hidden = [(start, end) for start, end, reason in spans if reason in ("code", "comment")]
    if field.syntax == "markdown":
        boxes = _BOX_TITLE.finditer(text)
        found += [box for box in boxes if not any(start <= box.start("words") < end for start, end in hidden)]
    # WordPress takes a block for damaged if its comment and its HTML disagree.
    comments = (text[start:end] for start, end in hidden if text.startswith("<!-- wp:", start))
    repeated = {value for comment in comments for value in re.findall(r':"([^"]++)"', comment)}
    end = 0
    for each in sorted(found, key=re.Match.start):
        if each.start() >= end and each["words"] not in repeated:
            end = each.end()
            yield each


def _without(quote: str | None, words: str) -> str:
    """Each syntax escapes its quotation marks in its own way, but none minds curly ones."""
    if not quote:
        return words
    opening, closing = "“”" if quote == '"' else "‘’"
    return _OPENING_QUOTE.sub(lambda mark: mark[0].replace(quote, opening), words).replace(quote, closing)
