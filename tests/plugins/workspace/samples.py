"""Documents, as the programs that people use would save them."""

import docx
import openpyxl

from plugins.documents.document_files import saved


def word_file(*paragraphs):
    """One that begins with "# " is a heading."""
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text.removeprefix("# "), "Heading 1" if text.startswith("# ") else None)
    return saved(document)


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return saved(book)
