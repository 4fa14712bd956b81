"""A deck's colours. Whatever accent is asked for, text keeps its contrast."""

from typing import NamedTuple

from PIL import ImageColor

from copydesk import InvalidInput

LEAST_CONTRAST = 4.6


class Theme(NamedTuple):
    ground: str
    panel: str
    ink: str
    muted: str
    rule: str
    accent: str


THEMES = {
    "light": Theme("#ffffff", "#f2f5fa", "#141b2b", "#556074", "#d9dfe9", "#2456e6"),
    "dark": Theme("#0e1424", "#1a2338", "#f2f5fb", "#a5b1c8", "#2e3a55", "#4fd8c4"),
    "paper": Theme("#faf6ee", "#f1e9da", "#2a231c", "#675c4e", "#dbcfb9", "#a8401f"),
    "bold": Theme("#ffffff", "#f4f3f1", "#111111", "#575757", "#dcdad6", "#ffcf24"),
}


def theme_named(name: str) -> str:
    if (plain := name.strip().lower()) not in THEMES:
        raise InvalidInput(f"There is no theme {name[:40]!r}. Use one of: {', '.join(THEMES)}.")
    return plain


def colour_named(name: str) -> str:
    for spelling in (name.replace(" ", ""), f"#{name.strip()}"):
        try:
            return _hex(*ImageColor.getrgb(spelling)[:3])
        except ValueError:
            continue
    raise InvalidInput(f"The accent {name[:40]!r} is no colour. Give one such as #0a7d5a or teal.")


def colours(theme: str, accent: str) -> dict[str, str]:
    """The stylesheet's variables. `fill` is the accent as given, and `accent` is fit for text."""
    chosen = THEMES[theme]
    fill = accent or chosen.accent
    shades = (_mixed(fill, chosen.ink, step / 20) for step in range(21))
    return chosen._asdict() | {
        "accent": next(shade for shade in shades if contrast(shade, chosen.panel) >= LEAST_CONTRAST),
        "fill": fill,
        "on-fill": "#ffffff" if contrast(fill, "#ffffff") >= 4.5 else "#000000",
    }


def contrast(one: str, other: str) -> float:
    """As WCAG defines it."""
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: str) -> float:
    parts = (part / 255 for part in ImageColor.getrgb(colour))
    red, green, blue = (
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _mixed(one: str, other: str, share: float) -> str:
    pairs = zip(ImageColor.getrgb(one), ImageColor.getrgb(other), strict=True)
    return _hex(*(round(start + (end - start) * share) for start, end in pairs))


def _hex(*parts: int) -> str:
    return "#" + bytes(min(part, 255) for part in parts).hex()
