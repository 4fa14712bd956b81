from playwright.sync_api import expect

from support.browser import button, link, serious_faults
from support.stand_in import HOLD, StandIn


def test_a_model_is_pulled_stopped_and_offered_on_the_connections_page(site, visit):
    with StandIn() as ollama:
        key = site.define("connection", "lab", providerId="ollama", settings={"endpoint": ollama.url})
        page = visit(f"/definitions/connection/{key}")
        name, state = page.get_by_label("Model to pull"), page.locator("#pull-state")

        ollama.on("/api/pull", {"digest": "a", "total": 2_500_000_000, "completed": 500_000_000}, HOLD)
        name.fill("tiny:1b")
        name.press("Enter")
        expect(page.get_by_text("500 MB of 2.5 GB")).to_be_visible()
        assert serious_faults(page) == []
        button(page, "Stop").click()
        expect(state).to_contain_text("Stopped")
        assert ollama.hung_up.wait(60)

        ollama.on("/api/pull", {"error": "<b>no space</b>"})
        button(page, "Pull").click()
        expect(state).to_contain_text("<b>no space</b>")

        ollama.on("/api/pull", {"status": "success"})
        ollama.on("/api/tags", {"models": [{"name": "tiny:1b"}]})
        button(page, "Pull").click()
        expect(state).to_have_text("tiny:1b is ready.")
        expect(link(page, "tiny:1b")).to_be_visible()
        assert page.locator("#form").get_attribute("data-guard") != "edited"


def test_other_connections_have_no_such_control(pages):
    assert "Pull a model" not in pages.get("connection/scripted").text
    assert "Pull a model" not in pages.get("connection/new?providerId=ollama").text
