"""From a file to clean Markdown, or to the reason why it has none."""

import re
from collections.abc import Callable, Iterable

from copydesk import InvalidInput

from . import markup, office, pdf, plain, sheets
from .labels import NAMES, check_label
from .limits import joined

_BLOCKS: dict[str, Callable[[bytes], Iterable[str]]] = {
    "text": plain.text_blocks,
    "markdown": plain.markdown_blocks,
    "html": markup.page_blocks,
    "csv": sheets.csv_blocks,
    "pdf": pdf.pdf_blocks,
    "docx": office.word_blocks,
    "pptx": office.slide_blocks,
    "xlsx": sheets.workbook_blocks,
}
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\ud800-\udfff\ufeff\ufffe\uffff]")
_LINE_END = re.compile("\r\n?|[\v\f]")


def answer(kind: str, data: bytes) -> dict[str, str]:
    try:
        return {"text": _text_of(kind, data)}
    except InvalidInput as error:
        return {"fault": error.message}
    except ModuleNotFoundError:
        return {"fault": f"Reading {NAMES[kind]} needs the extra `office`: pip install 'copydesk[office]'."}
    except MemoryError:
        return {"fault": "It needs too much memory to read. Split it, or save it again."}
    except Exception:  # The libraries have no one error for a file that they cannot follow.
        return {"fault": f"It is damaged, and cannot be read as {NAMES[kind]}. Open it and save it again."}


def _text_of(kind: str, data: bytes) -> str:
    if not data:
        return ""
    check_label(kind, data)
    text = _LINE_END.sub("\n", _UNPRINTABLE.sub("", joined(_BLOCKS[kind](data))))
    return text.rstrip().lstrip("\n")
