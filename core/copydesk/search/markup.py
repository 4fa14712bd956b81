"""The words that a reader sees in Markdown or HTML, and the headings among them.

Every save passes through here, and a page often mixes both with template tags. So these are patterns that
take linear time, and no parser.
"""

import re
from collections.abc import Iterator

from copydesk.content.entities import unescape_html

_MARK = "\0"  # No field can hold it.
_FENCE = re.compile(r"^[ \t]{0,8}(`{3,}+(?![^\n]*`)|~{3,}+)[^\n]*+\n?", re.MULTILINE)
_CODE_SPAN = re.compile(r"(?<!`)(`{1,2}+)([^`\n]{1,500}+)\1(?!`)")
_UNSEEN = re.compile(
    r"<!--|<(script|style|svg)\b[^<>]*+(?<!/)>|\{%-?\s*+(comment|raw)\s*+-?%\}", re.IGNORECASE
)
_ENDS = {
    "": re.compile("-->"),
    **{tag: re.compile(rf"</{tag}\s*+>", re.IGNORECASE) for tag in ("script", "style", "svg")},
    **{tag: re.compile(rf"\{{%-?\s*+end{tag}\s*+-?%\}}", re.IGNORECASE) for tag in ("comment", "raw")},
}
_HTML_CODE = re.compile(r"(?<=<code>)[^<]++(?=</code>)")
_ENTITY = re.compile(r"&#?\w{1,32};")
_WITH_ARGUMENTS = re.compile(r"\{[%{][^{}]*+[%}]?\}|<[A-Z][a-z][^<>]*+>")
_QUOTED = re.compile(r'"([^"]*+)"')
_TEMPLATE = re.compile(r"\{%(?:[^%{]|%(?!\})|\{(?!%))*+%\}|\{\{[^{}]*+\}\}\}?|\{[:#][^{}\n]*+\}")
_STATEMENT = re.compile(
    r"""^import [^\n]{1,300} from ["'][^\n]*+"""
    r"""|^ {0,3}\[[^\[\]\n^]++\]: ++(?=[^\s./#:]*+[./#:])\S++(?: ++["'(][^\n]*+)?$""",
    re.MULTILINE,
)
_LINK = re.compile(
    r"!?\[((?:[^\[\]]|\[[^\[\]]*+\])*+)\](?:\((?:[^()\n]|\([^()\n]*+\))*+\)|(\[[\w -]*+\])(?!\())"
)
# "[sic]" is prose. A shortcode closes, has attributes or an underscore, or is one of WordPress's own.
_SHORTCODE = re.compile(
    r"\[(?:/[a-z][\w-]*+|[a-z][\w-]*+ [^\[\]=\n]*+(?<! )=[^\[\]\n]*+|[a-z]++_[\w-]++ ?/?|[a-z][\w-]*+ ?/"
    r"|audio|caption|embed|gallery|playlist|video)\](?!\()"
)
_CLOSING_SHORTCODE = re.compile(r"\[/([a-z][\w-]*+)\]")
_BRACKETED = re.compile(r"\[([a-z][\w-]*+)\]")
_TAG = re.compile(r"""<(/?)([A-Za-z][\w-]*+)(?:[\s/](?:"[^"<]*+"|'[^'<]*+'|[^<>])*+)?>""")
_ALT = re.compile(r"""\salt=(?:"([^"]*)"|'([^']*)')""")
_INLINE_TAGS = "a abbr b cite code del em i ins kbd mark q s small span strong sub time u wbr"
_GAPS = {"br": "\n", "li": "\n", "tr": "\n", "td": " ", "th": " ", "sup": " "} | dict.fromkeys(
    _INLINE_TAGS.split(), ""
)
_HTML_HEADING = re.compile(r"<h([1-6])\b[^<>]*+>((?:[^<]|<(?!/?h[1-6]))*+)</h[1-6]\s*+>", re.IGNORECASE)
_HASHED = re.compile(r"^ {0,3}(#{1,6})[ \t]++([^\n]*+)", re.MULTILINE)
_UNDERLINED = re.compile(r"(?:\A\n?|\n\n)([^\n\0]++)\n(={2,}+|-{2,}+)[ \t]*+(?=\n|\Z)")
_LINE_MARKS = re.compile(r"^(?:[ \t|:=*_-]{3,}+$|[ \t]*+(?:>[ \t]*+)++|:::++\w*+|!!! \w++)", re.MULTILINE)
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}+|_{1,3}+|~~)(?=\S)([^*_~\n]++)\1(?!\w)")
_BLANK_LINES = re.compile(r"\n{3,}")
# While markup is taken out, what is special in code is kept in characters that are not for interchange.
_SPECIAL, _STAND_INS = "<>&{}[]*_~#=-:|!", "".join(map(chr, range(0xFDD0, 0xFDE0)))
_SHIELD, _UNSHIELD = str.maketrans(_SPECIAL, _STAND_INS), str.maketrans(_STAND_INS, _SPECIAL)
_AS_WRITTEN = {ord(special): _SHIELD[ord(special)] for special in "<&{["}
_IN_HTML_CODE = {ord(special): _SHIELD[ord(special)] for special in "{[*_"}
_SHIELDED = re.compile(f"[{_STAND_INS}]+")


