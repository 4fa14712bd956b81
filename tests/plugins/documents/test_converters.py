import datetime
import io
import sys
import zipfile

import openpyxl
import pptx
import psutil
import pytest

from copydesk import InvalidInput
from copydesk_plugins.documents import conversion, limits, reader, register_converters
from plugins.documents.document_files import archive, pdf, pdf_line, saved, word, word_paragraph

CONVERTERS = {suffix[1:]: each for each in register_converters() for suffix in each.suffixes}
OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(100)
LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<00><00>]"
HELLO = pdf_line("Hello", 11, 700)


def text_of(suffix, data):
    return CONVERTERS[suffix].convert(data if isinstance(data, bytes) else data.encode())


@pytest.fixture
def new_process():
    reader.READER.close()
    yield
    reader.READER.close()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("suffix", "text", "wanted"),
    [
        ("txt", "Café\n\n“open”\n", "Café\n\n“open”"),
        ("md", "---\ntitle: Café\nlayout: wide\n---\n## Tea\n", "# Café\n\n## Tea"),
        ("html", '<meta charset="utf-8"><h1>Café</h1>\n<p>Open\nlate', "# Café\n\nOpen late"),
        ("csv", "Name,Price\nCafé,3 €\n", "Name: Café; Price: 3 €"),
    ],
)
def test_text_reads_the_same_however_it_was_saved(suffix, text, wanted, encoding, line_end):
    assert text_of(suffix, text.replace("\n", line_end).encode(encoding)) == wanted


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ('+++\ntitle = "Tea"\ndescription = "Hot."\nweight = 3\n+++\nBody', "# Tea\n\nHot.\n\nBody"),
        ('{\n"title": "Tea", "draft": true\n}\nBody', "# Tea\n\nBody"),
        ("---\ntitle: Tea\n---\n\n# Tea\n\nBody", "# Tea\n\nBody"),
        ("---\ntitle: [broken\n---\nBody", "Body"),
        ("---\n---\nBody", "Body"),
        ("---\nJust prose.\n---\nBody", "---\nJust prose.\n---\nBody"),
        ("---\nlayout: x\n---\n", ""),
        (
            "---\na0: &a0 [x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
            + "---\nB",
            "B",
        ),
    ],
)
def test_front_matter_is_not_noise(text, wanted):
    assert text_of("md", text) == wanted


@pytest.mark.parametrize(
    ("html", "wanted"),
    [
        ("<title>T</title><style>p{}</style><nav><nav>a</nav>b</nav><script>x()</script>Hi", "# T\n\nHi"),
        ("<title>T</title><div hidden><div>a</div>b</div>", ""),
        ("<h2>A <em>b</em></h2>c &amp; <b>d</b>e<br>f<img alt='A cat'>", "## A b\n\nc & de\nf A cat"),
        ("<h2><div>Wrapped</div></h2><p># of seats", "## Wrapped\n\n\\# of seats"),
        ("<ul><li>a<li><p>b</p></ul><p>c", "- a\n- b\n\nc"),
        ("<pre># not a heading\n  x</pre>", "```\n# not a heading\n  x\n```"),
        ("<table><tr><th>A<th>B<tr><td><p>1<p>2<td>x|y</table>", "| A | B |\n| --- | --- |\n| 1 2 | x\\|y |"),
        ("<table><tr><td><h2>News</h2><p>a<p>b</table>", "## News\n\na\n\nb"),
        ("<div>" * 5000 + "deep", "deep"),
        ("<meta charset=windows-1251><p>Да".encode("cp1251"), "Да"),
        ("<meta charset=shift_jis><p>営業時間".encode("shift_jis"), "営業時間"),
        ("<meta charset=shift_jis><p>営業時間", "営業時間"),
    ],
    ids=range(12),
)
def test_html_keeps_what_a_reader_sees(html, wanted):
    assert text_of("html", html) == wanted


@pytest.mark.parametrize(
    "table",
    [
        'Name,Price\nSaw,"3,50"\nAxe,\n',
        "Name;Price\nSaw;3,50\n;\n\nAxe;\n",
        "sep=;\nName;Price\nSaw;3,50\nAxe",
        "Name\tPrice\nSaw\t3,50\nAxe\t\n",
    ],
)
def test_each_row_names_its_columns(table):
    assert text_of("csv", table) == "Name: Saw; Price: 3,50\n\nName: Axe"


