"""What the tools have done in a child process."""

from typing import Any

from copydesk import InvalidInput

from ..dialect import front_matter, parsed
from ..files import Pictures
from ..operations import xml_text
from ..paging import paged
from .blank import blank
from .document import Document
from .editing import OPERATIONS
from .editing.editor import Editor
from .editing.pages import set_margin
from .inline import plain
from .properties import MAX_CHARACTERS, set_properties
from .reading import Reader
from .writing import Writer, separate_tables


def create(markdown: str, title: str, pictures: Pictures) -> tuple[bytes, int, list[str]]:
    """The file, how many blocks it has, and warnings."""
    document = Document("", blank(), pictures)
    stated, markdown = front_matter(markdown)
    nodes, title = parsed(markdown), " ".join(xml_text(title or stated.get("title", "")).split())
    if not nodes:
        raise InvalidInput("There is no Markdown to make a document from.")
    section = document.sections[0]
    writer = Writer(document, section)
    heading = next((plain(node) for node in nodes if node.type == "heading"), "")
    if nodes[0].type == "heading" and heading.casefold() == title.casefold():
        del nodes[0]
    blocks = ([writer.title(title)] if title else []) + writer.blocks(nodes)
    for block in blocks:
        section.addprevious(block)
    separate_tables(blocks)
    set_margin(document, "footer", "{page} / {pages}", "right")
    about = {"title": title or heading, "author": stated.get("author", "")}
    set_properties(document, **{name: xml_text(text)[:MAX_CHARACTERS] for name, text in about.items()})
    return document.saved(), len(document.blocks), document.warnings


def read(path: str, data: bytes, page: int, outline: bool, start: int) -> str:
    reader = Reader(Document(path, data))
    blocks = list(reader.blocks())
    if not 1 <= start <= max(len(blocks), 1):
        raise InvalidInput(f"There is no block {start}. {path} has 1 to {len(blocks)}.")
    summary = [*reader.summary(), ""] if start == 1 else []
    chosen = blocks[start - 1 :]
    if outline:
        lines = [text.partition("\n")[0] for _, is_heading, text in chosen if is_heading]
        return paged([*summary, *(lines or ["There are no headings or tables."])], page)
    return paged([*summary, *(text for _, _, text in chosen), *reader.notes()], page)


def edit(path: str, data: bytes, operations: Any, pictures: Pictures) -> tuple[bytes, list[str], list[str]]:
    """The file, what there is to tell, and warnings."""
    document = Document(path, data, pictures)
    editor = Editor(document)
    results = list(filter(None, OPERATIONS.apply(editor, operations)))
    if editor.finish():
        results.append("Blocks have new numbers now, so read it again before naming one.")
    return document.saved(), results, document.warnings


def help_() -> str:
    return OPERATIONS.help()
