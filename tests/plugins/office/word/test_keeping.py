"""A user's file keeps what was not touched, and new content looks like the rest."""

import pytest

from copydesk import InvalidInput
from copydesk_plugins.office.word import jobs
from support.libreoffice import convert, shown
from support.word_files import NAMESPACES, found, p, parts_of, r, table, texts, word_file, zipped


def field(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def style(key, name, more="", default=0):
    content = f'<w:name w:val="{name}"/>{more}'
    return f'<w:style w:type="paragraph" w:default="{default}" w:styleId="{key}">{content}</w:style>'


REVIEWED = word_file(
    p('<w:bookmarkStart w:id="1" w:name="Intro"/><w:commentRangeStart w:id="0"/>', "First"),
    p(
        "Second",
        '<w:bookmarkEnd w:id="1"/><w:commentRangeEnd w:id="0"/>',
        '<w:r><w:commentReference w:id="0"/></w:r><w:r><w:footnoteReference w:id="2"/></w:r>',
    ),
    p(
        '<w:del w:id="5" w:author="A"><w:r><w:delText>old</w:delText></w:r></w:del>',
        f'<w:ins w:id="6" w:author="A">{r("new")}</w:ins>',
    ),
    p(field("begin"), "<w:r><w:instrText>TOC</w:instrText></w:r>", field("separate"), "Entry"),
    p(field("end")),
    f"<w:sdt><w:sdtPr><w:dataBinding/></w:sdtPr><w:sdtContent>{p('Bound')}</w:sdtContent></w:sdt>",
    p("Last of its section", more="<w:sectPr/>"),
    p("Plain"),
    main_type="application/vnd.ms-word.document.macroEnabled.main+xml",
    styles=style("Normal", "Normal", default=1),
    comments=f'<w:comment w:id="0" w:author="Ann">{p("Why?")}</w:comment>',
    footnotes=f'<w:footnote w:id="2">{p("A note")}</w:footnote>',
    header=p("Head"),
)


def edit(data, *operations):
    data, _, warnings = jobs.edit("a.docm", data, list(operations), {})
    return data, " ".join(warnings)


def read(data, outline=False):
    return jobs.read("a.docx", data, 1, outline, 1)


def test_only_the_edited_part_changes_and_in_it_only_the_edited_text():
    before = parts_of(REVIEWED) | {"word/vbaProject.bin": b"macros"}
    data, warnings = edit(zipped(before), {"op": "replace", "find": "Plain", "with": "Simple"})
    after = parts_of(data)
    assert after.keys() == before.keys()
    assert [name for name in before if before[name] != after[name]] == ["word/document.xml"]

    def body(parts):
        return parts["word/document.xml"].partition(b"<w:body>")[2].partition(b"</w:body>")[0]

    empty = (b"<w:rPr></w:rPr>", b"<w:rPr/>"), (b"<w:pPr></w:pPr>", b"<w:pPr/>")
    assert body(after) == body(before).replace(b"Plain", b"Simple").replace(*empty[0]).replace(*empty[1])
    assert not warnings


def test_reading_shows_what_is_around_the_text():
    text = read(REVIEWED)
    for line in ("Header: Head", "[2] Second[comment 0][footnote 2]", "[3] new", "[6] Bound"):
        assert line in text.splitlines()
    assert text.endswith("[footnote 2]: A note\n[comment 0 by Ann]: Why?")
    assert "tracked changes" in text


def test_rewriting_keeps_bookmarks_and_comments_and_names_what_it_cannot():
    data, warnings = edit(REVIEWED, {"op": "rewrite", "block": 1, "through": 3, "markdown": "One"})
    marks = [each.tag.partition("}")[2] for each in found(data, "//w:body/w:p[1]//*[@w:id]")]
    assert marks == [
        "bookmarkStart",
        "commentRangeStart",
        "bookmarkEnd",
        "commentRangeEnd",
        "commentReference",
    ]
    assert warnings == "Removed with the old text: a footnote, tracked changes."
    assert not found(data, "//w:footnote", "footnotes")


def test_deleting_leaves_no_half_of_anything():
    data, warnings = edit(REVIEWED, {"op": "delete", "block": 2}, {"op": "delete", "block": 7})
    assert len(found(data, "//w:bookmarkStart | //w:bookmarkEnd")) == len(found(data, "//w:sectPr")) == 2
    assert not found(data, "//w:commentRangeStart | //w:commentRangeEnd")
    assert "a comment" in warnings
    assert "section break was kept" in warnings


@pytest.mark.parametrize("operation", [{"op": "delete", "block": 4}, {"op": "move", "block": 5, "after": 0}])
def test_a_field_is_not_cut_through(operation):
    with pytest.raises(InvalidInput, match="cut through a field"):
        edit(REVIEWED, operation)


def test_word_will_not_undo_an_edit_in_a_bound_control():
    data, warnings = edit(REVIEWED, {"op": "replace", "find": "Bound", "with": "Free"})
    assert (found(data, "//w:sdt//w:t/text()"), found(data, "//w:dataBinding")) == (["Free"], [])
    assert "no longer tied" in warnings


def test_a_control_moves_whole_and_takes_in_nothing_new():
    data, _ = edit(
        REVIEWED, {"op": "add", "markdown": "x", "after": 6}, {"op": "move", "block": 6, "after": 0}
    )
    assert found(data, "//w:body/*[1][self::w:sdt]//w:t/text()") == ["Bound"]


def test_what_word_must_still_do_is_said():
    assert "table of contents" in edit(REVIEWED, {"op": "add", "markdown": "# New"})[1]
    tracked = word_file(p("a"), settings="<w:trackRevisions/>")
    assert "not tracked" in edit(tracked, {"op": "add", "markdown": "b"})[1]


def test_new_content_takes_localised_styles():
    styles = (
        style("Standard", "Normal", default=1)
        + style("berschrift1", "heading 1")
        + style("Zwei", "Überschrift 2", '<w:pPr><w:outlineLvl w:val="1"/></w:pPr>')
        + style("Text", "Fließtext")
        + style("Punkt", "List Bullet")
    )
    before = word_file(p(r("Ein langer Satz.", '<w:sz w:val="26"/>'), style="Text"), p("x"), styles=styles)
    data, _ = edit(before, {"op": "add", "markdown": "# a\n\n## b\n\n### c\n\nd\n\n- e"})
    assert found(data, "//w:pStyle/@w:val")[1:] == ["berschrift1", "Zwei", "Heading3", "Text", "Punkt"]
    assert found(data, "//w:r[w:rPr/w:sz/@w:val = 26]/w:t/text()")[1:] == ["d", "e"]
    assert found(data, "//w:style[@w:styleId = 'Heading3']/w:basedOn/@w:val", "styles") == ["Standard"]
    assert read(data, outline=True).endswith("\n\n[3] # a\n[4] ## b\n[5] ### c")


def test_clauses_are_read_with_their_numbers():
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for level, (kind, text) in enumerate(
            [("upperRoman", "%1"), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")]
        )
    )
    plan = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
    numbering = plan + '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    item = '<w:numPr><w:ilvl w:val="{}"/><w:numId w:val="1"/></w:numPr>'
    data = word_file(*(p("x", more=item.format(level)) for level in (0, 1, 2, 2, 0, 1)), numbering=numbering)
    labels = [line.split()[1] for line in read(data).splitlines()[2:]]
    assert labels == ["I", "I.1", "(a)", "(b)", "II", "II.1"]


def test_a_strict_file_is_converted_with_a_warning():
    strict = parts_of(word_file(p("a")))
    for kind, namespace in (("wordprocessingml/main", "w"), ("officeDocument/relationships", "r")):
        old, new = NAMESPACES[namespace].encode(), f"http://purl.oclc.org/ooxml/{kind}".encode()
        strict = {name: content.replace(old, new) for name, content in strict.items()}
    data, warnings = edit(zipped(strict), {"op": "add", "markdown": "b"})
    assert texts(data) == ["a", "b"]
    assert "Strict" in warnings


def test_a_relationship_to_nothing_is_overlooked():
    parts = parts_of(word_file(table(["a"]), p(), comments=""))
    del parts["word/comments.xml"]
    assert "| b |" in read(edit(zipped(parts), {"op": "replace", "find": "a", "with": "b"})[0])


def test_a_file_of_libreoffice_is_edited_in_its_own_styles():
    page = b"<html><body><h1>Old</h1><p>Some running text.</p><ol><li>one</li></ol></body></html>"
    before = convert("a.html", page, "docx:MS Word 2007 XML")
    data, _ = edit(before, {"op": "add", "markdown": "1. two\n\n# New\n\nMore text."})
    styles = found(data, "//w:pStyle/@w:val")
    assert styles[-2:] == styles[:2]
    assert parts_of(data)["word/styles.xml"] == parts_of(before)["word/styles.xml"]
    assert "1. one\n2. two\nNew" in shown("a.docx", data)[0]
