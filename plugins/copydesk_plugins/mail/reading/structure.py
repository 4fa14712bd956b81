"""The names of a message's attachments, from the outline that the server gives without sending them."""

import itertools
from collections.abc import Iterator
from email.utils import quote
from typing import Any

from copydesk_plugins.mail.reading.attachments import safe_name
from copydesk_plugins.mail.reading.letter import is_inline_image
from copydesk_plugins.mail.reading.parts import MAX_PARTS, Part

# Places in a BODYSTRUCTURE, by RFC 3501.
_TYPE, _SUBTYPE, _PARAMETERS, _ID, _EXTENSIONS, _ENCLOSED = 0, 1, 2, 3, 7, 8


def attachment_names(structure: Any) -> list[str]:
    names: list[str] = []
    for part in itertools.islice(_leaves(structure), MAX_PARTS):
        if part.file_name and not is_inline_image(part) and "signature" not in part.get_content_subtype():
            names.append(safe_name(part.file_name, part.get_content_type(), names))
    return names


def _leaves(node: Any) -> Iterator[Part]:
    if isinstance(
        node[0], list
    ):  # IMAPClient gathers a multipart's parts so, but not in a forwarded message.
        for child in node[0]:
            yield from _leaves(child)
    elif isinstance(node[0], tuple):
        for child in node[: next(n for n, each in enumerate(node) if not isinstance(each, tuple))]:
            yield from _leaves(child)
    elif (kind := f"{_text(node[_TYPE])}/{_text(node[_SUBTYPE])}".lower()) == "message/rfc822":
        yield from _leaves(node[_ENCLOSED])
    else:
        part = Part()
        part["content-type"] = _header(kind, node[_PARAMETERS])
        if node[_ID]:
            part["content-id"] = _text(node[_ID])
        if disposition := next((each for each in node[_EXTENSIONS:] if isinstance(each, tuple)), None):
            part["content-disposition"] = _header(_text(disposition[0]), disposition[-1])
        yield part


def _header(value: str, parameters: Any) -> str:
    texts = list(map(_text, parameters)) if isinstance(parameters, tuple) else []
    pairs = zip(texts[::2], texts[1::2], strict=False)
    return "; ".join([value, *(f'{key}="{quote(text)}"' for key, text in pairs)])


def _text(atom: object) -> str:
    return atom.decode("ascii", "surrogateescape") if isinstance(atom, bytes) else str(atom)
