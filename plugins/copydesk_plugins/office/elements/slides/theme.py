"""A deck's fonts and colours."""

from typing import Any

from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml.ns import qn

from ..element import Properties, Setters
from ..integrity import parsed
from ..values import as_list, as_rgb, as_text
from .parts import xml_of

_ACCENTS = [f"accent{number}" for number in range(1, 7)]


class Theme:
    """That of the first master."""

    def __init__(self, deck: Any) -> None:
        self._part = deck.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        self._xml = parsed(self._part.blob)

    @property
    def fonts(self) -> dict[str, str]:
        """By the names that text uses for them."""
        return {"+mj-lt": self._font("major").get("typeface"), "+mn-lt": self._font("minor").get("typeface")}

    def properties(self) -> Properties:
        return {
            "heading_font": self.fonts["+mj-lt"],
            "body_font": self.fonts["+mn-lt"],
            "accents": [self._rgb(name) for name in _ACCENTS],
            "dark": self._rgb("dk2"),
            "light": self._rgb("lt2"),
        }

    def setters(self) -> Setters:
        return {
            "heading_font": lambda value: self._set_font("major", value),
            "body_font": lambda value: self._set_font("minor", value),
            "accents": lambda values: list(map(self._set_colour, _ACCENTS, as_list(values, len(_ACCENTS)))),
            "dark": lambda value: self._set_colour("dk2", value),
            "light": lambda value: self._set_colour("lt2", value),
        }

    def _font(self, role: str) -> Any:
        return self._xml.find(f".//{{*}}{role}Font/{{*}}latin")

    def _rgb(self, name: str) -> str:
        colour = self._xml.find(f".//{{*}}clrScheme/{{*}}{name}/*")
        return f"#{colour.get('lastClr') or colour.get('val')}"

    def _set_font(self, role: str, value: Any) -> None:
        with xml_of(self._part) as self._xml:
            self._font(role).attrib.clear()
            self._font(role).set("typeface", as_text(value))

    def _set_colour(self, name: str, value: Any) -> None:
        with xml_of(self._part) as self._xml:
            holder = self._xml.find(f".//{{*}}clrScheme/{{*}}{name}")
            holder[:] = [holder.makeelement(qn("a:srgbClr"), val=as_rgb(value))]