def test_titles_lone_rows_and_single_columns_are_kept():
    assert (
        text_of("csv", "Tools, 2026\n\nName;Price;Note\nSaw;3;\n")
        == "Tools, 2026\n\nNote\n\nName: Saw; Price: 3"
    )
    assert (text_of("csv", "a,b"), text_of("csv", "a\nb")) == ("a; b", "a\n\nb")


def test_a_workbook_has_a_heading_for_each_sheet():
    book = openpyxl.Workbook()
    book.active.title = "Rates"
    book.active.append(["From", "Rate", "Sum"])
    book.active.append([datetime.date(2026, 3, 1), 0.07, 0.1 + 0.2])
    book.active["B2"].number_format = "0%"
    book.create_sheet("Empty")
    book.create_sheet("Workings").append(["Secret"])
    book["Workings"].sheet_state = "hidden"
    assert text_of("xlsx", saved(book)) == "## Rates\n\nFrom: 2026-03-01; Rate: 7%; Sum: 0.3"


def test_a_presentation_has_a_heading_for_each_slide():
    deck = pptx.Presentation()
    first, _, third = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 6, 6))
    first.shapes.title.text, first.placeholders[1].text = "Leave", "Ask early\vand in writing"
    first.notes_slide.notes_text_frame.text = "Smile."
    third.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Grouped"
    third.shapes.add_table(1, 1, 0, 99, 9, 9).table.cell(0, 0).text = "Cell"
    assert text_of("pptx", saved(deck)) == (
        "## Leave\n\nAsk early\nand in writing\n\nSmile.\n\n## Slide 3\n\nGrouped\n\n| Cell |\n| --- |"
    )


def test_a_word_document_keeps_its_headings_and_opens_no_linked_picture(tmp_path):
    picture = (
        '<w:p><w:r><w:drawing><wp:inline><wp:docPr descr="A chart"/><a:graphic><a:graphicData><pic:pic>'
        '<pic:blipFill><a:blip r:link="r1"/></pic:blipFill></pic:pic></a:graphicData></a:graphic></wp:inline>'
        "</w:drawing></w:r></w:p>"
    )
    body = (
        word_paragraph("Handbook", "Titel") + word_paragraph("Leave", "berschrift2") + word_paragraph("a_b")
    )
    data = word(body + picture, image=(tmp_path / "missing.png").as_uri())
    assert text_of("docx", data) == "# Handbook\n\n## Leave\n\na_b\n\nA chart"


def test_a_pdf_has_headings_where_its_type_is_large_or_bookmarked():
    lines = [
        ("Handbook", 24, 740),
        ("Leave", 15, 700),
        ("Ask for leave in writing, and keep the docu-", 11, 680),
        ("ment that you get.", 11, 667),
        ("The café is shut.", 11, 640),
        ("Travel", 11, 610),
        ("Go by train.", 11, 597),
    ]
    assert text_of("pdf", pdf("".join(pdf_line(*line) for line in lines), bookmark="Travel")).split(
        "\n\n"
    ) == [
        "# Handbook",
        "## Leave",
        "Ask for leave in writing, and keep the document that you get.",
        "The café is shut.",
        "# Travel",
        "Go by train.",
    ]


def test_a_scan_and_an_empty_file_have_no_text():
    assert text_of("pdf", pdf("q 99 0 0 99 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q")) == ""
    assert {text_of(suffix, b"") for suffix in CONVERTERS} == {""}


