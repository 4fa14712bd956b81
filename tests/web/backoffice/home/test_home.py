import pytest
from playwright.sync_api import expect

from copydesk.providers.connections import CONNECTION
from copydesk_web.backoffice.home import model_choice
from support.browser import button, link, serious_faults


def test_the_first_visit_leads_from_a_model_to_applied_changes(site, visit, model_server):
    model_server.respond = lambda _: {"content": "What the library lends, and for how long."}
    visit.allow("status of 400")
    page = visit("/welcome?step=1")
    page.get_by_label("On a server").check()
    page.get_by_label("Address").fill("localhost")
    page.get_by_label("API key").fill("secret")
    button(page, "Use this model").click()
    expect(page.get_by_label("Address")).to_have_attribute("aria-invalid", "true")
    assert serious_faults(page) == []
    page.get_by_label("Address").fill(model_server.url)
    page.get_by_label("Model", exact=True).fill("m")
    button(page, "Use this model").click()

    button(page, "Use the sample site").click()
    expect(page.get_by_text("Imported 10 new pages")).to_be_visible()
    link(page, "Go on").click()
    button(page, "Describe three pages").click()
    expect(page.get_by_text("Waiting for its turn")).to_be_visible()
    site.finish(site.core.runs.listing(site.admin).items[0])
    expect(button(page, "Run the")).to_be_visible()
    assert len(model_server.requests) == 3

    link(page, "Home").click()
    expect(page.get_by_text("3 changes to 3 pages")).to_be_visible()
    assert serious_faults(page) == []
    link(page.locator("main"), "Review").click()
    button(page, "Apply 3 changes").click()
    expect(page.get_by_text("Applied 3 changes.")).to_be_visible()


def test_a_server_that_does_not_answer_changes_nothing(site, client_for, model_server):
    before, endpoint = site.core.definitions.listing(site.admin, CONNECTION).total, model_server.url
    form = {"_form": "model", "place": "openai", "endpoint": endpoint, "model": "no-such-model"}
    answer = client_for("admin").post("/welcome", data=form)
    assert (answer.status_code, "<datalist" in answer.text) == (400, True)
    assert site.core.definitions.listing(site.admin, CONNECTION).total == before
    assert model_choice.current(site.core, site.admin).endpoint != endpoint


@pytest.mark.parametrize("role", ["editor", "viewer", "member"])
def test_only_admins_are_led_through_the_set_up(site, client_for, role):
    site.add_user("ann", role)
    assert "Nothing waits" in client_for("ann").get("/").text
    assert client_for("ann").get("/welcome").status_code == 403


def test_the_set_up_can_be_skipped(client_for):
    admin = client_for("admin")
    assert "Choose a model" in admin.get("/").text
    assert "Nothing waits" in admin.post("/welcome/skip", follow_redirects=True).text


def test_home_shows_each_user_what_waits_for_them(site, client_for):
    site.add_page("/hr/pay", title="Pay")
    site.stage(lambda content: content.set_field("/hr/pay", "title", "Wages"))
    site.add_workflow(lambda flow: flow.ask("colour", "Which colour?"), "asker")
    site.finish(site.start("asker", actor=site.add_user("ann", content_roots=["/news"])))
    site.add_user("bo")
    shown = {name: client_for(name).get("/").text for name in ("ann", "bo")}
    assert {
        name: ("Which colour?" in page, "1 change to 1 page" in page) for name, page in shown.items()
    } == {"ann": (True, False), "bo": (False, True)}
