import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls


@pytest.fixture
def letter(document):
    made = docx.Document()
    made.add_heading("Terms", 1)
    price = made.add_paragraph()
    price.add_run("Price: ").bold = True
    price.add_run("three euros").italic = True
    made.add_comment(made.add_paragraph("Signed").runs, "Who?")
    for cell, text in zip(made.add_table(2, 2)._cells, ["Tea", "Price", "Green", "3"], strict=True):
        cell.text = text
    made.sections[0].header.paragraphs[0].text = "Harbour Tea"
    document.take(made)
    return document


def texts(document):
    return [each.text for each in docx.Document(document.stream).paragraphs]


def test_the_outline(letter):
    assert letter.read().splitlines()[2:] == [
        '/body/p[1] (heading 1) "Terms"',
        '/body/p[2] "Price: three euros"',
        '/body/p[3] "Signed"',
        "/body/table[1] (2 rows)",
        '/body/table[1]/row[1] "Tea | Price"',
        '/body/table[1]/row[2] "Green | 3"',
        "/header[1]",
        '/header[1]/p[1] (header) "Harbour Tea"',
    ]
    assert letter.found(where="style=Heading 1") == ["/body/p[1]"]
    assert letter.found(type="run", where="bold") == ["/body/p[2]/run[1]"]


def test_new_text_keeps_formats_comments_and_every_other_part(letter):
    before = letter.parts
    letter.edit(
        {"op": "set", "path": "/body/p[2]", "text": "Price: four\tpounds"},
        {"op": "set", "path": "/body/p[3]", "text": "Sealed"},
    )
    runs = docx.Document(letter.stream).paragraphs[1].runs
    assert [(run.text, run.bold, run.italic) for run in runs] == [
        ("Price: ", True, None),
        ("four\tpounds", None, True),
    ]
    assert [name for name in before if before[name] != letter.parts[name]] == ["word/document.xml"]
    assert b"commentReference" in letter.parts["word/document.xml"]


def test_blocks_are_added_copied_moved_and_removed(letter):
    report = letter.edit(
        {"op": "remove", "path": "/body/p[3]"},
        {"op": "add", "type": "markdown", "text": "## Scope\n\n- One", "after": "/body/p[1]"},
        {"op": "add", "type": "p", "text": "*Two*", "after": "/body/p[1]"},
        {"op": "move", "path": "/body/p[2]", "before": "/body/p[1]"},
        {"op": "add", "from": "/body/p[1]"},
    )
    assert texts(letter) == ["Price: three euros", "Terms", "Scope", "One", "*Two*", "Terms"]
    assert "a comment" in report


def test_what_has_no_order_of_its_own_is_not_moved(letter):
    assert "cannot be moved" in letter.refusal(
        {"op": "move", "path": "/body/table[1]/row[1]/cell[2]", "to": 1}
    )


def test_tables(letter):
    letter.edit(
        {"op": "add", "path": "/body/table[1]", "type": "row", "cells": ["Black", 4], "bold": True},
        {"op": "set", "path": "/body/table[1]/row[2]/cell[1]", "text": "White", "fill": "EEE"},
        {"op": "remove", "path": "/body/table[1]/row[1]"},
        {"op": "remove", "path": "/body/table[1]/row[2]/cell[2]/p[1]"},
    )
    table = docx.Document(letter.stream).tables[0]
    assert [[cell.text for cell in row.cells] for row in table.rows] == [["White", ""], ["Black", "4"]]
    assert len(table.cell(0, 1).paragraphs) == 1
    assert table.cell(1, 0).paragraphs[0].runs[0].bold


def test_only_tables_that_an_edit_brings_together_are_parted(document):
    made = docx.Document()
    for _ in range(2):
        made.add_table(1, 1)
    made.add_paragraph("Between")
    made.add_table(1, 1)
    made.add_paragraph("End")
    document.take(made)
    document.edit({"op": "remove", "path": "/body/p[1]"})
    kinds = [each.tag.rpartition("}")[2] for each in document.xml("word/document.xml")[0]]
    assert kinds == ["tbl", "tbl", "p", "tbl", "p", "sectPr"]


def test_a_new_document(document):
    report = document.edit(
        {"op": "add", "type": "p", "text": "Plan", "style": "heading1"},
        *({"op": "add", "type": "p", "text": text, "style": "List Number"} for text in "ab"),
        {"op": "add", "type": "picture", "image": "wide.png", "width": 8},
        {"op": "add", "type": "table", "rows": [["A", "B"], [1]]},
    )
    assert "/body/p[4]/picture[1]: It has no alt text" in report
    assert document.get("/body/p[4]/picture").items() >= {"width": 8, "height": 4}.items()
    assert len({each.get(each.keys()[0]) for each in document.xml("word/document.xml").iter("{*}numId")}) == 1
    assert "heading 1" in document.refusal({"op": "set", "path": "/body/p[1]", "style": "Fancy"})
    document.edit({"op": "remove", "path": "/body/p[4]/picture"})
    assert not any("media" in name for name in document.parts)


def test_both_copies_of_a_text_box_change(document):
    box = "<w:pict><w:txbxContent><w:p><w:r><w:t>Old</w:t></w:r></w:p></w:txbxContent></w:pict>"
    compatibility = 'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    both = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    made = docx.Document()
    run = made.add_paragraph().add_run()
    run._r.append(
        parse_xml(f"<mc:AlternateContent {nsdecls('w')} {compatibility}>{both}</mc:AlternateContent>")
    )
    document.take(made)
    document.set("/body/p[1]/textbox[1]/p[1]", text="New")
    assert document.parts["word/document.xml"].count(b">New<") == 2
