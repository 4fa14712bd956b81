"""The styles that a document is given when it needs one and has none of that name. They keep its font."""

from .markup import Element, w

ACCENT = "1F3A5F"
MUTED = "5A6472"
RULE = "CDD3DB"
TINT = "EAEFF5"
SERIES = (
    "2F5D94",
    "E08A2E",
    "3D9A82",
    "B8475A",
    "7A62A8",
    "8A94A3",
    "C9B037",
    "5BA7D1",
    "8C5A3C",
    "9BC45A",
    "E59BC0",
    "2B2F38",
)
CODE_FONT = "Courier New"


def definitions() -> dict[str, tuple[str, list[Element]]]:
    """By name: its type, and its properties."""
    headings = [(36, 400), (28, 320), (23, 260), (21, 220), (21, 200), (20, 200)]
    return {
        **{f"heading {level + 1}": _heading(level, *each) for level, each in enumerate(headings)},
        "Title": _paragraph(
            [w("keepNext"), w("pBdr", _line("bottom", ACCENT, 12, 8)), _spacing(0, 280, 240)],
            _font(50, ACCENT, bold=True),
        ),
        "Subtitle": _paragraph([w("keepNext"), _spacing(0, 280)], _font(26, MUTED)),
        "Quote": _paragraph(
            [w("pBdr", _line("left", RULE, 24, 10)), _spacing(140, 140), w("ind", left=360, right=360)],
            [w("i"), w("color", val=MUTED)],
        ),
        "Code Block": _paragraph(
            [
                w("pBdr", *(_line(side, "F4F6F8", 4, 5) for side in ("top", "left", "bottom", "right"))),
                _fill("F4F6F8"),
                _spacing(140, 200, 252),
                w("ind", left=110, right=110),
                w("jc", val="left"),
            ],
            [_code_font(), w("noProof"), w("sz", val=18)],
        ),
        "List Bullet": _paragraph([_spacing(0, 70)], []),
        "List Number": _paragraph([_spacing(0, 70)], []),
        "caption": _paragraph([_spacing(40, 220), w("jc", val="center")], _font(18, MUTED)),
        "header": _paragraph([_spacing(0, 0, 240)], _font(17, MUTED)),
        "footer": _paragraph([_spacing(0, 0, 240)], _font(17, MUTED)),
        "Table Text": _paragraph(
            [_spacing(0, 0, 250), w("ind", firstLine=0), w("jc", val="left")], _font(19)
        ),
        "Hyperlink": ("character", [w("rPr", w("color", val="1A5FB4"), w("u", val="single"))]),
        "Inline Code": ("character", [w("rPr", _code_font(), w("noProof"), _fill("F4F6F8"))]),
        "Report Table": ("table", _table()),
    }


def rule() -> Element:
    return w("p", w("pPr", w("pBdr", _line("bottom", RULE, 6, 1)), w("spacing", line=120, lineRule="exact")))


def _heading(level: int, size: int, before: int) -> tuple[str, list[Element]]:
    layout = [w("keepNext"), w("keepLines"), _spacing(before, 110, 240), w("outlineLvl", val=level)]
    return _paragraph(layout, _font(size, ACCENT if level < 4 else MUTED, bold=True))


def _table() -> list[Element]:
    margins = {"top": 70, "left": 110, "bottom": 70, "right": 110}
    return [
        w(
            "tblPr",
            w("tblBorders", *(_line(side, RULE, 4) for side in ("top", "bottom", "insideH"))),
            w("tblCellMar", *(w(side, w=size, type="dxa") for side, size in margins.items())),
        ),
        w(
            "tblStylePr",
            w("rPr", w("b"), w("bCs"), w("color", val=ACCENT)),
            w("tcPr", w("tcBorders", _line("bottom", ACCENT, 8)), _fill(TINT)),
            type="firstRow",
        ),
    ]


def _paragraph(layout: list[Element], font: list[Element]) -> tuple[str, list[Element]]:
    return "paragraph", [w("pPr", *layout), w("rPr", *font)]


def _font(half_points: int, colour: str = "", *, bold: bool = False) -> list[Element]:
    weight = [w("b"), w("bCs")] if bold else []
    ink = [w("color", val=colour)] if colour else []
    return [*weight, *ink, w("sz", val=half_points), w("szCs", val=half_points)]


def _code_font() -> Element:
    return w("rFonts", ascii=CODE_FONT, hAnsi=CODE_FONT, cs=CODE_FONT)


def _spacing(before: int, after: int, line: int = 0) -> Element:
    return w("spacing", before=before, after=after, **({"line": line, "lineRule": "auto"} if line else {}))


def _line(side: str, colour: str, eighths: int, space: int = 0) -> Element:
    return w(side, val="single", sz=eighths, space=space, color=colour)


def _fill(colour: str) -> Element:
    return w("shd", val="clear", color="auto", fill=colour)
