"""What is on a slide: text, tables, charts, pictures and groups."""

import datetime
import io

import openpyxl
import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Cm, Pt

from copydesk_plugins.office.elements.slides.charts import CHARTS

TABLE = "/slide[1]/table[1]"
CHART = "/slide[1]/chart[1]"


def first(deck, having):
    return next(
        each for each in pptx.Presentation(deck.stream).slides[0].shapes if getattr(each, having, False)
    )


def body(deck):
    return pptx.Presentation(deck.stream).slides[0].placeholders[1].text_frame.paragraphs


def cells(deck):
    return [[cell.text for cell in row.cells] for row in first(deck, "has_table").table.rows]


@pytest.fixture
def formatted(deck):
    made = pptx.Presentation()
    frame = made.slides.add_slide(made.slide_layouts[1]).placeholders[1].text_frame
    label, rest = frame.paragraphs[0].add_run(), frame.paragraphs[0].add_run()
    label.text, label.font.bold = "Price: ", True
    rest.text, rest.font.size = "three euros a box", Pt(21)
    detail = frame.add_paragraph()
    detail.text, detail.level = "Detail", 1
    detail.runs[0].font.italic = True
    deck.take(made)
    return deck


@pytest.mark.parametrize(
    "lines", ["A\n  B\n    C\nD", ["- A", "    - B", "        * C", "• D"], "A\n\tB\n\t\tC\nD"]
)
def test_indents_are_levels_of_the_real_placeholder(deck, lines):
    deck.add("/", "slide", title="T", body=lines)
    assert [(each.text, each.level) for each in body(deck)] == [("A", 0), ("B", 1), ("C", 2), ("D", 0)]
    assert b"buChar" not in deck.parts["ppt/slides/slide1.xml"]


def test_only_a_list_that_counts_from_one_is_numbered(deck):
    deck.add("/", "slide", title="1. <Plan> & more", body=["1. Go", "2. Stop", "14. July", "-5 degrees"])
    assert [each.text for each in body(deck)] == ["Go", "Stop", "14. July", "-5 degrees"]
    assert deck.parts["ppt/slides/slide1.xml"].count(b"buAutoNum") == 2
    assert deck.text("/slide[1]/title") == "1. <Plan> & more"


def test_new_text_keeps_the_formats_of_the_old(formatted):
    formatted.set("/slide[1]/body", text="Price: four pounds\n  Other\n  More\nSecond point")
    runs = [
        [(r.text, r.font.bold, r.font.size, r.font.italic) for r in each.runs] for each in body(formatted)
    ]
    assert runs[0] == [("Price: ", True, None, None), ("four pounds", None, Pt(21), None)]
    assert runs[1:3] == [[("Other", None, None, True)], [("More", None, None, True)]]
    assert runs[3][0][3] is None


def test_wholly_new_text_takes_the_format_that_most_had(formatted):
    formatted.set("/slide[1]/body/p[1]", text="Sold out")
    assert [(run.text, run.font.bold, run.font.size) for run in body(formatted)[0].runs] == [
        ("Sold out", None, Pt(21))
    ]


def test_emptied_text_remembers_its_format(formatted):
    formatted.set("/slide[1]/body/p[2]", text="")
    formatted.set("/slide[1]/body/p[2]", text="Back")
    assert body(formatted)[1].runs[0].font.italic


def test_replacing_reaches_across_runs_and_into_notes(formatted):
    formatted.set("/slide[1]", notes="Price: three")
    assert "2 times" in formatted.edit({"op": "replace", "find": "Price: three", "with": r"\1 four"})
    assert body(formatted)[0].text == r"\1 four euros a box"


def test_paragraphs_come_and_go(formatted):
    formatted.edit(
        {"op": "add", "type": "p", "text": "Top", "level": 0, "before": "/slide[1]/body/p[1]"},
        {"op": "remove", "path": "/slide[1]/body/p[1]"},
    )
    assert formatted.text("/slide[1]/body") == "Top\n  Detail"


def test_long_text_is_shrunk_and_then_reported(four_slides):
    line = "A point of middling length"
    assert "overflow" not in four_slides.set("/slide[1]", body=[line] * 10)
    assert b"fontScale" in four_slides.parts["ppt/slides/slide1.xml"]
    assert "likely to overflow" in four_slides.set("/slide[1]", body=[line] * 20)
    four_slides.set("/slide[1]", body=line)
    assert b'fontScale="100000"' in four_slides.parts["ppt/slides/slide1.xml"]


def test_moving_a_placeholder_keeps_the_size_that_it_inherits(four_slides):
    before = four_slides.get("/slide[1]/title")
    four_slides.set("/slide[1]/title", y="1in")
    assert four_slides.get("/slide[1]/title") == before | {"y": 2.54}


def test_rows_and_columns_come_and_go(deck):
    deck.add(
        "/", "slide", children=[{"type": "table", "rows": [["Tea", "Price"], ["Green", 3], ["Black", "- 4"]]}]
    )
    width = deck.get(TABLE)["width"]
    deck.edit(
        {"op": "add", "type": "column", "cells": ["Stock", 7, 8], "before": f"{TABLE}/column[2]"},
        {"op": "add", "path": TABLE, "type": "row", "cells": ["White", 1, 9]},
        {"op": "remove", "path": f"{TABLE}/row[2]"},
        {"op": "set", "path": f"{TABLE}/row[1]/cell[2]", "text": "Cost"},
    )
    assert cells(deck) == [["Tea", "Stock", "Cost"], ["Black", "8", "- 4"], ["White", "1", "9"]]
    assert deck.get(TABLE)["width"] == width
    assert deck.get(f"{TABLE}/row[3]/cell[3]").items() >= {"size": 18, "align": "right"}.items()
    deck.set(TABLE, rows=[["Only"]])
    assert cells(deck) == [["Only"]]


