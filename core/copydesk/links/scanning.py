"""Finding the links and anchors in one text."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from copydesk.content.entities import unescape_html
from copydesk.links.masking import masked
from copydesk.links.targets import MAX_TARGET_LENGTH, Target
from copydesk.links.templates import Tags

MAX_HEADING_LENGTH = 500

_Span = tuple[int, int]

_PARENTHESES = r"\((?:[^\s()]|\([^\s()]*+\))*+\)"
_DESTINATION = rf"(?:<(?P<angled>[^<>\n]*+)>|(?P<bare>(?:[^\s()\\]++|\\.|{_PARENTHESES})*+))"
_TITLE = r"""(?:\s++(?:"[^"\[\]]*+"|'[^'\[\]]*+'|\([^()]*+\)|"[^"\n]{0,300}+"|=\d*+x\d*+))?"""
_INLINE = re.compile(rf"\]\(\s*+{_DESTINATION}{_TITLE}\s*+\)")
_DEFINITION = re.compile(
    rf"^[ \t>]*+\[(?!\^)(?P<label>[^\[\]]++)\]:\s*+{_DESTINATION}{_TITLE}[ \t]*+$", re.MULTILINE
)
_LABEL = re.compile(r"\[([^\[\]]++)\](?!\()")
_ABSOLUTE = re.compile(r"https?://(?:[^\s<>()\[\]\"'`|*\x00\x01]++|\([^\s<>()]*+\))++")
_QUOTED = r""""[^"<>]*+"|'[^'<>]*+'"""
_ELEMENT = re.compile(
    rf"<(?P<name>[A-Za-z][\w:.-]*+)\s(?:{_QUOTED}|=\"[^\"]{{0,500}}+\"|=>|=(?!\")|[^<>])*+>"
    r"|\[[a-z][\w-]*+\s++(?=[\w-]++=)[^\[\]]*+\](?!\()"
)
_ATTRIBUTE = re.compile(
    r"""\s(?P<name>[^\s="'<>]++)\s*+=\s*+(?:\{\s*+(?:useBaseUrl\(\s*+)?(?=["'][^"'{}]*+["'][\s)]*+\}))?"""
    r"""(?:"(?P<double>[^"]*+)"|'(?P<single>[^']*+)'|(?P<bare>[^\s>\]]++))"""
)
_POINTING = ("href", "src", "poster")
_CANDIDATE = re.compile(r"[\s,]*+(\S+?)(?:,+(?=\s|$)|\s[^,]*+|$)")
_COMPUTED = re.compile(r"[{}]|<%|^\[|^\$")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_ENTITY = re.compile(r"&(?:#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[A-Za-z][A-Za-z0-9]{0,31});")

_HEADING = re.compile(
    r"^[ \t>]*+(?:(?:[-+*]|\d{1,9}[.)])[ \t]++)?(?P<mark>#{1,6}+[ \t]|\x01)"
    r"|^(?=[ \t>]*+(?P<underlined>\S).*+\n[ \t>]*+(?:=++|-++)[ \t]*+$)",
    re.MULTILINE,
)
_HTML_HEADING = re.compile(r"<[hH][1-6](?:\s[^<>]*+)?>((?:[^<]++|<(?!/?[hH][1-6]))*+)")
_ID = re.compile(
    r"""(?=[iInN{])(?:(?<=\s)(?i:id|name)\s*+=\s*+\{?["']?(?P<attribute>(?<=["'])[^"'<>\n]++|[^\s"'<>]++)"""
    r"|\{:?[ \t]*+(?:\.[\w-]++[ \t]++)*+#(?P<braced>[^\s{}]++))"
)
_FOOTNOTE = re.compile(r"\[\^([^\s\[\]]++)\]:")
_INCLUDE = re.compile(
    r"\{%-?\s*+(?:include|render|for\s)|\{\{[<%]\s*+(?:include|readfile|import)"
    r"|--8<--|\n::: ++\w++\.|\.mdx?['\"];?\n"
)


@dataclass
class Anchors:
    headings: list[str] = field(default_factory=list)
    """As they are written. Each generator makes its own slugs of them."""
    ids: list[str] = field(default_factory=list)
    footnotes: list[str] = field(default_factory=list)
    is_open: bool = False
    """Whether the page takes in other text, which may have more."""


