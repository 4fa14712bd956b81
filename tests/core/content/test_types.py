import json

import pytest

from copydesk import InvalidInput
from copydesk.content.languages import in_language, languages_of
from copydesk.content.typed_values import typed_value
from copydesk.content.types import TypedField
from copydesk.testing import call

PRODUCT = [
    {"name": "title", "required": True, "variesByLanguage": True, "maxLength": 20},
    {"name": "body", "type": "html", "variesByLanguage": True},
    {"name": "price", "type": "number", "minimum": 0},
    {"name": "inStock", "type": "boolean"},
    {"name": "since", "type": "date"},
    {"name": "size", "type": "choice", "choices": ["S", "M"]},
    {"name": "tags", "type": "tags"},
    {"name": "related", "type": "reference", "multiple": True, "types": ["product"]},
    {"name": "photo", "type": "media"},
]


@pytest.fixture
def shop(site):
    site.define("content-type", "product", fields=PRODUCT, languages=["de", "de-CH"])
    site.core.content.create(site.admin, "/saw", {"title": "Saw"}, type="product")
    site.core.content.create(site.admin, "/saw.png", {"alt": "A saw"}, type="media")
    site.add_page("/about")
    return site


def told(site, *calls):
    """The run, and what the model heard back from each call."""
    site.model.script(*calls, "Done.")
    run = site.run("assistant", "Go.")
    return run, [message.text for message in site.model.requests[-1].messages if message.role == "tool"]


@pytest.mark.parametrize(
    ("field", "given", "stored"),
    [
        ({"type": "text"}, 12, "12"),
        ({"type": "markdown"}, " ", " "),
        ({"type": "number"}, " 12.5", 12.5),
        ({"type": "number"}, 0, 0),
        ({"type": "number"}, "", None),
        ({"type": "number", "maximum": 10.0}, 10, 10),
        ({"type": "boolean", "required": True}, "False", False),
        ({"type": "date"}, "2026-03-01 ", "2026-03-01"),
        ({"type": "date"}, "2026-03-01T09:30:00Z", "2026-03-01T09:30:00Z"),
        ({"type": "choice", "choices": ["Red"]}, "red", "Red"),
        ({"type": "choice", "choices": ["1", "2"], "multiple": True}, [2, "2"], ["2"]),
        ({"type": "tags"}, '["a ", "b", "a"]', ["a", "b"]),
        ({"type": "tags"}, None, []),
        ({"type": "reference"}, "/a/b/", "/a/b"),
    ],
)
def test_a_value_is_given_its_fields_type(field, given, stored):
    assert repr(typed_value(TypedField(name="x", **field), "x", given)) == repr(stored)


@pytest.mark.parametrize(
    ("field", "value", "why"),
    [
        ("inStock", "maybe", "takes true or false"),
        ("inStock", 1, "takes true or false"),
        ("price", "12,50", "takes a number"),
        ("price", "NaN", "takes a number"),
        ("price", True, "takes a number"),
        ("price", -1, "at least 0"),
        ("since", "2026-02-30", "takes a date"),
        ("since", "20260301", "takes a date"),
        ("size", "XL", "only 'M', 'S'"),
        ("tags", "a, b", "takes a list"),
        ("tags", [["a"]], "takes text"),
        ("title", "", "is required"),
        ("title", "x" * 21, "at most 20 characters, not 21"),
        ("related", ["/nowhere"], "nothing is there"),
        ("related", ["/about"], "/about is a page"),
        ("related", ["https://example.com/saw"], "takes a page's path"),
        ("photo", "/saw", "of the type media"),
        ("prize", 1, "Did you mean 'price'"),
        ("price@de", 1, "the same in every language"),
        ("title@fr", "Scie", "no variant 'fr'"),
        ("title@DE_ch", "Säge", "as 'title@de-CH'"),
    ],
)
def test_a_wrong_value_is_a_tool_error_that_names_the_field(shop, field, value, why):
    run, (result,) = told(shop, call("set_field", path="/saw", field=field, value=value))
    assert (run["changeSetId"], why in result) == (None, True), result
    assert field.partition("@")[0] in result or "variant" in result


