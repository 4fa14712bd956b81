import ctypes

import pypdfium2
import pypdfium2.raw as pdfium
import pytest

from copydesk_plugins.office.reports import font_files
from copydesk_plugins.office.reports.report import make
from support.libreoffice import pages_of
from support.services import missing


class Report:
    """Made in this process, and read back by PDFium."""

    def __init__(self, markdown, pictures=None, contents=False, **options):
        options = {"title": "", "author": "", "paper": "A4"} | options
        self.data, self.count, self.warnings = make(markdown, pictures or {}, "report", options, contents)
        self.pdf = pypdfium2.PdfDocument(self.data)
        self.pages = pages_of(self.data)
        self.text = " ".join(" ".join(self.pages).split())

    def bookmarks(self):
        return [
            (mark.level, mark.get_title(), mark.get_dest().get_index() + 1) for mark in self.pdf.get_toc()
        ]

    def links(self, number):
        """An address, or the number of the page that it leads to."""
        page, position, link, found = self.pdf[number - 1], ctypes.c_int(), pdfium.FPDF_LINK(), []
        while pdfium.FPDFLink_Enumerate(page, position, link):
            if destination := pdfium.FPDFLink_GetDest(self.pdf, link):
                found.append(pdfium.FPDFDest_GetDestPageIndex(self.pdf, destination) + 1)
            else:
                address = ctypes.create_string_buffer(500)
                pdfium.FPDFAction_GetURIPath(self.pdf, pdfium.FPDFLink_GetAction(link), address, 500)
                found.append(address.value.decode())
        return found

    def box_of(self, text):
        letters = self.pdf[0].get_textpage()
        return letters.get_charbox(letters.search(text, match_case=True).get_next()[0])

    def is_within_margins(self, slack=4):
        for page in self.pdf:
            letters = page.get_textpage()
            for left, bottom, right, top in map(letters.get_rect, range(letters.count_rects())):
                if (
                    left < 58
                    or right > page.get_width() - 62 + slack
                    or bottom < 25
                    or top > page.get_height() - 55
                ):
                    return False
        return True


@pytest.fixture
def report(monkeypatch):
    """With the same few fonts on every machine."""
    few = ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSansMono", "Vera", "VeraIt")
    installed = font_files.installed()
    kept = {name: installed.get(name) or missing(name) for name in few}
    monkeypatch.setattr(font_files, "installed", lambda: kept)
    return Report
