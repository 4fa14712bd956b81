"""From a link as a page's source has it to the address that a reader would follow."""

import re

from copydesk import unescape_html

_IN_A_TAG = re.compile(r"""\{[{%][^"']*(["'])((?:https?:)?//.*?)\1[^"']*[%}]\}""", re.IGNORECASE)
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#x[0-9a-f]{1,6}|\w+);", re.IGNORECASE)  # Unlike the &copy of &copy=1.
_ON_THE_WEB = re.compile(r"https?:|//|www\.", re.IGNORECASE)
_COMPUTED = re.compile(r"\{[{%]|\$\{")


def address_in(target: str) -> str | None:
    """None if a template computes it, or it is not on the web."""
    if tag := _IN_A_TAG.fullmatch(target):
        target = tag[2]
    address = _ENTITY.sub(lambda entity: unescape_html(entity[0]), _ESCAPE.sub(r"\1", target))
    return address if _ON_THE_WEB.match(address) and not _COMPUTED.search(address) else None
