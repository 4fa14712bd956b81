"""Pictures as documents can hold them."""

import io
import warnings
from typing import NamedTuple

from PIL import ExifTags, Image, ImageOps

from copydesk import InvalidInput

from .files import Pictures

MAX_PIXELS = 64_000_000
MAX_SIDE = 3_000
"""A larger picture is scaled down. That is still 250 dots an inch along a page of A4."""

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
_USUAL_DPI = 96


class Picture(NamedTuple):
    data: bytes
    extension: str
    """`png` or `jpeg`."""
    width: int
    height: int
    """In pixels, as is the width."""
    dpi: float

    @property
    def media_type(self) -> str:
        return f"image/{self.extension}"

    def fitted(self, width: float, height: float, *, enlarge: bool = False) -> tuple[float, float]:
        """Its size in points within a box of that many points, in proportion."""
        scale = min(width / self.width, height / self.height)
        scale = scale if enlarge else min(scale, 72 / self.dpi)
        return self.width * scale, self.height * scale


def picture_among(pictures: Pictures, path: str) -> Picture:
    data = pictures.get(path, f"There is no picture {path[:100]}. Give its path in the workspace.")
    if isinstance(data, str):
        raise InvalidInput(data)
    return picture(path, data)


def picture(path: str, data: bytes) -> Picture:
    """Upright, as PNG or JPEG, and without the camera's data, such as where it was taken."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(data), formats=_FORMATS) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            return _converted(image, data)
    except Image.DecompressionBombError as error:
        raise InvalidInput(f"{path} has more than {MAX_PIXELS // 10**6} megapixels. Shrink it.") from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise InvalidInput(
            f"{path} is damaged, or is no PNG, JPEG, GIF, WebP, BMP or TIFF picture."
        ) from error


def _converted(image: Image.Image, data: bytes) -> Picture:
    image.load()
    extension = "jpeg" if image.format in ("JPEG", "MPO") else "png"
    stated = float(image.info.get("dpi", (0,))[0])
    dpi = stated if _USUAL_DPI < stated <= 1200 else _USUAL_DPI
    is_plain = image.mode in ("RGB", "RGBA", "L", "P") and max(image.size) <= MAX_SIDE
    # python-docx knows a JPEG only by its JFIF or Exif header.
    if is_plain and not image.getexif() and (image.format == "PNG" or data[6:10] == b"JFIF"):
        return Picture(data, extension, *image.size, dpi)
    profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA") else None
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):  # Converting would clip it to white.
        image = image.convert("I").point(lambda value: value * (1 / 256))
    longest = max(image.size)
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((MAX_SIDE, MAX_SIDE))
    dpi *= max(image.size) / longest
    image.info.clear()
    saved = io.BytesIO()
    image.save(saved, extension, quality=90, icc_profile=profile)
    return Picture(saved.getvalue(), extension, *image.size, dpi)
