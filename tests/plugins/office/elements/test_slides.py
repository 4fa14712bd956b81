"""Slides as wholes: making, copying and removing them, and what an edit leaves alone."""

import pptx
import pytest

CHART = {"type": "chart", "categories": ["Q1", "Q2"], "series": [{"name": "EU", "values": [3, 4]}]}
PICTURE = {"type": "picture", "image": "wide.png", "alt": "Teal"}
CARD = {"type": "shape", "text": "Card"}
P14 = "http://schemas.microsoft.com/office/powerpoint/2010/main"
OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def effect(shape, paragraph=None):
    part = "" if paragraph is None else f'<p:txEl><p:pRg st="{paragraph}" end="{paragraph}"/></p:txEl>'
    return (
        f'<p:par><p:cTn><p:childTnLst><p:set><p:cBhvr><p:cTn/><p:tgtEl><p:spTgt spid="{shape}">{part}'
        "</p:spTgt></p:tgtEl></p:cBhvr></p:set></p:childTnLst></p:cTn></p:par>"
    )


def animate(deck, *effects):
    timing = (
        "<p:transition><p:fade/></p:transition><p:timing><p:tnLst><p:par><p:cTn><p:childTnLst><p:seq><p:cTn>"
        f"<p:childTnLst>{''.join(effects)}</p:childTnLst></p:cTn></p:seq></p:childTnLst></p:cTn></p:par>"
        '</p:tnLst><p:bldLst><p:bldP spid="3" grpId="0"/></p:bldLst></p:timing>'
    )
    deck.patch("ppt/slides/slide1.xml", "</p:sld>", f"{timing}</p:sld>")


def attach(deck, owner, kind, name, content):
    folder, _, file = owner.rpartition("/")
    relationship = f'<Relationship Id="rId99" Type="{kind}" Target="/{name}"/>'
    deck.patch(f"{folder}/_rels/{file}.rels", "</Relationships>", f"{relationship}</Relationships>")
    deck.patch("[Content_Types].xml", "</Types>", f'<Override PartName="/{name}" ContentType="a/b"/></Types>')
    deck.repack(deck.parts | {name: content})


def test_a_new_deck_is_16_to_9_and_its_layouts_fill_it(deck):
    deck.edit()
    made = pptx.Presentation(deck.stream)
    assert made.slide_width * 9 == made.slide_height * 16
    for layout in made.slide_layouts:
        right = max(each.left + each.width for each in layout.placeholders)
        assert 0.9 * made.slide_width < right < made.slide_width
    assert b"Canny" not in b"".join(deck.parts.values())


@pytest.mark.parametrize(
    ("given", "layout"),
    [
        ({"subtitle": "s"}, "Section Header"),
        ({"subtitle": "s", "layout": "title"}, "Title Slide"),
        ({"subtitle": None, "body": []}, "Title Only"),
        ({"body": "b", "body2": "c"}, "Two Content"),
        ({"body": "b", "children": [PICTURE]}, "Two Content"),
        ({"body": "b", "children": [CARD] * 2}, "Two Content"),
        ({"children": [CHART]}, "Title and Content"),
        ({"children": [CARD] * 7}, "Title and Content"),
        ({"children": [CARD | {"x": 2, "y": 5}]}, "Title Only"),
    ],
)
def test_the_layout_and_the_places_suit_the_content(four_slides, given, layout):
    four_slides.add("/", "slide", title="T", **given)
    assert four_slides.get("/slide[5]")["layout"] == layout
    assert four_slides.read("validate") == "No problems."
    boxes = [
        (s.left, s.top, s.left + s.width, s.top + s.height)
        for s in pptx.Presentation(four_slides.stream).slides[4].shapes
    ]
    for number, a in enumerate(boxes):
        assert not any(a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3] for b in boxes[:number])


def test_text_makes_room_for_a_later_chart(four_slides):
    assert "made narrower" in four_slides.edit({"op": "add", "path": "/slide[1]", **CHART})
    text, chart = four_slides.get("/slide[1]/body"), four_slides.get("/slide[1]/chart[1]")
    assert text["x"] + text["width"] < chart["x"]
    assert "no free room" in four_slides.refusal({"op": "add", "path": "/slide[1]", **CHART})


def test_a_slide_for_someone_elses_deck_uses_its_layouts(deck):
    deck.take(pptx.Presentation())
    deck.add("/", "slide", title="T", body="b", children=[PICTURE])
    deck.add("/", "slide", layout="picture with caption", title="T", body="b", children=[PICTURE])
    assert deck.get("/slide[1]")["layout"] == "Two Content"
    picture = next(s for s in pptx.Presentation(deck.stream).slides[1].shapes if hasattr(s, "crop_left"))
    assert (1 - 2 * picture.crop_left) * 2 == pytest.approx(picture.width / picture.height, abs=0.01)
    assert deck.read("validate") == "No problems."


