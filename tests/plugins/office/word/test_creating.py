import json
import re

import pytest

from copydesk import InvalidInput
from copydesk_plugins.office.chart_data import MAX_SLICES
from copydesk_plugins.office.word import jobs
from support.libreoffice import convert_all, pages_of
from support.word_files import cells, found, opened, parts_of, png, texts

LISTS = (
    "1. one\n2. two\n   1. inner\n\nBetween\n\n1. again\n   - dot\n\nThen\n\n7. seven\n\n- dot\n  1. first"
)


def created(markdown, title="", **pictures):
    return jobs.create(markdown, title, {f"{name}.png": data for name, data in pictures.items()})[0]


def test_a_report_has_styles_a4_and_a_title_once():
    document = opened(created("# Prices\n\n## Up\n\nA **b** *c*\n\n> d\n\n```\nx\n  y\n```", "prices"))
    assert [(each.style.name, each.text) for each in document.paragraphs] == [
        ("Title", "prices"),
        ("Heading 2", "Up"),
        ("Normal", "A b c"),
        ("Quote", "d"),
        ("Code Block", "x\n  y"),
    ]
    assert [run.text for run in document.paragraphs[2].runs if run.bold or run.italic] == ["b", "c"]
    assert round(document.sections[0].page_width.cm, 1) == 21
    assert (document.core_properties.title, document.core_properties.last_modified_by) == ("prices", "")


def test_the_first_heading_is_the_title_property():
    assert opened(created("Intro\n\n## The *plan*")).core_properties.title == "The plan"


def test_a_table_repeats_its_header_and_aligns_numbers():
    data = created("| Item | Price | Code |\n|---|---|:-:|\n| Tea | €1,200.50 | 7 |\n| a\\|b<br>c | – | 8 |")
    assert cells(data)[2] == ["a|b\nc", "–", "8"]
    assert len(found(data, "//w:tr[1]/w:trPr/w:tblHeader")) == len(found(data, "//w:tblHeader")) == 1
    assert found(data, "//w:tr[2]//w:jc/@w:val") == ["right", "center"]


def test_tables_do_not_touch_each_other_or_the_end():
    data = created("| a |\n|-|\n\n| b |\n|-|")
    assert [each.tag.partition("}")[2] for each in found(data, "//w:body/*")] == ["tbl", "p"] * 2 + ["sectPr"]


def test_only_safe_addresses_become_links():
    markdown = (
        "[a](https://e.org/ä) [b](file:///x) [c](\\\\\\\\host\\\\x) [d](ms-word:x) see https://e.org/b_(c)."
    )
    data, _, warnings = jobs.create(markdown, "", {})
    links = opened(data).paragraphs[0].hyperlinks
    assert [each.address for each in links] == ["https://e.org/%C3%A4", "https://e.org/b_(c)"]
    assert len(warnings) == 2


def test_a_link_leads_to_a_heading():
    data = created("[Go](#über-uns)\n\n## Über uns")
    assert found(data, "//w:hyperlink/@w:anchor") == found(data, "//w:bookmarkStart/@w:name") != []


def test_a_picture_has_its_alt_text_and_fits_the_page():
    data = created('![A "wide" <one>](wide.png "Figure 1")', wide=png((4000, 1000)))
    shape = opened(data).inline_shapes[0]
    assert (round(shape.width.cm, 1), round(shape.width / shape.height)) == (16.2, 4)
    assert found(data, "//@descr") == ['A "wide" <one>']
    assert texts(data)[-1] == "Figure 1"


def test_html_and_control_characters_are_harmless():
    assert texts(created("<script>a</script> b\x00\x07\ud800 &amp;")) == ["<script>a</script> b &"]


def test_short_lines_stay_lines_and_wrapped_prose_flows():
    long = "word " * 15 + "end"
    assert texts(created(f"1 High St\nLeeds\n\n{long}\nmore\n\n{long}\n**Date:** now")) == [
        "1 High St\nLeeds",
        f"{long} more",
        f"{long}\nDate: now",
    ]


def test_hebrew_runs_from_the_right():
    assert len(found(created("שלום\n\nhello"), "//w:p[w:pPr/w:bidi]//w:rtl")) == 1


@pytest.mark.parametrize(
    ("markdown", "message"),
    [
        (" \n", "no Markdown"),
        ("| a |\n|-|\n| b | lost |", "Line 3 .* more cells"),
        (">" * 200 + " lost", "nested too deeply"),
        ("|a" * 64 + "\n" + "|-" * 64, "63 columns"),
        ("a" * 1_000_001, "1,000,000 characters"),
    ],
    ids=["empty", "cells", "nesting", "columns", "size"],
)
def test_what_would_be_lost_is_refused(markdown, message):
    with pytest.raises(InvalidInput, match=message):
        created(markdown)


def test_libreoffice_shows_lists_pages_and_charts_as_they_are_read():
    lists = created(LISTS + "\n\n\\pagebreak\n\n| n |\n|-|\n" + "| 5 |\n" * 50)
    chart = {"op": "chart", "categories": ["North", "=1+1"], "series": [{"name": "s", "values": [1, 3]}]}
    charts = jobs.edit("a", created("x"), [chart | {"kind": kind} for kind in ("bar", "line", "pie")], {})[0]
    printed = convert_all({"lists.docx": lists, "charts.docx": charts})
    first, second, third = pages_of(printed["lists.docx"])
    for line in ("1. one", "2. two", "a. inner", "1. again", "7. seven", "1. first"):
        assert line in first
        assert line in jobs.read("a", lists, 1, False, 1)
    assert second.split()[0] == third.split()[0] == "n"
    assert third.endswith("3 / 3")
    shown = "".join(pages_of(printed["charts.docx"]))
    assert (shown.count("North"), shown.count("=1+1"), shown.count("75%")) == (3, 3, 1)
    assert sum("embeddings" in name for name in parts_of(charts)) == 3


def test_a_chart_block_is_a_native_chart_when_creating_and_editing():
    block = '```chart\n{"kind": "%s", "categories": ["May"], "series": [{"name": "Oak", "values": [4]}]}\n```'
    data = jobs.edit("a", created(block % "bar"), [{"op": "add", "markdown": block % "pie"}], {})[0]
    assert jobs.read("a", data, 1, False, 1).endswith(
        "[1] [chart: Bar chart of Oak]\n[2] [chart: Pie chart of Oak]"
    )
    assert b"<c:barChart>" in parts_of(data)["word/charts/chart1.xml"]
    assert b"<c:pieChart>" in parts_of(data)["word/charts/chart2.xml"]


def test_front_matter_gives_the_title_and_the_author():
    document = opened(created("---\ntitle: Prices\nauthor: Ann\n---\nText"))
    assert [each.text for each in document.paragraphs] == ["Prices", "Text"]
    assert (document.core_properties.title, document.core_properties.author) == ("Prices", "Ann")


def test_each_slice_of_the_largest_pie_has_its_own_colour():
    chart = {"kind": "pie", "categories": [*range(MAX_SLICES)], "series": [{"values": [1] * MAX_SLICES}]}
    xml = parts_of(created(f"```chart\n{json.dumps(chart)}\n```"))["word/charts/chart1.xml"]
    assert len(set(re.findall(rb'srgbClr val="(\w+)"', xml))) == MAX_SLICES
