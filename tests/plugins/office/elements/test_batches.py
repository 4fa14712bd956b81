import pptx
import pytest


def titles(deck):
    return "".join(slide.shapes.title.text for slide in pptx.Presentation(deck.stream).slides)


def new(title, **keys):
    return {"op": "add", "type": "slide", "title": title, "body": "Point", **keys}


def test_paths_mean_the_file_as_it_was_before_the_batch(four_slides):
    four_slides.edit(
        {"op": "remove", "path": "/slide[1]"},
        {"op": "remove", "path": "/slide[2]"},
        new("N", before="/slide[3]"),
        {"op": "set", "path": "/slide[3]", "title": "c"},
    )
    assert titles(four_slides) == "NcD"


def test_what_is_new_is_numbered_after_the_old_and_reported_where_it_ends_up(four_slides):
    report = four_slides.edit(
        new("X", after="/slide[1]"),
        new("Y", after="/slide[1]"),
        {"op": "set", "path": "/slide[5]", "title": "x"},
        {"op": "set", "path": "/slide[last]/title", "text": "y"},
    )
    assert titles(four_slides) == "AxyBCD"
    assert "/slide[2], /slide[3]" in report


@pytest.mark.parametrize(
    ("where", "order"),
    [
        ({"before": "/slide[1]"}, "BACD"),
        ({"after": "/slide[3]"}, "ACBD"),
        ({"after": "/slide[2]"}, "ABCD"),
        ({"to": 3}, "ACBD"),
        ({"to": "4"}, "ACDB"),
        ({"to": "/"}, "ACDB"),
    ],
)
def test_moving(four_slides, where, order):
    four_slides.edit({"op": "move", "path": "/slide[2]", **where})
    assert titles(four_slides) == order


def test_properties_may_be_spelled_as_a_model_does(four_slides):
    four_slides.edit(
        {"op": "Set", "path": "slide[1]/shape[1]/", "properties": {"fontSize": "20pt", "Colour": "f00"}}
    )
    assert four_slides.get("/slide[1]/shape[1]").items() >= {"size": 20, "color": "#FF0000"}.items()


@pytest.mark.parametrize(
    ("operation", "said"),
    [
        ({"op": "remove", "path": "/slide[9]"}, "It has: slide[1] to slide[4]."),
        ({"op": "remove", "path": "/slide[0]"}, "It has: slide[1] to slide[4]."),
        (
            {"op": "remove", "path": "/slide[1]/chart[1]"},
            "shape[1] to shape[2], footer[1], title, body, notes.",
        ),
        (
            {"op": "remove", "path": "/slide[4]/shape[1]"},
            "An earlier operation has removed or moved /slide[4]",
        ),
        ({"op": "remove", "path": "/"}, "cannot be removed"),
        ({"op": "remove", "path": "/slide[1]", "force": True}, "no key 'force'"),
        ({"op": "set", "path": "/slide[1]", "heading": "x"}, "You can set: title, body, footer, notes"),
        ({"op": "set", "path": "/slide[1]/title", "color": "bluish"}, "color: A colour is like"),
        ({"op": "set", "path": "/slide[1]/title", "x": 914400}, "x: A length is up to 150 cm"),
        ({"op": "set", "path": "/slide[1]/title", "link": "file:///x"}, "A link starts with"),
        ({"op": "add", "path": "/slide[1]", "type": "video"}, "Its type can be: textbox, shape"),
        ({"op": "add", "type": "slide", "layout": "Fancy"}, "Title Slide, Title and Content"),
        ({"op": "add", "type": "slide", "children": [{"type": "table"}]}, "child 1: It needs rows."),
        ({"op": "move", "path": "/slide[1]", "before": "/slide[2]/shape[1]"}, "cannot be put in /slide[2]"),
        ({"op": "move", "path": "/slide[1]", "to": 9}, "from 1 to 3"),
        ({"op": "replace", "find": "nowhere", "with": "x"}, "'nowhere' is not in /"),
        ({"op": "paint"}, "set, add, remove, move, replace"),
    ],
)
def test_an_error_names_its_operation_and_what_is_valid(four_slides, operation, said):
    message = four_slides.refusal({"op": "remove", "path": "/slide[4]"}, operation)
    assert "Operation 2" in message
    assert said in message


def test_queries(four_slides):
    four_slides.set("/slide[3]/body", text="Green  tea", bold=True, size=30)
    assert four_slides.found(text="GREEN") == ["/slide[3]/shape[2]"]
    assert four_slides.found(type="slide", text="green") == ["/slide[3]"]
    assert four_slides.found(type="shape", where="bold=true, size>=30") == ["/slide[3]/shape[2]"]
    assert len(four_slides.found(type="shape", where="placeholder=title")) == 4
    assert four_slides.found(type="slide", where="hidden") == []
    with pytest.raises(Exception, match="There are: type, text, layout"):
        four_slides.found(type="slide", where="mood=good")


def test_an_outline_is_paged_and_loses_nothing(deck):
    deck.edit(*(new(f"Slide {number}", notes="word " * 150) for number in range(20)))
    pages = [deck.read(page=1), deck.read(page=2)]
    assert pages[0].endswith("[Page 1 of 2. Call again with page=2 for more.]")
    assert all(len(page) < 12_000 for page in pages)
    assert all(f'"Slide {number}"' in "".join(pages) for number in range(20))


def test_null_leaves_a_property_as_it_is(four_slides):
    four_slides.edit(
        {"op": "set", "path": "/slide[1]", "title": None, "notes": "Hello", "props": None},
        {"op": "set", "path": "/slide[1]/body", "props": {"text": None, "bold": True, "color": None}},
    )
    assert (four_slides.text("/slide[1]/title"), four_slides.text("/slide[1]/body")) == ("A", "Point")
    assert '"" empties it' in four_slides.refusal({"op": "set", "path": "/slide[1]/title", "text": None})


def test_keys_in_any_case_and_json_as_text(book, deck):
    book.edit({"op": "Set", "Path": "/Sheet1/A1", "props": '{"values": "[[1, 2]]", "numberFormat": "0.0"}'})
    assert (book.get("/Sheet1/B1")["value"], book.get("/Sheet1/A1")["number_format"]) == (2, "0.0")
    chart = {"type": "chart", "categories": '["May"]', "series": '{"Oak": [4]}'}
    deck.edit({"op": "Add", "Type": "slide", "children": [chart, {"type": "table", "rows": '[["Tea"]]'}]})
    assert deck.get("/slide[1]/chart[1]")["series"] == [{"name": "Oak", "values": [4]}]
    assert deck.text("/slide[1]/table[1]/row[1]") == "Tea"
