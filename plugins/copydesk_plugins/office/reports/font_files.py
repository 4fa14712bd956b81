"""Which of this machine's fonts a report can use. reportlab embeds only those with TrueType outlines."""

import functools
import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import reportlab

Family = tuple[str, ...]
"""Names of files without their endings: regular, then bold, italic and bold italic as far as they exist."""


def _styles(stem: str, *endings: str) -> Family:
    return tuple(stem + ending for ending in endings)


_USUAL = ("-Regular", "-Bold", "-Italic", "-BoldItalic")
_DEJAVU = ("", "-Bold", "-Oblique", "-BoldOblique")
_MACOS = ("", " Bold", " Italic", " Bold Italic")
_WINDOWS = ("", "bd", "i", "bi")

TEXT = (
    _styles("NotoSans", *_USUAL),
    _styles("LiberationSans", *_USUAL),
    _styles("segoeui", "", "b", "i", "z"),
    _styles("Arial", *_MACOS),
    _styles("arial", *_WINDOWS),
    _styles("DejaVuSans", *_DEJAVU),
    _styles("Vera", "", "Bd", "It", "BI"),  # It comes with reportlab.
)
CODE = (
    _styles("DejaVuSansMono", *_DEJAVU),
    _styles("LiberationMono", *_USUAL),
    _styles("NotoSansMono", *_USUAL),
    _styles("consola", "", "b", "i", "z"),
    _styles("Courier New", *_MACOS),
)
_SYMBOLS = ("NotoSansSymbols-Regular", "NotoSansSymbols2-Regular", "NotoSansMath-Regular", "seguisym")
_JAPANESE = ("ipaexg", "ipagp", "ipag", "TakaoPGothic", "VL-PGothic-Regular", "YuGothR", "meiryo", "msgothic")
_CHINESE = ("wqy-microhei", "wqy-zenhei", "DroidSansFallbackFull", "msyh", "simsun", "STHeiti Light", "uming")
_OTHERS = ("NanumGothic", "malgun", "AppleGothic", "Arial Unicode", "arialuni", "Symbola")


def folders() -> list[Path]:
    return [
        Path("/usr/share/fonts"),
        Path("/usr/local/share/fonts"),
        Path("~/.local/share/fonts").expanduser(),
        Path("~/.fonts").expanduser(),
        Path("/System/Library/Fonts"),
        Path("/Library/Fonts"),
        Path("~/Library/Fonts").expanduser(),
        Path(os.environ.get("WINDIR", "/mnt/c/Windows"), "Fonts"),
        Path(reportlab.__file__).with_name("fonts"),
    ]


@functools.cache
def installed() -> dict[str, Path]:
    files = (file for folder in reversed(folders()) for file in folder.rglob("*.[tT][tT][fcFC]"))
    return {file.stem: file for file in files}


def fallbacks(character: str, *, is_japanese: bool) -> Iterator[Family]:
    """Where to look for a character, in order. The same ideograph is drawn differently in Japan and China."""
    yield from TEXT
    script = unicodedata.name(character, "?").split()[0].title()
    yield _styles(f"NotoSans{script}", *_USUAL)
    eastern = _JAPANESE + _CHINESE if is_japanese else _CHINESE + _JAPANESE
    yield from ((name,) for name in _SYMBOLS + eastern + _OTHERS)
