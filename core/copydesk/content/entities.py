"""Reading HTML's character references."""

import html
import re

_LONG_NUMBER = re.compile(r"&#([0-9]{9,})")


def unescape_html(text: str) -> str:
    """Like `html.unescape`, which raises on a number of thousands of digits. A browser shows U+FFFD."""
    # Eight digits are already beyond Unicode.
    return html.unescape(_LONG_NUMBER.sub(lambda found: f"&#0{found[1].lstrip('0')[:8]}", text))