def outline(source: str) -> Iterator[tuple[int, str, str]]:
    """Each heading's level and words, and the text below it. What precedes the first has level 0."""
    first, *rest = _without_markup(source).split(_MARK)
    yield 0, "", _tidy(first)
    for heading, text in zip(rest[::2], rest[1::2], strict=False):
        yield int(heading[0]), " ".join(_tidy(heading[1:]).split()).rstrip("#").rstrip(), _tidy(text)


def plain(source: str) -> str:
    if source.replace(" ", "").isalnum():
        return source.strip()
    return "\n\n".join(part for _, heading, text in outline(source) for part in (heading, text) if part)


def as_written(text: str) -> str:
    """For text that has headings but no tags or links, as a converted document does."""
    return text.translate(_AS_WRITTEN)


def arguments(source: str) -> list[str]:
    """What template tags and components are given, but for addresses. A reader may well see it."""
    if '"' not in source or not ("{" in source or "<" in source):
        return []
    quoted = (each for tag in _WITH_ARGUMENTS.findall(source) for each in _QUOTED.findall(tag))
    return [each for each in quoted if " " in each or not ("/" in each or "." in each)]


def _without_unseen(text: str) -> Iterator[str]:
    """One that never ends is only being mentioned."""
    position, endless = 0, set[str]()
    for start in _UNSEEN.finditer(text):
        kind = (start[1] or start[2] or "").lower()
        if start.start() < position or kind in endless or kind not in _ENDS:
            continue
        if end := _ENDS[kind].search(text, start.end()):
            yield text[position : start.start()]
            yield text[start.end() : end.start()].translate(_SHIELD) if kind == "raw" else ""
            position = end.end()
        else:
            endless.add(kind)
    yield text[position:]


def _link_text(link: re.Match[str]) -> str:
    is_subscript = link[2] and link.string[link.start() - 1 : link.start()].isalnum()
    return link[0] if is_subscript else link[1]


def _without_markup(source: str) -> str:
    text = source.replace(_MARK, "").replace("\r\n", "\n").replace("\r", "\n")
    if "```" in text or "~~~" in text:
        text = "".join(_shielding_fences(text))
    if "`" in text:
        text = _CODE_SPAN.sub(lambda span: span[2].translate(_SHIELD), text)
    if "<" in text or "{" in text:
        text = _HTML_CODE.sub(lambda code: code[0].translate(_IN_HTML_CODE), text)
        text = _TEMPLATE.sub("", "".join(_without_unseen(text)))
    if "]:" in text or "import " in text:
        text = _STATEMENT.sub("", text)
    if "[" in text:
        if closed := set(_CLOSING_SHORTCODE.findall(text)):
            text = _BRACKETED.sub(lambda opening: " " if opening[1] in closed else opening[0], text)
        text = _SHORTCODE.sub(" ", text)
        text = _LINK.sub(_link_text, _LINK.sub(_link_text, text))  # A link may hold an image.
    if "<" in text:
        text = _HTML_HEADING.sub(lambda found: _heading(int(found[1]), found[2]), text)
    if "#" in text:
        text = _HASHED.sub(lambda found: _heading(len(found[1]), found[2]), text)
    if "\n==" in text or "\n--" in text:
        text = _UNDERLINED.sub(lambda found: _heading(1 if "=" in found[2] else 2, found[1]), text)
    return text


def _heading(level: int, words: str) -> str:
    return words if _MARK in words else f"{_MARK}{level}{' '.join(words.split())}{_MARK}"


def _shielding_fences(text: str) -> Iterator[str]:
    position, opening = 0, ""
    for fence in _FENCE.finditer(text):
        if not opening or (fence[1].startswith(opening) and fence[0].strip() == fence[1]):
            between = text[position : fence.start()]
            yield (between.translate(_SHIELD) if opening else between) + "\n"
            position, opening = fence.end(), "" if opening else fence[1]
    yield text[position:].translate(_SHIELD) if opening else text[position:]


def _tidy(text: str) -> str:
    text = _LINE_MARKS.sub("", text)
    if "<" in text:
        text = _TAG.sub(_gap, text.replace("</span><span", "</span> <span"))
    if "*" in text or "_" in text or "~" in text:
        text = _EMPHASIS.sub(r"\2", text)
    if "&" in text:
        text = _ENTITY.sub(lambda entity: unescape_html(entity[0]), text)
    if not text.isascii():
        text = _SHIELDED.sub(lambda run: run[0].translate(_UNSHIELD), text)
    text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    return _BLANK_LINES.sub("\n\n", text).strip() if "\n\n\n" in text else text.strip()


def _gap(tag: re.Match[str]) -> str:
    name, follows_a_word = tag[2].lower(), tag.string[tag.start() - 1 : tag.start()].isalnum()
    is_comparison = "=" not in tag[0] and len(tag[0].split()) > 2
    if follows_a_word and not tag[1] and (is_comparison or (tag[2].istitle() and len(name) > 2)):
        return tag[0]  # As in "a<b and c>d" or "List<Item>".
    if name == "img":
        alt = _ALT.search(tag[0])
        return f" {alt[1] or alt[2] or ''} " if alt else " "
    return _GAPS.get(name, "\n\n")
