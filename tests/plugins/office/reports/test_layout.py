import io
import json
import re

import pypdfium2.raw as pdfium
import pytest
from PIL import Image

from copydesk import InvalidInput

PROSE = "Timber rose in the spring, while fittings held steady. " * 45


def table(rows, columns, cell=lambda row, column: f"r{row}c{column}"):
    lines = [[f"Head{column}" for column in range(columns)], ["---"] * columns]
    lines += [[cell(row, column) for column in range(columns)] for row in range(rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def chart(**keys):
    usual = {"kind": "bar", "categories": ["May", "June"], "series": [{"name": "Oak", "values": [40, 1700]}]}
    return f"```chart\n{json.dumps(usual | keys)}\n```"


def test_contents_bookmarks_and_footers_agree_with_the_pages(report):
    made = report(
        f"# Prices\n## Timber\n{PROSE}\n#### Oak\n{PROSE}\n\n\\pagebreak\n\n## Glue\nNone.\n\n\\pagebreak",
        contents=True,
    )

    assert made.bookmarks() == [(0, "Timber", 1), (1, "Oak", 1), (0, "Glue", 3)]
    assert re.search(r"Timber ?1\s+Oak ?1\s+Glue ?3", made.pages[0])
    assert made.links(1) == [1, 1, 3]
    assert [re.search(r"Prices\s*(\d / \d)", page)[1] for page in made.pages] == ["1 / 3", "2 / 3", "3 / 3"]


@pytest.mark.parametrize(
    ("markdown", "given", "title", "headings"),
    [
        ("# One\ntext", "", "One", []),
        ("# One\ntext", "Given", "Given", ["One"]),
        ("# One\n# Two", "", "report", ["One", "Two"]),
        ("---\r\ntitle: 'Stated: here'\r\ntags: [a]\r\n---\r\n## One", "", "Stated: here", ["One"]),
    ],
)
def test_the_title(report, markdown, given, title, headings):
    made = report(markdown, title=given, author="Zoë")

    assert (made.pdf.get_metadata_value("Title"), made.pdf.get_metadata_value("Author")) == (title, "Zoë")
    assert [text for _, text, _ in made.bookmarks()] == headings
    assert "tags" not in made.text


@pytest.mark.parametrize(
    ("paper", "size"), [("a4", (595, 842)), ("US Letter", (612, 792)), ("A4-landscape", (842, 595))]
)
def test_paper(report, paper, size):
    assert report("Text", paper=paper).pdf[0].get_size() == pytest.approx(size, abs=1)


def test_a_heading_is_never_last_on_its_page(report):
    made = report("".join(f"## Part{n}\nAbout{n} {'words ' * 13 * (n % 7)}\n\n" for n in range(60)))

    for page in made.pages:
        assert re.findall(r"Part(\d+)", page) == re.findall(r"About(\d+)", page)


def test_lists_nest_and_keep_their_numbers(report):
    made = report("9. Nine\n1. Ten\n   - Inner\n     1. Innermost\n1.\n1. Twelve")

    assert "9. Nine 10. Ten – Inner 1. Innermost 11. 12. Twelve" in made.text
    assert made.box_of("Ten")[0] + 10 < made.box_of("Inner")[0] < made.box_of("Innermost")[0] - 10


def test_a_long_table_has_its_header_once_on_each_page(report):
    made = report(table(120, 3))

    assert [page.count("Head1") for page in made.pages] == [1] * 4
    assert re.findall(r"r(\d+)c2", made.text) == [str(row) for row in range(120)]


def test_a_cell_longer_than_a_page_is_whole(report):
    long = " ".join(f"w{number}" for number in range(3000))
    made = report(table(4, 3, lambda row, column: long if (row, column) == (2, 1) else "short"))

    assert re.findall(r"w\d+", made.text) == long.split()
    assert made.text.count("short") == 11
    assert {page.count("Head1") for page in made.pages} == {1}
    assert made.is_within_margins()


def test_a_table_too_wide_for_the_page_is_set_in_parts(report):
    made = report(table(2, 30))

    assert made.text.count("r1c0") == 4
    assert set(re.findall(r"r1c(\d+)", made.text)) == set(map(str, range(30)))
    assert "in parts" in made.warnings[0]
    assert made.is_within_margins()


def test_figures_are_set_to_the_right(report):
    made = report("| Item | Price |\n|---|---|\n| Oak | €1,044.07 |\n| Pine | €3.09 |")

    assert made.box_of("7")[2] == pytest.approx(made.box_of("9")[2], abs=1)


@pytest.mark.parametrize(
    "markdown",
    [
        "Q" * 900,
        f"```\n{'Q' * 900}\n```",
        "```\n" + "QQQ\n" * 300 + "```",
        "".join(f"{'  ' * depth}- {'Q' * 60}\n" for depth in range(15)),
        "> - " + "QQQ and some more words " * 300,
        table(1, 3, lambda row, column: "Q" * 300),
    ],
    ids=["word", "code line", "listing", "nesting", "quoted item", "cells"],
)
def test_nothing_is_lost_or_leaves_the_page(report, markdown):
    made = report(markdown)

    assert made.text.count("Q") == 900
    assert made.is_within_margins()


def test_text_is_never_reportlabs_markup(report, tmp_path):
    Image.new("RGB", (9, 9)).save(tmp_path / "a.png")
    text = f'<img src="{tmp_path}/a.png"/><onDraw name="x"/></font><b>&nbsp'
    made = report(f"## {text}\n{text}\n\n- `{text}`\n\n| {text} |\n|-|", title="<i>&")

    shown = made.text.replace("\x02", "-")  # PDFium's sign for a hyphen that ends a line.
    assert shown.replace(" ", "").count(text.replace(" ", "")) == 4
    assert made.text.startswith("<i>&")
    assert b"/Subtype /Image" not in made.data


def test_only_safe_links_are_made(report):
    made = report(
        "[a](https://example.org/?a=1&b=2) [b](mailto:x@example.org) [c](#the-end) [d](#nowhere)"
        " [e](pdf:other.pdf) [f](/etc/hosts) [g](ftp://example.org) https://example.org/bare.\n\n"
        "\\pagebreak\n\n## The end"
    )

    assert made.links(1) == [
        "https://example.org/?a=1&b=2",
        "mailto:x@example.org",
        2,
        "https://example.org/bare",
    ]


def test_line_breaks(report):
    lines = report("**Date:** May\n**By:** Jo\nand Al<br>Last").pages[0].splitlines()

    assert [line.strip() for line in lines[:3]] == ["Date: May", "By: Jo and Al", "Last"]


def test_a_picture_is_fitted_and_a_bad_one_is_reported(report):
    saved = io.BytesIO()
    Image.new("RGB", (2000, 1000), "teal").save(saved, "png")
    made = report(
        '[![Yard](a.png "In May")](https://example.org) ![Plan](b.png)',
        {"a.png": saved.getvalue(), "b.png": b"?"},
    )

    [image] = made.pdf[0].get_objects([pdfium.FPDF_PAGEOBJ_IMAGE])
    left, bottom, right, top = image.get_bounds()
    assert (right - left, top - bottom) == pytest.approx((471, 236), abs=1)
    assert "In May [Picture: Plan]" in made.text
    assert "b.png is damaged" in made.warnings[0]


@pytest.mark.parametrize("kind", ["bar", "horizontal_bar", "line", "pie"])
def test_a_chart_is_drawn_with_its_labels(report, kind):
    made = report(chart(kind=kind, title="Продажи <b>"))

    assert all(label in made.text for label in ("Продажи <b>", "May", "June"))
    colours = {
        colour
        for _, colour in made.pdf[0].render(scale=2).to_pil().crop((0, 99, 1100, 700)).getcolors(99_999)
    }
    assert (0x1D, 0x4E, 0x89) in {colour[:3] for colour in colours}


@pytest.mark.parametrize("kind", ["bar", "horizontal_bar", "line"])
@pytest.mark.parametrize(
    "values", [[0, 0], [5], [-3, None, 0.002], list(range(400))], ids=["zeros", "one", "gaps", "many"]
)
def test_awkward_charts_stay_on_the_page(report, kind, values):
    names = [f"A rather long name for category {number}" for number in range(len(values))]

    assert report(chart(kind=kind, categories=names, series={"a": values, "b": values})).is_within_margins()


@pytest.mark.parametrize(
    ("markdown", "message"),
    [
        ("```chart\nbar: 1\n```", "no JSON object"),
        (chart(kind="radar"), "bar|column|horizontal_bar|line|pie"),
        (chart(colour="red"), "no key 'chart.colour'"),
        (chart(categories=["May"]), "2 values for 1 categories"),
        (chart(kind="pie", series={"a": [1, -1]}), "none below"),
        ("| a |\n|---|\n| 1 | 2 |", "more cells"),
        (" \n", "no text"),
    ],
)
def test_what_cannot_be_set_is_refused(report, markdown, message):
    with pytest.raises(InvalidInput, match=re.escape(message)):
        report(markdown)