def test_an_agent_reads_the_schema_and_creates_an_item_that_another_refers_to(shop):
    fields = {"price": "9.5", "photo": "/saw.png", "title@de": "Axt"}
    run, results = told(
        shop,
        call("get_content", path="/saw"),
        call("get_content_types", type="product"),
        call("create_content", path="/axe", type="product"),
        call("create_content", path="/axe", title="Axe", type="prodcut"),
        call("create_content", path="/axe", title="Axe", type="Product", fields=fields),
        call("set_field", path="/saw", field="related", value=["/axe"]),
    )
    assert "type: product" in results[0]
    assert json.loads(results[1])[0]["fields"] == [{"type": "text"} | field for field in PRODUCT]
    assert ("'title' is required" in results[2], "Did you mean 'product'" in results[3]) == (True, True)
    shop.apply(run)
    axe = shop.page("/axe")
    assert (axe.type, axe.fields["price"], shop.page("/saw").fields["related"]) == ("product", 9.5, ["/axe"])


def test_a_later_step_holds_a_staged_item_to_its_type(shop):
    def misuse(content):
        with pytest.raises(InvalidInput, match="takes a number"):
            content.set_field("/axe", "price", "dear")

    assert shop.stage(lambda content: content.create("/axe", {"title": "Axe"}, "product"), misuse)


def test_people_are_held_to_the_type_when_they_edit_and_amend(shop):
    with pytest.raises(InvalidInput, match="true or false"):
        shop.edit("/saw", inStock="maybe")
    set_id = shop.stage(lambda content: content.set_field("/saw", "size", "S"))
    (change,) = shop.changes(set_id)
    with pytest.raises(InvalidInput, match="only 'M', 'S'"):
        shop.sets.amend(shop.admin, set_id, change.id, "XL")
    assert shop.sets.amend(shop.admin, set_id, change.id, "m").after == "M"


def test_a_reference_cannot_probe_beyond_the_writers_reach(shop):
    page = shop.core.content.create(shop.admin, "/shop/axe", {"title": "Axe"}, type="product")
    ed = shop.add_user("ed", content_roots=["/shop"])
    with pytest.raises(InvalidInput, match="nothing is there"):
        shop.core.content.edit(ed, page.id, 1, {"related": ["/saw"]})


def test_a_page_that_breaks_a_later_rule_can_be_edited_but_not_published(shop):
    page = shop.add_page("/old", title="Old", price="ask", legacy=True)
    assert [each.type for each in shop.core.content.retype(shop.admin, [page.id], "product")] == ["product"]
    assert shop.edit("/old", title="Older", price="ask", legacy=False).fields["price"] == "ask"
    with pytest.raises(InvalidInput, match=r"because of /old\. The field 'price'"):
        shop.core.publishing.publish(shop.admin, [page.id, shop.page("/saw").id])
    assert shop.page("/saw").status == "draft"


def test_markdown_pages_take_a_type_called_page(site):
    site.add_page("/a")
    site.define("content-type", "Page", fields=[{"name": "draft", "type": "boolean"}], allowsOtherFields=True)
    assert site.edit("/a", draft="true", other="kept").fields == {"body": "", "draft": True, "other": "kept"}
    assert site.add_page("/b").type == "page"


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ([{"name": "a"}, {"name": "a"}], "twice"),
        ([{"name": "a", "type": "choice"}], "needs some"),
        ([{"name": "a", "minimum": 0}], "has no minimum"),
        ([{"name": "a", "type": "number", "minimum": 2, "maximum": 1}], "above the maximum"),
        ([{"name": "body", "type": "number"}], "must be text"),
        ([{"name": "a", "requierd": True}], "Did you mean 'required'"),
        ([{"name": "title@de"}], "variesByLanguage"),
        ([{"name": "a", "type": "colour"}], "markdown"),
    ],
)
def test_a_type_that_makes_no_sense_is_refused(site, fields, why):
    with pytest.raises(InvalidInput, match=why):
        site.define("content-type", "odd", fields=fields)


def test_a_sweep_finds_what_lacks_a_variant_and_readers_fall_back(shop):
    shop.model.respond(
        lambda request: (
            "Done."
            if request.messages[-1].role == "tool"
            else call("set_field", path="/saw", field="title@de", value="Säge")
        )
    )
    selectors = ["type:product", "missing:title@de"]
    shop.apply(shop.run("assistant", "Translate {{path}}", each=selectors))
    assert shop.core.content.select(shop.admin, selectors) == []
    fields = shop.edit("/saw", **{"body@de-CH": "Grüezi", "title@de-CH": ""}).fields
    assert languages_of(fields) == ["de", "de-CH"]
    assert in_language(fields, "de_ch") == {"title": "Säge", "body": "Grüezi"}
    assert in_language(fields, "fr") == in_language(fields, None) == {"title": "Saw", "body": ""}
