"""The deck's one file: writing it, and reading its source back."""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

from copydesk import InvalidInput, language_tag, unescape_html

from .markup import SlideWriter, direction_of, shown_text
from .slides import Slide, text_of
from .themes import colour_named, colours, theme_named

_SOURCE = re.compile(r'<script type="application/json" id="deck-source">([^<]*)</script>')
_SEAL = re.compile(r'(?<=<meta name="deck-digest" content=")[0-9a-f]*')
_PICTURE = re.compile(r'<img data-name="([^"]*)" src="(data:image/(?:png|jpeg);base64,[A-Za-z0-9+/=]+)"')
_CONTROLS = (
    '<nav aria-label="Slides" lang="en"><button aria-label="Previous slide">‹</button>'
    '<span dir="ltr" aria-live="polite"></span><button aria-label="Next slide">›</button>'
    '<button aria-pressed="false">Notes</button><button>Full screen</button></nav>'
)


@dataclass
class Deck:
    slides: list[str] = field(default_factory=list)
    """The Markdown of each."""
    theme: str = "light"
    accent: str = ""
    language: str = "en"
    pictures: dict[str, str] = field(default_factory=dict)

    def restyle(self, theme: str = "", accent: str | None = None, language: str = "") -> None:
        self.theme = theme_named(theme or self.theme)
        if accent is not None:
            self.accent = colour_named(accent) if accent else ""
        self.language = language_tag(language or self.language)


def html_of(deck: Deck, slides: Sequence[Slide], name: str) -> bytes:
    title = next((" ".join(text_of(slide.heading).split()) for slide in slides if slide.heading), "") or name
    direction = direction_of(" ".join(map(shown_text, slides)))
    palette = colours(deck.theme, deck.accent)
    writer = SlideWriter(deck.pictures, palette, title, len(slides))
    pages = "\n".join(writer.page(slide, number, direction) for number, slide in enumerate(slides, 1))
    variables = " ".join(f"--{variable}: {colour};" for variable, colour in palette.items())
    style = f"\n:root {{ {variables} }}\n{_asset('deck.css')}{_scales(pages)}"
    script = f"\n{_asset('deck.js')}"
    policy = (
        f"default-src 'none'; img-src data:; style-src {_allowed(style)}; script-src {_allowed(script)};"
        " base-uri 'none'; form-action 'none'"
    )
    source = {key: value for key, value in vars(deck).items() if key != "pictures"}
    carried = json.dumps(source, ensure_ascii=False).replace("<", "\\u003c")
    html = f"""<!DOCTYPE html>
<html lang="{escape(deck.language)}" dir="{direction}" class="{deck.theme}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="Copydesk">
<meta name="deck-digest" content="">
<title>{escape(title)}</title>
<style>{style}</style>
</head>
<body>
<main>
{pages}
</main>
{_CONTROLS}
<script type="application/json" id="deck-source">{carried}</script>
<script type="module">{script}</script>
</body>
</html>
"""
    return _SEAL.sub(_digest(html), html, count=1).encode()


def deck_in(data: bytes) -> Deck | None:
    html = _decoded(data)
    found = _SOURCE.search(html)
    try:
        source = json.loads(found[1]) if found else {}
        deck = Deck([str(slide) for slide in source["slides"]])
        deck.restyle(*(str(source[key]) for key in ("theme", "accent", "language")))
    except (ValueError, KeyError, TypeError, RecursionError, InvalidInput):
        return None
    deck.pictures = {unescape_html(name): address for name, address in _PICTURE.findall(html)}
    return deck


def is_untouched(data: bytes) -> bool:
    html = _decoded(data)
    return bool((seal := _SEAL.search(html)) and seal[0] == _digest(html))


def _decoded(data: bytes) -> str:
    """Git and editors change line ends unasked. That is no edit."""
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _digest(html: str) -> str:
    return hashlib.sha256(_SEAL.sub("", html, count=1).strip().encode()).hexdigest()


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _allowed(code: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"


def _scales(pages: str) -> str:
    """The policy allows no `style` attributes, so each size in use is a class."""
    variables = {"fit": "fit", "title": "title-fit", "figure": "figure-fit"}
    used = sorted(set(re.findall(r" (fit|title|figure)-(\d{2,3})\b", pages)))
    return "".join(
        f".{kind}-{scale} {{ --{variables[kind]}: {int(scale) / 100}; }}\n" for kind, scale in used
    )
