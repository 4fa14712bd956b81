"""From a file to clean Markdown, or to the reason why it has none."""

import functools
import re
from collections.abc import Callable, Iterable
from typing import Any

from copydesk import InvalidInput

from . import markup, pdf, plain, scans, sheets, slides, word
from .labels import NAMES, check_label
from .limits import joined

_Blocks = Callable[..., Iterable[str]]

_SEARCHED: dict[str, _Blocks] = {
    "text": plain.text_blocks,
    "markdown": plain.markdown_blocks,
    "html": markup.page_blocks,
    "csv": sheets.csv_blocks,
    "pdf": pdf.pdf_blocks,
    "docx": word.word_blocks,
    "pptx": slides.slide_blocks,
    "xlsx": sheets.workbook_blocks,
}
# Search takes a text in chunks, and wants no noise. A model reads an attachment whole.
_ATTACHED = _SEARCHED | {"markdown": plain.text_blocks}
_ATTACHED |= {
    kind: functools.partial(_SEARCHED[kind], whole=True) for kind in ("html", "csv", "docx", "pptx", "xlsx")
}
_COLOUR_CODE = r"\x1b\[[0-9;]*[mK]"  # As in a log from a terminal.
_UNPRINTABLE = re.compile(f"{_COLOUR_CODE}|[\x00-\x08\x0e-\x1f\x7f\xad\ud800-\udfff\ufeff\ufffe\uffff]")
_LINE_END = re.compile("\r\n?|[\v\f]")


def answer(task: str, data: bytes) -> dict[str, Any]:
    """The task is a kind, or `kind:N` for an attachment by pages, with pictures of N of its scans."""
    kind, _, pictures = task.partition(":")
    try:
        if pictures:
            return {"pages": _pages_of(kind, data, int(pictures))}
        return {"text": _text_of(kind, data, _SEARCHED[kind])}
    except InvalidInput as error:
        return {"fault": error.message}
    except ModuleNotFoundError:
        cure = "pip install 'copydesk[office]'"
        return {"fault": f"Reading {NAMES[kind]} needs the extra `office`: {cure}.", "code": "missing_extra"}
    except MemoryError:
        return {"fault": "It needs too much memory to read. Split it, or save it again."}
    except Exception:  # The libraries have no one error for a file that they cannot follow.
        return {"fault": f"It is damaged, and cannot be read as {NAMES[kind]}. Open it and save it again."}


def _text_of(kind: str, data: bytes, blocks: _Blocks) -> str:
    if not data:
        return ""
    check_label(kind, data)
    return _cleaned(joined(blocks(data)))


def _pages_of(kind: str, data: bytes, pictures: int) -> list[tuple[str, bool, str | None]]:
    if kind != "pdf":
        return [(_text_of(kind, data, _ATTACHED[kind]), False, None)]
    check_label("pdf", data)
    pages = pdf.pdf_pages(data)
    texts = [_cleaned(joined([*blocks, remarks])) for blocks, remarks in pages]
    joined(texts)  # It refuses too much text.
    found = scans.find(data, [_cleaned(joined(blocks)) for blocks, _ in pages], pictures)
    return [(text, number in found, found.get(number)) for number, text in enumerate(texts)]


def _cleaned(text: str) -> str:
    return _LINE_END.sub("\n", _UNPRINTABLE.sub("", text)).rstrip().lstrip("\n")
