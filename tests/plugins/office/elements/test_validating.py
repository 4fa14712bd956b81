import openpyxl
import pytest

SLIDE = "ppt/slides/slide1.xml"
LINKS = "ppt/slides/_rels/slide1.xml.rels"


@pytest.fixture
def sound(deck):
    deck.add(
        "/", "slide", title="T", body="b", children=[{"type": "picture", "image": "wide.png", "alt": "Teal"}]
    )
    assert deck.read("validate") == "No problems."
    return deck


@pytest.mark.parametrize(
    ("part", "old", "new", "said"),
    [
        (SLIDE, "</p:sld>", "", "not well-formed"),
        (SLIDE, 'cNvPr id="3"', 'cNvPr id="2"', "2 shapes have the id 2"),
        (SLIDE, 'r:embed="', 'r:embed="lost', "uses the relationship lostrId"),
        (LINKS, "image1.png", "image9.png", "leads to ppt/media/image9.png, which is missing"),
        (LINKS, "image1.png", "image9.png", "image1.png: Nothing refers to this part"),
        ("[Content_Types].xml", 'Extension="png"', 'Extension="gif"', "image1.png: It has no content type"),
        ("[Content_Types].xml", "slides/slide1", "slides/slide7", "slide1.xml: It has no content type"),
    ],
)
def test_a_damaged_package(sound, part, old, new, said):
    sound.patch(part, old, new)
    assert said in sound.read("validate")


def test_a_part_whose_bytes_are_damaged(sound):
    sound.repack(sound.parts)
    sound.data = sound.data.replace(b"IDAT", b"JUNK")
    assert "image1.png: It is damaged" in sound.read("validate")


@pytest.mark.parametrize(
    ("path", "properties", "said"),
    [
        ("/slide[1]/shape[1]", {"text": ""}, "This title placeholder is empty"),
        ("/slide[1]/shape[1]", {"text": "Dear {{name}}"}, "{{name}} is not filled in"),
        ("/slide[1]/shape[2]", {"text": "word " * 400}, "Its text is likely to overflow"),
        ("/slide[1]/picture[1]", {"x": 30}, "It reaches 10.56 cm off the slide"),
        ("/slide[1]/picture[1]", {"alt": ""}, "It has no alt text"),
    ],
)
def test_an_edit_reports_what_validating_does(sound, path, properties, said):
    assert f"{path}: {said}" in sound.set(path, **properties)
    assert f"1 problem:\n{path}: {said}" in sound.read("validate")


def test_a_picture_over_text(sound):
    assert "covers" not in sound.set("/slide[1]/picture", x=8, y=4)
    sound.set("/slide[1]/body", text="A line that reaches the picture")
    assert "/slide[1]: picture[1] covers some of the text of shape[2]" in sound.read("validate")


def test_a_table_that_grows_off_the_slide(deck):
    assert "off the slide" in deck.add("/", "slide", children=[{"type": "table", "rows": [["x"]] * 40}])


def test_cells_with_errors_and_missing_sheets(book):
    made = openpyxl.Workbook()
    made.active.append(["#DIV/0!", "='Last year'!A1", '=Sheet!A1&"Gone!A1"', "=1/0", "{{total}}"])
    book.take(made)
    book.patch(
        "xl/worksheets/sheet1.xml", '<c r="D1"><f>1/0</f><v', '<c r="D1" t="e"><f>1/0</f><v>#NUM!</v><v'
    )
    assert book.read("validate").splitlines()[1:] == [
        "/Sheet/row[1]: A1: It holds the error #DIV/0!.",
        "/Sheet/row[1]: B1: Its formula refers to the sheet 'Last year', which is missing.",
        "/Sheet/row[1]: D1: It holds the error #NUM!.",
        "/Sheet/row[1]: {{total}} is not filled in.",
    ]
