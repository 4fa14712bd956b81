"""Choosing a font for each character, and remembering what could not be drawn properly."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFError, TTFont

from . import font_files
from .font_files import Family

EASTERN = re.compile("[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef]")

_KANA = re.compile("[\u3041-\u30fa]")
_SHAPED = re.compile("[\u0900-\u109f\u1780-\u18af\u1a00-\u1bff\ua980-\uaadf]")
_UNSEEN = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]"
)
_PLAINER = str.maketrans("✅❌❎⭐➕➖❗❓\u2011\u202f\t\n\r\f\v", "✓✗✗★+−!?-\xa0     ")
_OF_THE_VIEWER = {"STSong-Light": "gbk", "HeiseiKakuGo-W5": "cp932", "HYGothic-Medium": "euc_kr"}
"""Fonts that a PDF may name without holding them, with the encodings whose characters they have."""
_EXAMPLES = 10


class Face(NamedTuple):
    bold: bool = False
    italic: bool = False
    code: bool = False


PLAIN, BOLD, CODE = Face(), Face(bold=True), Face(code=True)


class Lettering:
    def __init__(self, all_text: str) -> None:
        self._is_japanese = bool(_KANA.search(all_text))
        self._chosen: dict[tuple[str, Face], tuple[str, str]] = {}
        self._missing: dict[str, None] = {}
        self._unshaped: dict[str, None] = {}
        self._relies_on_viewer = False

    def font(self, face: Face = PLAIN) -> str:
        return self._choice("a", face)[0]

    def runs(self, text: str, face: Face = PLAIN) -> list[tuple[str, str]]:
        """Stretches of the text, each with the name of its font before it."""
        text = _UNSEEN.sub("", unicodedata.normalize("NFC", text)).translate(_PLAINER)
        choices = (self._choice(character, face) for character in text)
        return [
            (font, "".join(drawn for _, drawn in run))
            for font, run in itertools.groupby(choices, key=lambda choice: choice[0])
        ]

    def width(self, text: str, size: float, face: Face = PLAIN) -> float:
        return sum(pdfmetrics.stringWidth(run, font, size) for font, run in self.runs(text, face))

    def shortened(self, text: str, size: float, room: float) -> str:
        if self.width(text, size) <= room:
            return text
        widths = itertools.accumulate(self.width(character, size) for character in text)
        return text[: sum(width <= room - size for width in widths)].rstrip() + "…"

    def warnings(self) -> list[str]:
        found = []
        if self._missing:
            named = ", ".join(f"{each} (U+{ord(each):04X})" for each in list(self._missing)[:_EXAMPLES])
            more = f" and {len(self._missing) - _EXAMPLES} more" if len(self._missing) > _EXAMPLES else ""
            found.append(
                f"No font here has {named}{more}, so a question mark stands for each."
                " Reword it, or ask an admin to install a font."
            )
        if self._unshaped:
            found.append(
                f"Text in {', '.join(self._unshaped)} will not read properly: letters are set one by one,"
                " from left to right. Make a Word file or a deck instead."
            )
        if self._relies_on_viewer:
            found.append(
                "Its Chinese, Japanese or Korean shows only where the reader has a font for it."
                " To have one embedded, an admin can install a TrueType font such as WenQuanYi Micro Hei."
            )
        return found

    def _choice(self, character: str, face: Face) -> tuple[str, str]:
        if (character, face) not in self._chosen:
            self._chosen[character, face] = self._choose(character, face)
        return self._chosen[character, face]

    def _choose(self, character: str, face: Face) -> tuple[str, str]:
        is_reversed = unicodedata.bidirectional(character) in ("R", "AL")
        if character.isalpha() and (is_reversed or _SHAPED.match(character)):
            self._unshaped[unicodedata.name(character, "other").split()[0].title()] = None
        for name in filter(font_files.installed().__contains__, self._candidates(character, face)):
            if (font := _loaded(name)) and font.face.charToGlyph.get(ord(character)):
                return name, character
        if of_viewer := self._of_the_viewer(character):
            self._relies_on_viewer = True
            return of_viewer, character
        if character.isspace():
            return self.font(face), " "
        self._missing[character] = None
        return self.font(face), "?"

    def _candidates(self, character: str, face: Face) -> Iterator[str]:
        for family in font_files.CODE if face.code else ():
            yield from _nearest_first(family, face)
        # Another family's italic is better than none.
        yield from (_nearest_first(family, face)[0] for family in font_files.TEXT)
        for family in font_files.fallbacks(character, is_japanese=self._is_japanese):
            yield from _nearest_first(family, face)

    def _of_the_viewer(self, character: str) -> str | None:
        if EASTERN.match(character):
            for name in sorted(_OF_THE_VIEWER, key=lambda name: self._is_japanese and "Heisei" not in name):
                if character.encode(_OF_THE_VIEWER[name], "ignore"):
                    return _named(name)
        return None


def _nearest_first(family: Family, face: Face) -> list[str]:
    wanted = dict.fromkeys((face.bold + 2 * face.italic, int(face.bold), 0))
    return [family[index] for index in wanted if index < len(family)]


@functools.cache
def _loaded(name: str) -> TTFont | None:
    try:
        font = TTFont(name, str(font_files.installed()[name]))
    except (TTFError, OSError):  # It has PostScript outlines, or its licence forbids embedding.
        return None
    pdfmetrics.registerFont(font)
    return font


@functools.cache
def _named(name: str) -> str:
    pdfmetrics.registerFont(UnicodeCIDFont(name))
    return name
