"""The stretches of a text that a model must not change, and the part that each plays in a sentence."""

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from copydesk import Markup

BLOCK_FILL, INLINE_FILL = "\0", "\1"
ENTITY = r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
TAG = re.compile(r"<(/?)([\w:.-]+)")


class Role(Enum):
    BLOCK = auto()
    """No sentence goes on across it."""
    TAG = auto()
    CONTROL = auto()
    """A template tag that opens, divides or closes something, and so must keep its turn."""
    LINK_END = auto()
    LABEL = auto()
    """A link whose text is also the name of its definition."""
    ADDRESS = auto()
    ENTITY = auto()
    WORD = auto()


class Mark(NamedTuple):
    start: int
    end: int
    role: Role


_BLOCK_TAG = re.compile(
    r"</?(?:address|article|aside|audio|blockquote|body|br|button|caption|center|col|colgroup|dd|details|div"
    r"|dl|dt|fieldset|figcaption|figure|footer|form|h[1-6]|head|header|hr|html|iframe|label|legend|li|main"
    r"|nav|ol|option|p|pre|script|section|select|style|summary|table|tbody|td|tfoot|th|thead|title|tr|ul"
    r"|video)(?![\w-])",
    re.IGNORECASE,
)
_TEMPLATE_TAG = re.compile(r"(?:\{\{[<%-]?|\{%-?|\[)\s*+(?P<closes>/|end)?\s*+(?P<name>[\w-]*+)")
_BRANCHES = frozenset({"if", "else", "elif", "elsif", "when", "range", "with"})
_NAME = r"[A-Za-z0-9_-]++"
_ENDINGS = (
    "com|org|net|gov|edu|io|html?|md|pdf|png|jpe?g|gif|svg|webp|json|ya?ml|toml|txt|csv|xml|zip|docx|xlsx"
)
# What no markup gives away. Each begins only where a word does, which keeps the scan linear.
_PLAIN = re.compile(
    rf"(?P<ENTITY>{ENTITY})"
    r"|(?P<BLOCK><!(?i:doctype)[^<>]*+>|^[ \t]*+===[!+]* \".*+)"
    r"|(?P<ADDRESS>(?a:(?<![\w.+-])<?[\w.+-]++@[\w-]++(?:\.[\w-]++)++>?"
    r"|(?<![\w/.<*)\ufffc])(?:~|\.{1,2})?(?:/[\w~%#?=-]++(?:\.\w++)*+)++/?"
    rf"|\b[A-Z]:(?:\\\w++)++|(?<![\w.-])(?:[\w-]++\.)++(?:{_ENDINGS})\b"
    r"(?:/[\w~%#?=-]*+(?:\.\w++)*+)*+))"
    rf"|(?P<WORD>(?a:(?<![\w#&])[@#][a-z]{_NAME}|(?<![\w:]):[a-z]{_NAME}:"
    r"|(?<![\w-])--[a-z][\w-]*+|(?<![^\W_])[A-Za-z0-9]++(?:_[A-Za-z0-9]++)++|(?<!\w)\$[A-Z_]{2,}+\b"
    r"|(?<![\w%])%(?:\d\$)?[sd]\b|\+\+[\w-]++(?:\+[\w-]++)*+\+\+)"
    r"|\\[!-/:-@\[-`{-~]|<(?=/?\d)(?:/?\d++ ?/?>)?|[\0\1])",
    re.MULTILINE,
)
_BARE_SHORTCODE = re.compile(r"\[[a-z][a-z0-9_-]*+(?: (?=[^\[\]\n]*[=/])[^\[\]\n]*+)?\]")
_KEPT_TAG = re.compile(r"""<([\w-]++)\s(?=[^<>]*(?:\btranslate=["']?no\b|\bnotranslate\b))[^<>]*+(?<!/)>""")
_TO_LINE_END = re.compile(r"[^\r\n]*")


