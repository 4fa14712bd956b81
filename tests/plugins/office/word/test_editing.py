import io

import openpyxl
import pytest

from copydesk import InvalidInput
from copydesk_plugins.office.word import jobs
from support.word_files import cells, found, opened, p, parts_of, png, r, table, texts, word_file

LETTERS = word_file(*map(p, "abcde"))
GRID = word_file(table(["Item", "Price"], ["Tea", p(r("1", "<w:i/>"))], ["Jam", "2"]), p("end"))


def edited(data, *operations):
    return jobs.edit("a.docx", data, list(operations), {"p.png": png()})[0]


def op(name, **keys):
    return {"op": name, **keys}


def test_numbers_are_those_that_were_read():
    data = edited(
        LETTERS,
        op("delete", block=1),
        op("add", markdown="x", after=1),
        op("add", markdown="y", after=1),
        op("rewrite", block=2, markdown="B\n\nB2"),
        op("add", markdown="z", after=2),
        op("move", block=5, after=0),
        op("move", block=3, after=5),
        op("add", markdown="w", before=4),
        op("add", markdown="end"),
    )
    assert texts(data) == ["e", "c", "x", "y", "B", "B2", "z", "w", "d", "end"]
    assert not found(data, "//comment()")


def test_replacing_reaches_every_story_and_counts_a_text_box_once():
    box = f"<w:pict><w:txbxContent>{p('Acme box')}</w:txbxContent></w:pict>"
    twice = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    before = word_file(
        p(
            "An ",
            r("Ac", "<w:b/>"),
            "me day",
            f"<w:r><mc:AlternateContent>{twice}</mc:AlternateContent></w:r>",
        ),
        table(["Acme"]),
        header=p("Acme"),
        footnotes=f'<w:footnote w:id="2">{p("Acme")}</w:footnote>',
    )
    data, results, _ = jobs.edit("a", before, [op("replace", find="Acme", **{"with": r"B&\1"})], {})
    assert results == ["Replaced 'Acme' 5 times."]
    assert not any(b"Acme" in part for part in parts_of(data).values())
    assert found(data, "//w:r[w:rPr/w:b]/w:t/text()") == [r"B&\1"]


def test_rewriting_keeps_the_look_but_not_a_partial_emphasis():
    look = '<w:rFonts w:ascii="Georgia"/>'
    before = word_file(
        p(r("A long bold start", f"{look}<w:b/>"), r(" end", look), more='<w:jc w:val="right"/>')
    )
    data = edited(before, op("rewrite", block=1, markdown="new **part**"))
    assert found(data, "//w:jc/@w:val") == ["right"]
    assert found(data, "//w:rFonts/@w:ascii") == ["Georgia"] * 2
    assert found(data, "//w:r[w:rPr/w:b]/w:t/text()") == ["part"]


def test_properties_are_in_the_order_of_the_schema():
    before = word_file(p(r("one two", '<w:lang w:val="de"/>'), more="<w:rPr/>"))
    keys = {"size": 9, "bold": "yes", "color": "red", "font": "X", "align": "justify", "spaceAfter": 3}
    data = edited(before, op("format", block=1, text="two", style="heading1", **keys))

    def names(path):
        return " ".join(each.tag.partition("}")[2] for each in found(data, path))

    assert names("//w:pPr/*") == "pStyle spacing jc rPr"
    assert (names("//w:r[1]/w:rPr/*"), names("//w:r[2]/w:rPr/*")) == (
        "lang",
        "rFonts b bCs color sz szCs lang",
    )


def test_items_join_the_list_that_they_touch():
    before = jobs.create("1. a\n2. b", "", {})[0]
    data = edited(
        before, op("add", markdown="1. x\n   1. y", after=1), op("rewrite", block=2, markdown="2. B")
    )
    assert jobs.read("a", data, 1, False, 1).endswith("[1] 1. a\n[2] 2. x\n[3]   a. y\n[4] 3. B")


def test_paragraphs_become_a_list_and_back():
    data = edited(LETTERS, op("list", block=2, through=4, kind="number"), op("list", block=3, kind="none"))
    assert jobs.read("a", data, 1, False, 2) == "[2] 1. b\n[3] c\n[4] 2. d\n[5] e"


def test_rows_keep_their_numbers_and_new_ones_their_neighbours_look():
    data = edited(
        GRID,
        op("add_rows", block=1, rows=[["**Pie**", 3]], after_row=1),
        op("delete_rows", block=1, row=2),
        op("set_cell", block=1, row=3, column=2, text="2\n(each)"),
        op("add_rows", block=1, rows=[["Nut"]]),
    )
    assert cells(data) == [["Item", "Price"], ["**Pie**", "3"], ["Jam", "2\n(each)"], ["Nut", ""]]
    assert found(data, "//w:r[w:rPr/w:i]/w:t/text()") == ["3"]


