"""Colours on slides: the theme's by name, or any other."""

from typing import Any

from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR

from ...operations import folded
from ..values import as_rgb

_OF_THEME = {
    **{f"accent{number}": getattr(MSO_THEME_COLOR, f"ACCENT_{number}") for number in range(1, 7)},
    "dark": MSO_THEME_COLOR.TEXT_2,
    "light": MSO_THEME_COLOR.BACKGROUND_2,
    "text": MSO_THEME_COLOR.TEXT_1,
    "background": MSO_THEME_COLOR.BACKGROUND_1,
}
_NAMES = {colour.xml_value: name for name, colour in _OF_THEME.items()}
_PALE = ("light", "background", "none")


def paint(fill: Any, value: Any) -> None:
    name = folded(str(value))
    if name == "none":
        fill.background()
        return
    fill.background()  # Or the old colour's tint would stay.
    fill.solid()
    if name in _OF_THEME:
        fill.fore_color.theme_color = _OF_THEME[name]
    else:
        fill.fore_color.rgb = RGBColor.from_string(_rgb(value))  # type: ignore[no-untyped-call]


def is_dark(value: Any) -> bool:
    """Then text on such a fill must be light."""
    name = folded(str(value))
    if name in _OF_THEME or name in _PALE:
        return name not in _PALE
    red, green, blue = bytes.fromhex(_rgb(value))
    return 0.299 * red + 0.587 * green + 0.114 * blue <= 150


def colour_in(properties: Any) -> str | None:
    """The solid fill among some XML properties, if they have one."""
    colour = None if properties is None else properties.find("{*}solidFill/*")
    if colour is None or (value := colour.get("val")) is None:
        return None
    return f"#{value}" if colour.tag.endswith("srgbClr") else _NAMES.get(value, str(value))


def _rgb(value: Any) -> str:
    return as_rgb(value, f", or one of the theme's: {', '.join(_OF_THEME)}")