def test_a_copy_has_its_own_chart_and_notes_and_shares_pictures(deck):
    deck.add("/", "slide", title="T", notes="Old", children=[CHART, PICTURE])
    deck.edit(
        {"op": "add", "from": "/slide[1]", "notes": "New"},
        {"op": "set", "path": "/slide[2]/chart[1]", "series": {"EU": [8, 9]}},
    )
    slides = pptx.Presentation(deck.stream).slides
    assert [each.notes_slide.notes_text_frame.text for each in slides] == ["Old", "New"]
    assert [deck.get(f"/slide[{n}]/chart")["series"][0]["values"] for n in (1, 2)] == [[3, 4], [8, 9]]
    assert [sum(folder in name for name in deck.parts) for folder in ("media/", "embeddings/")] == [1, 2]
    assert deck.xml("ppt/presentation.xml")[1].tag.endswith("notesMasterIdLst")


def test_a_removed_slide_leaves_nothing_behind(four_slides):
    deck = four_slides
    deck.add("/", "slide", title="Secret", notes="Secret", children=[CHART, PICTURE])
    made = pptx.Presentation(deck.stream)
    made.slides[0].shapes.title.click_action.target_slide = made.slides[4]
    deck.take(made)
    report = deck.edit(
        {"op": "remove", "path": "/slide[5]"},
        {"op": "remove", "path": "/slide[2]"},
        {"op": "add", "type": "slide", "title": "E"},
    )
    assert "had links to /slide[5]" in report
    assert not [
        name for name, xml in deck.parts.items() if b"Secret" in xml or "chart" in name or "media" in name
    ]
    assert [deck.text(f"/slide[{n}]/title") for n in (1, 2, 3, 4)] == list("ACDE")


def test_sections_follow_their_slides(four_slides):
    deck = four_slides
    sections = "".join(
        f'<s:section name="{name}"><s:sldIdLst><s:sldId id="{n}"/><s:sldId id="{n + 1}"/>'
        "</s:sldIdLst></s:section>"
        for name, n in (("One", 256), ("Two", 258))
    )
    listed = (
        f'<p:extLst><p:ext uri="x"><s:sectionLst xmlns:s="{P14}">{sections}</s:sectionLst></p:ext></p:extLst>'
    )
    deck.patch("ppt/presentation.xml", "</p:presentation>", f"{listed}</p:presentation>")
    deck.edit(
        {"op": "remove", "path": "/slide[2]"},
        {"op": "move", "path": "/slide[4]", "before": "/slide[1]"},
        {"op": "add", "from": "/slide[1]"},
    )
    ids = [each.get("id") for each in deck.xml("ppt/presentation.xml").iter("{*}sldId")]
    assert ids[:4] == ids[4:]
    assert [deck.get(f"/slide[{n}]")["section"] for n in (1, 2, 3, 4)] == ["One", "One", "Two", "Two"]


def test_an_edit_keeps_animations_comments_macros_and_all_other_parts(four_slides):
    deck = four_slides
    animate(deck, effect(2))
    attach(deck, "ppt/slides/slide1.xml", f"{OFFICE}/comments", "ppt/comments/comment1.xml", b"<said/>")
    attach(deck, "ppt/presentation.xml", f"{OFFICE}/vbaProject", "ppt/vbaProject.bin", b"macro")
    deck.edit({"op": "set", "path": "/slide[1]", "title": "A"})
    before = deck.parts
    assert (before["ppt/vbaProject.bin"], before["ppt/comments/comment1.xml"]) == (b"macro", b"<said/>")
    deck.set("/slide[1]", title="Z")
    slide = "ppt/slides/slide1.xml"
    assert deck.parts == before | {slide: before[slide].replace(b">A<", b">Z<")}
    assert b"<p:fade/>" in before[slide]
    assert b'spid="2"' in before[slide]
    assert "not on its copy" in deck.edit({"op": "add", "from": "/slide[1]"})


def test_animations_go_with_what_they_move(four_slides):
    deck = four_slides
    deck.set("/slide[1]", body="a\nb")
    animate(deck, effect(2), effect(3, 0), effect(3, 1))

    def targets():
        return [each.get("spid") for each in deck.xml("ppt/slides/slide1.xml").iter("{*}spTgt", "{*}bldP")]

    assert "animations of paragraphs" in deck.set("/slide[1]", body="a")
    assert targets() == ["2", "3", "3"]
    assert "animations of /slide[1]/shape[2]" in deck.edit({"op": "remove", "path": "/slide[1]/body"})
    assert targets() == ["2"]
    deck.edit({"op": "remove", "path": "/slide[1]/title"})
    assert deck.xml("ppt/slides/slide1.xml").find("{*}timing") is None


def test_text_stays_legible_on_a_dark_background(deck):
    deck.add("/", "slide", title="T", background="#102030", children=[{"type": "textbox", "text": "x"}])
    assert deck.found(type="shape", where="color=#FFFFFF") == ["/slide[1]/shape[1]", "/slide[1]/shape[2]"]


def test_the_theme_can_be_changed(four_slides):
    four_slides.set("/", heading_font="Georgia", accents=["#AA0000"], dark="222222", title="Plan")
    now = four_slides.get("/")
    assert (now["heading_font"], now["body_font"], now["title"]) == ("Georgia", "Arial", "Plan")
    assert (now["accents"][:2], now["dark"]) == (["#AA0000", "#E58A2B"], "#222222")


def test_a_new_slide_has_the_footer_of_those_before(four_slides):
    four_slides.set("/slide[4]", footer="Harbour Tea")
    four_slides.add("/", "slide", title="E")
    assert four_slides.found(text="Harbour") == ["/slide[4]/footer[2]", "/slide[5]/footer[1]"]
