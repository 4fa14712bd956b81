"""The tools as an agent calls them, and their files as LibreOffice shows them."""

import io
import json
import zipfile

import pytest

from copydesk import estimate_tokens
from copydesk_plugins.office.elements.tools import TOOLS
from support.libreoffice import convert, convert_all, pages_of
from support.office import use, workspace_of

SLIDES = [
    {"title": "The year in review", "subtitle": "For {{client}}", "notes": "Welcome."},
    {"title": "Wins", "body": ["Online sales", "  Subscriptions"]},
    {
        "title": "Figures",
        "children": [{"type": "shape", "text": [{"text": "42%", "size": 40}, "growth"]}] * 3,
    },
    {"title": "Sales", "children": [{"type": "chart", "categories": ["Spring"], "series": {"EU": [3]}}]},
    {"title": "Products", "subtitle": "What sold"},
    {"title": "Best sellers", "children": [{"type": "table", "rows": [["Tea", "Units"], ["Assam", 48]]}]},
    {
        "title": "Shop",
        "body": "Opens in May",
        "children": [{"type": "picture", "image": "a.png", "alt": "It"}],
    },
    {"title": "Choices", "body": "Stay", "body2": "Move"},
    {"title": "Steps", "children": [{"type": "group", "children": [{"type": "shape", "text": "Pilot"}] * 4}]},
    {"title": "Thank you", "layout": "Title Slide", "subtitle": "Questions"},
]
SHOWN = [
    "For Harbour",
    "Subscriptions",
    "42%",
    "Spring",
    "What sold",
    "Assam",
    "May",
    "Move",
    "Pilot",
    "Questions",
]


@pytest.fixture
def workspace(site):
    site.set_policy(tools={"office": True})
    return workspace_of(site)


def test_the_tools_are_off_by_default_and_within_their_budget():
    assert {(each.scope, each.scope_aliases, each.availability) for each in TOOLS} == {
        ("office", ("OfficeTool",), "off")
    }
    assert estimate_tokens(json.dumps([vars(each.spec) for each in TOOLS])) <= 900


def test_one_call_makes_ten_slides_and_libreoffice_shows_all_three_formats(
    site, workspace, images, document, book
):
    workspace.write("a.png", images["wide.png"])
    operations = [{"op": "add", "type": "slide", **slide} for slide in SLIDES]
    made = use(site, "office_edit", file="a.pptx", create=True, operations=operations)
    assert made.startswith("Created a.pptx.")
    assert "{{client}} is not filled in" in made
    merged = use(site, "office_merge", template="a.pptx", values={"client": "Harbour"}, save_as="b.pptx")
    assert merged == "Created b.pptx.\nEvery field is filled."
    assert use(site, "office_read", file="b.pptx", action="validate") == "No problems."
    document.add("/body", "table", rows=[["Tea"], ["Assam"]])
    book.set("/Sheet1", values=[20, 22, {"formula": "=A1+B1"}, "=A1"])
    pdfs = convert_all({"b.pptx": workspace.read("b.pptx"), "a.docx": document.data, "a.xlsx": book.data})
    for page, text in zip(pages_of(pdfs["b.pptx"]), SHOWN, strict=True):
        assert text in page
    assert "Assam" in pages_of(pdfs["a.docx"])[0]
    assert "42 =A1" in pages_of(pdfs["a.xlsx"])[0]


def test_a_deck_that_libreoffice_has_saved(deck):
    deck.edit(*({"op": "add", "type": "slide", **slide} for slide in SLIDES[:4]))
    deck.data = convert("a.pptx", deck.data, "pptx")
    report = deck.add("/", "slide", title="New", body="Point", children=SLIDES[3]["children"])
    assert "To check" not in report
    assert deck.get("/slide[5]/title")["y"] == deck.get("/slide[2]/title")["y"]
    assert deck.get("/slide[5]/chart")["height"] > 8


def test_nothing_is_lost_to_a_mistake(site, workspace, four_slides):
    workspace.write("a.pptx", four_slides.data)
    remove = {"op": "remove", "path": "/slide[1]"}
    picture = {"op": "add", "path": "/slide[2]", "type": "picture", "image": "../a.png"}
    assert "Operation 2" in use(site, "office_edit", file="a.pptx", operations=[remove, remove])
    assert "cannot leave" in use(site, "office_edit", file="a.pptx", operations=[remove, picture])
    assert "set create" in use(site, "office_edit", file="b.pptx", operations=[remove])
    assert "must end in .pptx" in use(
        site, "office_edit", file="a.pptx", operations=[remove], save_as="a.pdf"
    )
    assert "overwrite" in use(site, "office_merge", template="a.pptx", values={}, save_as="./a.pptx")
    assert [each.path for each in workspace.files()] == ["a.pptx"]
    assert workspace.read("a.pptx") == four_slides.data


def test_a_template_is_saved_as_a_presentation(site, workspace, four_slides):
    four_slides.patch("[Content_Types].xml", "presentation.main", "template.main")
    workspace.write("brand.potx", four_slides.data)
    use(
        site,
        "office_edit",
        file="brand.potx",
        save_as="a.pptx",
        operations=[{"op": "remove", "path": "/slide[1]"}],
    )
    assert b"presentation.main" in zipfile.ZipFile(io.BytesIO(workspace.read("a.pptx"))).read(
        "[Content_Types].xml"
    )
    assert workspace.read("brand.potx") == four_slides.data


def test_bad_files_get_a_plain_error(site, workspace, four_slides):
    good = four_slides.data
    with zipfile.ZipFile(bomb := io.BytesIO(good), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ppt/media/zeros.bin", bytes(30_000_000))
    with zipfile.ZipFile(crowded := io.BytesIO(good), "a") as archive:
        for number in range(10_001):
            archive.writestr(f"ppt/{number}", b"")
    four_slides.patch("ppt/slides/slide2.xml", "</p:sld>", "")
    for name, data, said in [
        ("cut.pptx", good[: len(good) // 2], "is damaged"),
        ("broken.pptx", four_slides.data, "may be damaged"),
        ("locked.xlsx", b"\xd0\xcf\x11\xe0" + bytes(600), "has a password"),
        ("bomb.pptx", bomb.getvalue(), "unpacks to far too much"),
        ("huge.pptx", crowded.getvalue(), "unpacks to far too much"),
        ("lying.docx", good, "is really a presentation. Rename it to end in .pptx"),
        ("text.xlsx", b"a,b\n1,2\n", "no Office file"),
        ("old.ppt", good, "must end in .pptx"),
    ]:
        workspace.write(name, data)
        assert said in use(site, "office_read", file=name), name