def test_a_merged_cell_outlives_its_first_row():
    start, rest = (f"<w:tcPr><w:vMerge{each}/></w:tcPr>" for each in (' w:val="restart"', ""))
    before = word_file(table([start + p("Fruit"), "a"], [rest + p(), "b"], [rest + p(), "c"]), p())
    assert cells(edited(before, op("delete_rows", block=1, row=1))) == [["Fruit", "b"], ["Fruit", "c"]]
    with pytest.raises(InvalidInput, match="merged with the one above"):
        edited(before, op("set_cell", block=1, row=2, column=1, text="x"))


def test_a_table_of_plain_text_is_filled_out():
    assert cells(edited(LETTERS, op("table", rows=[["a", "b"], ["=1*2*3"], [None, 4]]))) == [
        ["a", "b"],
        ["=1*2*3", ""],
        ["", "4"],
    ]


def test_a_link_is_made_across_runs_and_can_be_changed():
    data = edited(word_file(p("See our", " site now")), op("link", text="our site", url="https://a.org"))
    data = edited(data, op("link", text="our site", url="https://b.org"))
    assert [(each.text, each.address) for each in opened(data).paragraphs[0].hyperlinks] == [
        ("our site", "https://b.org")
    ]
    assert b"a.org" not in parts_of(data)["word/_rels/document.xml.rels"]


def test_a_deleted_picture_leaves_the_file():
    data = edited(LETTERS, op("image", path="p.png", alt="Teal", width_cm=4, after=0))
    assert round(opened(data).inline_shapes[0].height.cm, 1) == 2
    after = parts_of(edited(data, op("delete", block=1)))
    assert not any("media" in name for name in after)
    assert b"media" not in after["[Content_Types].xml"]


def test_a_chart_holds_its_data_with_labels_as_text():
    series = [{"name": "=A1", "values": ["1.5", None]}]
    data = edited(LETTERS, op("chart", kind="line", categories=["=B1", 2027], series=series))
    sheet = openpyxl.load_workbook(io.BytesIO(parts_of(data)["word/embeddings/chart_data1.xlsx"]))["Sheet1"]
    assert list(sheet.values) == [(None, "=A1"), ("=B1", 1.5), ("2027", None)]
    assert sheet["A2"].data_type == sheet["B1"].data_type == "s"


def test_pages_and_properties():
    data = edited(
        word_file(p("a"), header=p("Old", "<w:r><w:pict/></w:r>")),
        op("header", text="New"),
        op("footer", text="Page {page} of {pages}", align="center"),
        op("page", size="a4", orientation="landscape", margin_cm=2, left_cm=3),
        op("properties", author="Ann"),
    )
    assert jobs.read("a", data, 1, False, 1).splitlines()[:4] == [
        "1 blocks. Page: 29.7 × 21.0 cm.",
        "Properties: author: Ann",
        "Header: [picture]<br>New",
        "Footer: Page {page} of {pages}",
    ]
    assert round(opened(data).sections[0].left_margin.cm) == 3


@pytest.mark.parametrize(
    ("operation", "message"),
    [
        (op("delete", block=9), "no block 9.* 1 to 2"),
        (op("delete", block=2, through=1), "cannot be less than 2"),
        (op("delete", blocks=1), r"no key 'blocks'.\ndelete\(block: integer, through\?: integer\)"),
        (op("replace", find="tea", **{"with": ""}), "not found. There is 'Tea'"),
        (op("add", markdown="x", after=1, before=2), "not both"),
        (op("move", block=1, through=2, after=1), "among themselves"),
        (op("format", block=2, style="Fancy"), "Use one of: .*heading 1"),
        (op("format", block=2, color="loud"), "color must be"),
        (op("format", block=2), "something to change"),
        (op("link", text="end", url="javascript:x"), "must begin with"),
        (op("set_cell", block=2, row=1, column=1, text=""), "The tables are: 1"),
        (op("add_rows", block=1, rows=[[1, 2, 3]]), "2 cells, not 3"),
        (op("delete_rows", block=1, row=1, through=3), "needs a row"),
        (op("delete_rows", block=1, row=1, through=10**12), "rows 1 to 3"),
        (op("chart", kind="bar", categories=["a"], series=[{"name": "s", "values": []}]), "0 values for 1"),
        (op("page", margin_cm=15), "no room"),
    ],
)
def test_an_error_names_the_operation_and_what_is_valid(operation, message):
    with pytest.raises(InvalidInput, match=rf"Nothing was changed. Operation 2 \(.*{message}"):
        edited(GRID, op("add", markdown="fine"), operation)


def test_a_row_without_its_outer_brackets_is_one_row():
    data = edited(GRID, op("add_rows", block=1, rows=["Jam", 2]))
    assert cells(data) == cells(edited(GRID, op("add_rows", block=1, rows=[["Jam", 2]])))
    assert cells(data)[-1] == ["Jam", "2"]
