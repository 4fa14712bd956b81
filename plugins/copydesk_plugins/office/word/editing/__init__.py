"""The operations of `edit_docx`."""

from ...operations import Operations
from . import figures, pages, paragraphs, tables, text

OPERATIONS = Operations(
    text.replace,
    paragraphs.add,
    paragraphs.rewrite,
    paragraphs.move,
    paragraphs.delete,
    text.format_,
    paragraphs.list_,
    text.link,
    tables.table,
    tables.set_cell,
    tables.add_rows,
    tables.delete_rows,
    figures.image,
    figures.chart,
    pages.header,
    pages.footer,
    pages.page,
    pages.properties,
)
