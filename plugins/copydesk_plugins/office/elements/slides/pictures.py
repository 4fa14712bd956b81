"""Pictures on slides."""

import io
from collections.abc import Iterator
from typing import Any

from copydesk import InvalidInput

from ..element import Setters
from .boxes import Box
from .parts import dropping_unused
from .shapes import Drawn, outline_setters


class Picture(Drawn):
    kind = "picture"

    @property
    def text(self) -> str:
        return str(self.identity.get("descr", ""))

    @property
    def is_media(self) -> bool:
        return bool(self.node.xpath("p:nvPicPr/p:nvPr/*[self::a:videoFile or self::a:audioFile]"))

    @property
    def label(self) -> str:
        return "video or sound" if self.is_media else super().label

    def setters(self) -> Setters:
        return super().setters() | {"image": self._replace_image} | outline_setters(self, "line")

    def _replace_image(self, path: Any) -> None:
        image = self.root.batch.picture(path)
        blip = self.node.find("{*}blipFill/{*}blip")
        if blip is None:
            raise InvalidInput("This one has no image of its own. Remove it, and add a picture.")
        with dropping_unused(self.part, blip):
            blip.clear()  # It may hold the old picture again, as SVG.
            blip.rEmbed = self.part.get_or_add_image_part(io.BytesIO(image.data))[1]
        self.show(image.width, image.height, self.box)

    def show(self, width: int, height: int, box: Box) -> None:
        """In proportion: cropped to fill a layout's place for a picture, and elsewhere whole."""
        whole = box.holding(width, height) if box.width and box.height else box
        proxy = self.proxy
        across = down = 0.0
        if self.placeholder == "pic" and whole.width and whole.height:
            across, down = (1 - whole.height / box.height) / 2, (1 - whole.width / box.width) / 2
        proxy.crop_left = proxy.crop_right = across
        proxy.crop_top = proxy.crop_bottom = down
        self.put(box if self.placeholder == "pic" else whole)

    def problems(self) -> Iterator[str]:
        yield from super().problems()
        if not self.text.strip() and self.identity.find(".//{*}decorative") is None:
            yield "It has no alt text. Set alt."