@pytest.mark.parametrize(
    ("suffix", "data", "reason"),
    [
        ("pdf", pdf(HELLO)[:60], "damaged"),
        ("docx", word("")[:200], "damaged"),
        ("docx", archive({"word/document.xml": "<w:doc"}), "damaged"),
        ("xlsx", archive({"xl/workbook.xml": ""}), "damaged"),
        ("pdf", pdf(HELLO, trailer=LOCK), "password"),
        ("xlsx", OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("docx", OLD_OFFICE, "Office 2003"),
        ("docx", pdf(HELLO), "Rename it to end in .pdf"),
        ("txt", pdf(HELLO), "Rename it to end in .pdf"),
        ("xlsx", word(""), "Rename it to end in .docx"),
        ("pdf", b"<html>Sign in</html>", "not a PDF"),
        ("pptx", archive({"a.txt": ""}), "not a PowerPoint"),
        ("txt", b"\x89PNG\r\n\x1a\n\0\0", "binary data"),
        ("docx", word("&a;", prolog='<!DOCTYPE d [<!ENTITY a "aaaa">]>'), "XML entities"),
    ],
    ids=range(14),
)
def test_a_file_that_cannot_be_read_says_why(suffix, data, reason):
    with pytest.raises(InvalidInput, match=reason):
        text_of(suffix, data)


def test_an_entity_that_is_declared_late_reads_no_file_and_does_not_multiply(tmp_path):
    (tmp_path / "secret").write_text("hunter2")
    outside = f'<!ENTITY a9 SYSTEM "{(tmp_path / "secret").as_uri()}">'
    laughs = '<!ENTITY a0 "laughlaugh">' + "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(9))
    first, second = (
        word(word_paragraph("Hi&a9;"), prolog=f"{' ' * 5000}<!DOCTYPE d [{entities}]>")
        for entities in (outside, laughs)
    )
    assert text_of("docx", first) == "Hi"
    with pytest.raises(InvalidInput, match="damaged"):
        text_of("docx", second)


def test_too_much_is_refused():
    with pytest.raises(InvalidInput, match="unpacks to more than 200 MB"):
        text_of("docx", archive({"word/document.xml": bytes(limits.MAX_UNPACKED_BYTES + 1)}))
    with pytest.raises(InvalidInput, match="larger than 100 MB"):
        text_of("pdf", bytes(limits.MAX_FILE_BYTES + 1))
    with pytest.raises(InvalidInput, match="4,900,000 characters"):
        text_of("txt", "a" * 5_000_000)


@pytest.mark.parametrize(
    ("limit", "value", "reason"),
    [
        ("MAX_CPU_SECONDS", 0.3, "more than 0.3 seconds"),
        pytest.param(
            "MAX_MEMORY_BYTES",
            400_000_000,
            "too much memory",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits a process's memory."),
        ),
    ],
)
def test_an_endless_pdf_is_stopped_and_the_next_is_read(new_process, monkeypatch, limit, value, reason):
    with monkeypatch.context() as patch:
        patch.setattr(limits, limit, value)
        with pytest.raises(InvalidInput, match=reason):
            text_of("pdf", pdf(HELLO, forms=12))
    assert text_of("pdf", pdf(HELLO)) == "Hello"


def test_one_process_serves_many_documents_and_ends_when_idle(new_process, monkeypatch):
    others = set(psutil.Process().children())
    text_of("txt", "One")
    (child,) = set(psutil.Process().children()) - others
    text_of("txt", "Two")
    assert set(psutil.Process().children()) - others == {child}
    assert "COPYDESK_EMBEDDINGS" not in child.environ()
    monkeypatch.setattr(reader, "IDLE_SECONDS", 0)
    text_of("txt", "Three")
    child.wait(60)


def test_without_the_extra_the_reason_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    assert "pip install 'copydesk[office]'" in conversion.answer("pdf", pdf(HELLO))["fault"]


def test_a_links_parameter_is_not_taken_for_an_entity(site):
    html = b'<p><a href="https://shop.example/?a=1&region=eu&copy=2&amp;b=3">Shop</a> &copy; us</p>'
    text = site.core.workbench(site.admin).markdown_of("a.html", html)
    assert text == "[Shop](https://shop.example/?a=1&region=eu&copy=2&b=3) © us"


@pytest.mark.parametrize(
    "namespace",
    [
        "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
        "http://purl.oclc.org/ooxml/wordprocessingml/main",
    ],
    ids=["transitional", "strict"],
)
def test_a_heading_is_known_by_its_styles_name(namespace):
    style = '<w:style w:type="paragraph" w:styleId="Kop1"><w:name w:val="heading 1"/><w:rPr/></w:style>'
    body = '<w:body><w:p><w:pPr><w:pStyle w:val="Kop1"/></w:pPr><w:r><w:t>Hours</w:t></w:r></w:p></w:body>'
    with zipfile.ZipFile(data := io.BytesIO(), "w") as file:
        for name, inside in (("styles", style), ("document", body)):
            file.writestr(f"word/{name}.xml", f'<w:{name} xmlns:w="{namespace}">{inside}</w:{name}>')
    assert text_of("docx", data.getvalue()) == "# Hours"