def find_marks(text: str, markup: Markup, *, is_markdown: bool) -> list[Mark]:
    """In order, and none overlaps another."""
    spans = markup.spans()
    spans += _kept_elements(text, spans)
    tags = (_TEMPLATE_TAG.match(text, start, end) for start, end, _ in spans)
    paired = _BRANCHES | {tag["name"] for tag in tags if tag and tag["closes"]}
    marks = _merged(_marked(text, markup, *span, paired) for span in spans)
    if not is_markdown:
        shortcodes = _BARE_SHORTCODE.finditer(filled(text, marks))
        marks = _merged([*marks, *(Mark(*each.span(), Role.CONTROL) for each in shortcodes)])
    plain = _PLAIN.finditer(filled(text, marks, "\ufffc", "\ufffc"))
    return _merged([*marks, *(Mark(*each.span(), Role[each.lastgroup or ""]) for each in plain)])


def filled(text: str, marks: Iterable[Mark], block: str = BLOCK_FILL, inline: str = INLINE_FILL) -> str:
    """The text with its marks painted over. Every character keeps its position."""
    pieces, copied = [], 0
    for start, end, role in marks:
        if role is Role.BLOCK and text[end - 1] == "\n":
            end -= 1  # The next line must still be seen to begin.
        pieces += [text[copied:start], (block if role is Role.BLOCK else inline) * (end - start)]
        copied = end
    return "".join(pieces) + text[copied:]


def _kept_elements(text: str, spans: list[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
    """Those that their author marked as not to be translated."""
    opened: defaultdict[str, list[int]] = defaultdict(list)
    kept = []
    for start, end, reason in sorted(spans):
        if reason == "HTML tag" and (tag := TAG.match(text, start)) and text[end - 2] != "/":
            starts = opened[tag[2].lower()]
            if not tag[1]:
                starts.append(start)
            elif starts and _KEPT_TAG.match(text, first := starts.pop()):
                kept.append((first, end, "code"))
    return kept


def _marked(text: str, markup: Markup, start: int, end: int, reason: str, paired: frozenset[str]) -> Mark:
    found, before = text[start:end], text[start - 1 : start]
    if reason == "directive":
        return Mark(start, next(_TO_LINE_END.finditer(text, end)).end(), Role.BLOCK)
    if (
        reason in ("comment", "link definition", "import or export")
        or end > markup.end_of_block(start)
        or found.endswith("\n")
        or (reason == "formula" and "\n" in found and before in ("", "\n"))
        or _BLOCK_TAG.match(found)
        or found.startswith("{#")
        or (found.startswith(("{:", "{.", "{/*")) and not before.strip())
    ):
        return Mark(start, end, Role.BLOCK)
    match reason:
        case "HTML tag":
            return Mark(start, end, Role.TAG)
        case "address" if before == "<" and text.startswith(">", end):
            return Mark(start - 1, end + 1, Role.WORD)
        case "address":
            return Mark(start, start + len(_without_punctuation(found)), Role.ADDRESS)
        case "link destination" | "reference label" if before == "]" and not found.startswith("[^"):
            return Mark(start - 1, end, Role.LINK_END)
        case "reference label" if not found.startswith("[^") and "\n" not in found:
            return Mark(start, end + 2 * text.startswith("[]", end), Role.LABEL)
        case "wiki link" if found.endswith("|"):
            return Mark(start, end, Role.CONTROL)
        case "template tag" | "shortcode" if found.startswith(("{:", "{.")):
            return Mark(start - 1, end, Role.WORD)  # Attributes belong to what they touch.
        case "template tag" if before in ("$", "%"):
            return Mark(start - 1, end, Role.WORD)
        case "template tag" | "shortcode":
            tag = _TEMPLATE_TAG.match(found)
            if not tag or tag["closes"] or tag["name"] in paired:
                return Mark(start, end, Role.CONTROL)
    return Mark(start, end, Role.WORD)


def _without_punctuation(address: str) -> str:
    address = address.rstrip(".,;:!?*_~'’”")
    if address.endswith(")") and address.count(")") > address.count("("):
        return address[:-1].rstrip(".,;:!?*_~'’”")
    return address


def _merged(marks: Iterable[Mark]) -> list[Mark]:
    merged: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: (mark.start, -mark.end)):
        if merged and mark.start < merged[-1].end:
            last = merged.pop()
            role = Role.BLOCK if mark.role is Role.BLOCK else last.role
            mark = Mark(last.start, max(last.end, mark.end), role)
        merged.append(mark)
    return merged
