from dataclasses import dataclass

import pytest
from flask import Blueprint, render_template_string
from playwright.sync_api import expect

from copydesk import DefinitionKind, MenuEntry, Pages
from copydesk_web import kit
from copydesk_web.app import create_app
from support.browser import button, link
from support.site import Desk, offering

PAGE = """{% extends "base.html" %}{% from "forms.html" import whole_form %}
{% block title %}Greet{% endblock %}{% block main %}{{ whole_form(form, "Greet") }}{% endblock %}"""


@dataclass
class Greeting:
    word: str


def greeter():
    pages = Blueprint("review", __name__)  # A name of ours, which does no harm.

    @pages.route("/", methods=["GET", "POST"])
    def greet():
        form = kit.Form(Greeting)
        if form.is_sent:
            with form.checking():
                kit.notify(f"{form.load().word}, {kit.actor().user.username}")
        return render_template_string(PAGE, form=form), form.status

    return pages


def half_broken():
    pages = greeter()
    pages.add_url_rule("/<nonsense:x>", "odd", lambda x: x)
    return pages


@pytest.fixture
def site(tmp_path):
    offered = [
        Pages(id="greet", blueprint=greeter, menu=[MenuEntry("Greet <b>", icon="no such icon")]),
        Pages(id="secret", blueprint=greeter, menu=[MenuEntry("Secret")], admins_only=True),
        Pages(id="broken", blueprint=half_broken, menu=[MenuEntry("Broken")]),
    ]
    with Desk(tmp_path, plugins=[offering(pages=offered)]) as opened:
        opened.add_user("ann")
        yield opened


def test_a_plugin_adds_a_page_and_a_menu_entry(visit):
    page = visit("/", "ann")
    link(page, "Greet <b>").click()
    expect(link(page, "Greet <b>")).to_have_attribute("aria-current", "page")
    page.get_by_label("Word").fill("Hello")
    button(page, "Greet").click()
    expect(page.get_by_text("Hello, ann")).to_be_visible()


def test_its_pages_need_a_user_and_may_need_an_admin(app, client_for):
    assert app.test_client().get("/apps/greet/").location.startswith("/sign-in")
    for name, status in ("ann", 403), ("admin", 200):
        answer = client_for(name).get("/apps/secret/")
        assert (answer.status_code, "/apps/secret/" in answer.text) == (status, status == 200)


def test_broken_pages_are_reported_and_skipped_whole(site, client_for):
    answer = client_for("admin").get("/apps/broken/")
    assert (answer.status_code, "Broken" in client_for("admin").get("/").text) == (404, False)
    assert [
        "The pages 'broken' were skipped: LookupError" in each for each in site.core.registry.problems
    ] == [True]


@pytest.mark.parametrize("name", ["job", "definition", "transfer"])
def test_a_plugins_kind_may_be_named_as_our_pages_are(tmp_path, name):
    with Desk(
        tmp_path / "other", plugins=[offering(kinds=[DefinitionKind(name=name, body=Greeting)])]
    ) as other:
        token = other.core.accounts.create_token(other.admin, "admin")
        answer = (
            create_app(other.core)
            .test_client()
            .get(f"/api/v1/{name}s", headers={"Authorization": f"Bearer {token}"})
        )
    assert answer.json["total"] == 0
