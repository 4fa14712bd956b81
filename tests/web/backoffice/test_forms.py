from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, ClassVar, Literal

import pytest
from flask import render_template, render_template_string
from marshmallow.validate import Range
from playwright.sync_api import expect

from copydesk import schemas
from copydesk.definitions.kinds import KINDS
from copydesk_web.backoffice.forms import Form, Hint
from support.browser import button, form_data, serious_faults

PAGE = """{% extends "base.html" %}{% from "forms.html" import whole_form %}
{% block title %}Order{% endblock %}{% block main %}{{ whole_form(form) }}{% endblock %}"""


@dataclass(frozen=True, kw_only=True)
class Post:
    TYPE: ClassVar = "post"
    street: str = ""


@dataclass(frozen=True, kw_only=True)
class Mail:
    TYPE: ClassVar = "mail"
    address: str
    is_signed: bool = True


@dataclass(frozen=True, kw_only=True)
class Line:
    item: str
    amount: Annotated[int, Range(1, 9)] = 1
    code: str = ""


@dataclass(frozen=True, kw_only=True)
class Order:
    name: str
    note: str | None = None
    price: float = 0
    due: datetime | None = None
    is_gift: bool = False
    wraps: list[Literal["box", "bow"]] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    headers: dict[str, str] = field(default_factory=dict)
    extra: Any = None
    spare: Line | None = None
    way: Post | Mail = field(default_factory=Post)


ORDER = {
    "name": " <b>Ann</b> ",
    "note": "\nTwo\r\nlines </textarea>",
    "price": 0.1,
    "due": "2030-01-31T09:00:07+00:00",
    "isGift": True,
    "wraps": ["bow", "box"],
    "tags": [" a", "b\nc"],
    "lines": [{"item": "saw", "amount": 2, "code": "S"}, {"item": "axe", "amount": 3, "code": "A"}],
    "headers": {"x.y": "1"},
    "extra": {"a": [1, None]},
    "spare": None,
    "way": {"$type": "mail", "address": "a@example.org", "isSigned": False},
}


@pytest.fixture
def saved(app):
    orders = []

    @app.route("/order", methods=["GET", "POST"])
    def order():
        form = Form(Order, ORDER, {"lines.*.code": Hint(widget="omitted")})
        if form.is_sent:
            with form.checking():
                orders.append(schemas.dump(form.load()))
                return render_template("base.html", refusal="Saved")
        return render_template_string(PAGE, form=form), form.status

    return orders


@pytest.fixture
def send(saved, client_for):
    client = client_for("admin")

    def post(changes, page=None):
        return client.post("/order", data=form_data((page or client.get("/order")).text) | changes)

    return post


def test_a_form_that_is_not_touched_changes_nothing(send, saved):
    send({})
    assert saved == [ORDER]


def test_each_control_gives_a_value_of_its_type(send, saved):
    typed = {"name": " Bo ", "note": "", "price": "2.5", "due": "2030-07-01T12:00", "_zone": "Europe/Paris"}
    send(
        typed | {"isGift": [], "wraps": ["box"], "tags": "x\r\n\r\ny", "extra": "[1]", "headers.0.value": "2"}
    )
    assert saved == [
        ORDER
        | {"name": "Bo", "note": None, "price": 2.5, "due": "2030-07-01T10:00:00+00:00", "isGift": False}
        | {"wraps": ["box"], "tags": ["x", "y"], "extra": [1], "headers": {"x.y": "2"}}
    ]


def test_rows_keep_what_the_form_does_not_show_when_they_move(send, saved):
    moved = send({"_reshape": "up:lines.1"})
    added = send({"_reshape": "add:lines"}, moved)
    send({}, send({"_reshape": "remove:lines.1", "lines.2.item": "awl"}, added))
    assert [order["lines"] for order in saved] == [
        [ORDER["lines"][1], {"item": "awl", "amount": 1, "code": ""}]
    ]


@pytest.mark.parametrize(
    ("name", "typed", "fault"),
    [
        ("name", " ", "Fill this in."),
        ("price", "1,5", "Give a number"),
        ("price", "nan", "Give a number"),
        ("lines.1.amount", "10", "Give a number from 1 to 9."),
        ("due", "soon", "Give a date"),
        ("extra", "{a", "This is not JSON"),
        ("headers.0.key", "", "Fill this in"),
    ],
)
def test_a_fault_stands_beside_its_field_and_nothing_typed_is_lost(send, saved, name, typed, fault):
    answer = send({name: typed, "note": "Keep me"})
    about = answer.text.partition(f'<div id="field-{name.replace(".", "-")}-about"')[2].partition("</div>")[0]
    kept = form_data(answer.text)
    assert (answer.status_code, saved, kept[name], kept["note"]) == (400, [], [typed], ["Keep me"])
    assert fault in about


@dataclass(frozen=True, kw_only=True)
class Parcel:
    way: str = "post"
    details: Any = None
    stamps: int = 1


@pytest.mark.parametrize(
    ("initial", "typed", "expected"),
    [
        ({"details": {"x": 1}}, {}, {"way": "post", "details": {"x": 1}, "stamps": 1}),
        ({}, {"details.amount": "1"}, {"way": "post", "details": None, "stamps": 1}),
        ({}, {"details.item": "saw"}, {"way": "post", "details": {"item": "saw"}, "stamps": 1}),
        (
            {"details": {"item": "saw"}, "stamps": 3},
            {"way": "foot"},
            {"way": "foot", "details": {}, "stamps": 1},
        ),
    ],
)
def test_fields_that_follow_another_hold_only_what_was_set_for_it(app, initial, typed, expected):
    hints = {
        "details": Hint(shape=lambda beside: Line if beside["way"] == "post" else Parcel),
        "stamps": Hint(when=lambda beside: beside["way"] == "post"),
    }
    with app.test_request_context(method="POST", data=typed):
        assert Form(Parcel, initial, hints).document() == expected


def test_a_group_that_is_switched_off_has_no_faults(send, saved):
    send({"spare.amount": "x"})
    send({"spare": "on", "spare.item": "awl"})
    assert [order["spare"] for order in saved] == [None, {"item": "awl", "amount": 1, "code": ""}]


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_every_kind_of_definition_can_be_drawn(app, client_for, kind):
    app.add_url_rule("/any", "any", lambda: render_template_string(PAGE, form=Form(kind.body)))
    assert len(form_data(client_for("admin").get("/any").text)) > 2


@pytest.mark.parametrize("scripts", [True, False])
def test_a_form_changes_its_shape_in_a_browser(saved, visit, scripts):
    page = visit("/order", java_script_enabled=scripts)
    page.get_by_label("Type").select_option("post")
    if not scripts:
        button(page, "Update the form").click()
    page.get_by_label("Street").fill("High Street")
    button(page, "Add to lines").click()
    page.locator("#field-lines-2-item").fill("awl")
    if scripts:
        assert serious_faults(page) == []
    page.locator("#field-lines-2-item").press("Enter")
    expect(page.locator("main")).to_have_text("Saved")
    lines = [*ORDER["lines"], {"item": "awl", "amount": 1, "code": ""}]
    assert saved == [ORDER | {"lines": lines, "way": {"$type": "post", "street": "High Street"}}]
