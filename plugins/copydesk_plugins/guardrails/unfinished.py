r"""How much of an unfinished text a pattern has seen the last of.

An attempt to match that never gets to the end of the text goes the same way whatever is added. To find
the first that may get there, the pattern is rewritten so that each part also accepts the end: `ab+`
becomes `(?:a|\Z)(?:b|\Z)+\Z`. Where that is not exact, it accepts more, and so holds back more.

The library's own partial matching will not do: it overlooks the end in anchors and in repeated groups.
"""

import functools
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from regex import Pattern

MAX_SECONDS = 0.05  # It is asked for every piece of a reply, and giving up only delays the text.

_TOKEN = re.compile(
    r"""
      (?P<reference> \\[1-9](?!\d) | \\g<\w+> | \(\?P=\w+\) )
    | (?P<flags> \(\?[ims-]+\) )
    | (?P<ahead> \(\?[=!] )
    | (?P<behind> \(\?<[=!] )
    | (?P<scope> \(\?[ims-]*: )
    | (?P<group> \((?![?*]) | \(\?> | \(\?P?<\w+> )
    | (?P<close> \) )
    | (?P<either> \| )
    | (?P<repeat> [?*+] | \{(?:[0-9]+|[0-9]*,[0-9]*)\} ) [?+]?
    | (?P<dollar> \$ )
    | (?P<single>
          \[\^?+\]?+ (?: \[:\^?\w+:\] | \\. | \[(?!:) | [^\[\]\\] )*+ \]
        | \\[pPN]\{[\w =^-]+\} | \\x[0-9a-fA-F]{2} | \\u[0-9a-fA-F]{4} | \\[AbBdDfmMnrsStvwWzZ\W_]
        | \{(?![deis0-9]) | [^\\(\[{]
      )
    | (?P<unknown> . )
    """,
    re.VERBOSE | re.DOTALL,
)


def settled_in(source: str, flags: int, text: str, start: int) -> int:
    """The first place from `start` on where more text could add or alter a match. If in doubt, `start`.

    The pattern must be one that `compile_pattern` accepts.
    """
    if not (probe := _probe(source, flags)):
        return start
    try:
        reaching = probe.search(text, start, concurrent=True, timeout=MAX_SECONDS)
    except (TimeoutError, MemoryError):
        return start
    return reaching.start() if reaching else start


@functools.lru_cache(maxsize=256)
def _probe(source: str, flags: int) -> "Pattern[str] | None":
    import regex

    rewritten = _accepting_the_end(source)
    return regex.compile(rf"(?:{rewritten})\Z", flags, cache_pattern=False) if rewritten else None


# A lookahead either runs into the end or is taken to pass. A lookbehind is taken to pass, and what it
# holds is never tried; but a $ in it would look past a line break.
_BRACKETS = {
    "ahead": ("(?:(?:", r")\Z|)"),
    "behind": (r"(?:\n\Z||(?!)(?:", "))"),
    "group": ("(?:", ")"),
}


def _accepting_the_end(source: str) -> str | None:
    """None if the pattern has a part whose reach is not known here."""
    parts: list[str] = []
    inside: list[str] = []
    for token in _TOKEN.finditer(source):
        match kind := token.lastgroup:
            case "single":
                parts.append(rf"(?:{token[0]}|\Z)")
            case "dollar":
                parts.append(r"(?:\n\Z|$)")
            case "reference":
                parts.append(r"(?s:.*)")
            case "flags" | "either" | "repeat":
                parts.append(token[kind])
            case "scope":
                inside.append("group")
                parts.append(token[0])
            case "ahead" if "behind" in inside:
                return None
            case "ahead" | "behind" | "group":
                inside.append(kind)
                parts.append(_BRACKETS[kind][0])
            case "close":
                parts.append(_BRACKETS[inside.pop()][1])
            case _:
                return None
    return "".join(parts)
