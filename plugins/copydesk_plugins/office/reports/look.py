"""The colours and sizes of a report. Lengths are in points."""

from reportlab.lib.colors import HexColor

PAPER = HexColor("#ffffff")
INK = HexColor("#1c2430")
MUTED = HexColor("#5a6575")
ACCENT = HexColor("#1d4e89")
LINK = "#1558c0"
RULE = HexColor("#d3d9e2")
TINT = HexColor("#f3f5f9")

MARGIN = 62
TEXT_SIZE = 10
SMALL_SIZE = 8.5
TITLE_SIZE = 26
HEADING_SIZES = (17, 13.5, 11.5, 10.5, 10, 10)
LEADING = 1.48
GAP = 8
INDENT = 18