def test_merged_cells_are_not_cut(deck):
    made = pptx.Presentation()
    table = made.slides.add_slide(made.slide_layouts[6]).shapes.add_table(3, 2, 0, 0, Cm(9), Cm(3)).table
    table.cell(0, 0).merge(table.cell(1, 0))
    deck.take(made)
    assert "merged cells" in deck.refusal({"op": "remove", "path": f"{TABLE}/row[2]"})
    assert "would not show" in deck.refusal({"op": "set", "path": f"{TABLE}/row[2]/cell[1]", "text": "x"})


@pytest.mark.parametrize("kind", CHARTS)
def test_a_chart_is_native_and_its_figures_can_change(deck, kind):
    chart = {"type": "chart", "chart": kind, "categories": [1, 2], "series": {"A": [3, 4]}, "title": "Old"}
    deck.add("/", "slide", children=[chart])
    deck.set(CHART, series={"A": [5, 6.5], "B": [7, 8]}, categories=[3, 4], title="New")
    made = first(deck, "has_chart").chart
    assert made.chart_type == CHARTS[kind]
    assert [list(each.values) for each in made.series] == [[5, 6.5], [7, 8]]
    assert deck.text(CHART) == "New"


def test_a_charts_names_are_no_formulas_in_its_workbook(deck):
    deck.add(
        "/",
        "slide",
        children=[{"type": "chart", "categories": ["=1+1", "{=2}"], "series": {"=A9": [1, None]}}],
    )
    blob = first(deck, "has_chart").chart.part.chart_workbook.xlsx_part.blob
    sheet = openpyxl.load_workbook(io.BytesIO(blob)).active
    assert [sheet[place].data_type for place in ("A2", "A3", "B1")] == ["s"] * 3
    assert sheet["A2"].value == "=1+1"
    assert "has 1 values, and needs 2" in deck.refusal({"op": "set", "path": CHART, "series": {"A": [1]}})


def test_dates_on_a_chart_stay_dates(deck):
    made, data = pptx.Presentation(), CategoryChartData()
    data.categories = [datetime.date(2026, 1, 1), datetime.date(2026, 2, 1)]
    data.add_series("A", [1, 2])
    made.slides.add_slide(made.slide_layouts[6]).shapes.add_chart(
        XL_CHART_TYPE.LINE, 0, 0, Cm(9), Cm(9), data
    )
    deck.take(made)
    assert deck.get(CHART)["categories"] == ["2026-01-01", "2026-02-01"]
    deck.set(CHART, series={"A": [3, 4]})
    assert deck.get(CHART)["categories"] == ["2026-01-01", "2026-02-01"]
    assert b"numRef" in first(deck, "has_chart").chart.part.blob.partition(b"<c:cat>")[2][:40]


def test_a_picture_keeps_its_proportions_and_the_old_one_leaves_the_file(deck):
    deck.add("/", "slide", children=[{"type": "picture", "image": "wide.png", "x": 1, "y": 1, "width": 10}])
    assert deck.get("/slide[1]/picture")["height"] == 5
    deck.set("/slide[1]/picture", image="tall.png")
    assert deck.get("/slide[1]/picture").items() >= {"width": 2.5, "height": 5}.items()
    assert sum("media/" in name for name in deck.parts) == 1


def test_shapes_in_a_scaled_group_are_measured_on_the_slide(deck):
    cards = [{"type": "shape", "x": x, "y": 2, "width": 2, "height": 2} for x in (2, 6)]
    deck.add("/", "slide", children=[{"type": "group", "x": 0, "children": cards}])
    deck.set("/slide[1]/group", width=12)
    assert deck.get("/slide[1]/group/shape[2]").items() >= {"x": 10, "width": 4}.items()
    deck.set("/slide[1]/group/shape[2]", x=20)
    assert deck.get("/slide[1]/group").items() >= {"x": 2, "width": 22}.items()
    deck.edit({"op": "move", "path": "/slide[1]/group/shape[2]", "to": "/slide[1]"})
    assert deck.get("/slide[1]/shape").items() >= {"x": 20, "width": 4}.items()
    assert deck.get("/slide[1]/group")["width"] == 4


def test_ink_is_an_object_that_moves_with_its_fallback(four_slides):
    frame = '<a:off x="0" y="0"/><a:ext cx="360000" cy="360000"/>'
    ink = (
        '<mc:AlternateContent xmlns:mc="urn:mc" xmlns:n="urn:new"><mc:Choice><p:contentPart>'
        f"<n:xfrm>{frame}</n:xfrm></p:contentPart></mc:Choice><mc:Fallback><p:pic><p:nvPicPr>"
        f'<p:cNvPr id="9" name="Ink"/><p:nvPr/></p:nvPicPr><p:spPr><a:xfrm>{frame}</a:xfrm></p:spPr></p:pic>'
        "</mc:Fallback></mc:AlternateContent>"
    )
    four_slides.patch("ppt/slides/slide1.xml", "</p:spTree>", f"{ink}</p:spTree>")
    four_slides.set("/slide[1]/object[1]", x=2)
    assert four_slides.parts["ppt/slides/slide1.xml"].count(b'<a:off x="720000" y="0"/>') == 2
    assert four_slides.read("validate") == "No problems."


def test_a_chart_moves_to_another_slide_with_its_parts(four_slides):
    four_slides.add("/slide[1]", "chart", categories=["a"], series={"A": [1]})
    four_slides.edit({"op": "move", "path": CHART, "to": "/slide[2]"})
    assert four_slides.found(type="chart") == ["/slide[2]/chart[1]"]
    assert sum("embeddings/" in name for name in four_slides.parts) == 1