def scan(name: str, text: str, anchors: Anchors, *, is_markdown: bool) -> list[Target]:
    """The links of a field, in their order. Its anchors are added to `anchors`."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    visible = masked(text, is_markdown=is_markdown)
    _add_anchors(anchors, text, visible, is_markdown=is_markdown)
    tags = Tags(visible)
    spans, covered = _in_elements(tags.text)
    if is_markdown:
        spans += _in_markdown(tags.text, covered)
    read = {span: tags.read(*span) for span in spans if span[0] < span[1]}
    read |= {span: tags.read(*span) for span in list(tags.unread())}
    targets, line, counted = [], 1, 0
    for (start, end), (form, address) in sorted(read.items()):
        line, counted = line + text.count("\n", counted, start), start
        if end - start <= MAX_TARGET_LENGTH:
            address = unescaped(_ESCAPE.sub(r"\1", address))
            form = "computed" if _COMPUTED.search(address) and "://" not in address else form
            targets.append(Target(name, line, " ".join(text[start:end].split()), form, address.strip()))
    return targets


def unescaped(text: str) -> str:
    """Only well-formed entities, since the `&copy=1` of an address is none."""
    return _ENTITY.sub(lambda entity: unescape_html(entity[0]), text)


def _in_elements(text: str) -> tuple[list[_Span], list[_Span]]:
    """The destinations in HTML, JSX and shortcodes, and where those elements are."""
    spans, elements = [], []
    for element in _ELEMENT.finditer(text):
        elements.append(element.span())
        for attribute in _ATTRIBUTE.finditer(text, *element.span()):
            name, span = attribute["name"].lower(), attribute.span(attribute.lastgroup or 0)
            if name in _POINTING or (name == "to" and element["name"] == "Link"):
                spans.append(span)
            elif name == "srcset" and span[1] - span[0] <= 10 * MAX_TARGET_LENGTH:
                spans += _candidates(text, *span)
    return spans, elements


def _candidates(text: str, start: int, end: int) -> Iterator[_Span]:
    while candidate := _CANDIDATE.match(text, start, end):
        yield candidate.span(1)
        start = candidate.end()


def _in_markdown(text: str, covered: list[_Span]) -> Iterator[_Span]:
    after = depth = 0
    for link in _INLINE.finditer(text):
        opened, closed = (text.count(bracket, after, link.start()) for bracket in "[]")
        if depth := max(depth + opened - closed, min(opened, 1)):
            depth -= 1
            yield _destination(link)
        covered.append(link.span())
        after = link.end()
    if "]:" in text:
        uses = Counter(map(_label, _LABEL.findall(text)))
        for definition in _DEFINITION.finditer(text):
            covered.append(definition.span())
            if uses.pop(_label(definition["label"]), 0) > 1:
                yield _destination(definition)
    position = 0
    for start, end in [*sorted(covered), (len(text), len(text))]:
        for found in _ABSOLUTE.finditer(text, position, start):
            if not text.startswith("]", found.end()):  # Then it is a link's text.
                yield found.start(), found.start() + len(found[0].rstrip(".,;:!?_~"))
        position = max(position, end)


def _destination(link: re.Match[str]) -> _Span:
    return link.span("bare" if link["angled"] is None else "angled")


def _label(text: str) -> str:
    return " ".join(text.casefold().split())


def _add_anchors(anchors: Anchors, text: str, visible: str, *, is_markdown: bool) -> None:
    headings = [(each.start(), text[slice(*each.span(1))]) for each in _HTML_HEADING.finditer(visible)]
    for each in _HEADING.finditer(visible) if is_markdown else ():
        start = each.start(each.lastgroup or 0)
        if each["underlined"] or text[start] == "#":
            line = text[start : start + MAX_HEADING_LENGTH].partition("\n")[0]
            headings.append((start, line.lstrip("#").strip()))
    anchors.headings += [heading[:MAX_HEADING_LENGTH] for _, heading in sorted(headings)]
    anchors.ids += [unescaped(each[each.lastgroup or 0]) for each in _ID.finditer(visible)]
    anchors.footnotes += _FOOTNOTE.findall(visible)
    anchors.is_open |= bool(_INCLUDE.search(visible))
