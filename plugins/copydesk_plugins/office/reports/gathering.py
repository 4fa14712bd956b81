"""Reading the pictures that Markdown names. They come from the workspace, and from nowhere else."""

import posixpath
import re
from collections.abc import Sequence
from urllib.parse import unquote

from copydesk import CopydeskError, InvalidInput, ToolContext

from ..apart import apart

MAX_PICTURES = 200
MAX_PICTURE_BYTES = 100_000_000


def pictures_for(context: ToolContext, texts: Sequence[str], folder: str) -> dict[str, bytes | str]:
    """By address: the bytes, or why there are none. A path is tried from the folder first."""
    if not any("![" in text for text in texts):
        return {}
    addresses = apart(context.cancellation, "reports.dialect:pictures_in", *texts)
    if len(addresses) > MAX_PICTURES:
        raise InvalidInput(f"One file may have {MAX_PICTURES} pictures. Split it.")
    pictures: dict[str, bytes | str] = {}
    size = 0
    for address in addresses:
        try:
            pictures[address] = _read(context, unquote(address), folder)
        except CopydeskError as error:
            pictures[address] = error.message
        if (size := size + len(pictures[address])) > MAX_PICTURE_BYTES:
            raise InvalidInput(f"The pictures may have {MAX_PICTURE_BYTES // 10**6} MB together. Use fewer.")
    return pictures


def _read(context: ToolContext, path: str, folder: str) -> bytes:
    if re.match(r"[a-zA-Z][\w+.-]*:|//", path):
        raise InvalidInput(f"{path[:100]} is not fetched. Save it in the workspace, and give its path.")
    nearby = posixpath.normpath(posixpath.join(folder, path))
    return context.workspace.read(nearby if context.workspace.find(nearby) else path)
