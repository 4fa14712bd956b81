import pytest
from playwright.sync_api import expect

from copydesk.testing import call
from support.browser import link, serious_faults
from support.chatting import ask, latest


@pytest.fixture
def giving(site):
    site.change("agent", "assistant", config={"$type": "standard", "allowedToolScopeIds": ["downloads"]})
    site.model.script(call("give_file", name="<b>plan.html", content="<script>1</script>"), "Here it is.")


def downloaded(page, target):
    with page.expect_download() as download:
        target.click()
    return download.value.path().read_text()


def test_a_given_file_is_downloaded_from_the_copilot(site, visit, giving):
    page = visit("/copilot")
    page.get_by_label("Message the copilot").fill("Write a plan")
    page.get_by_label("Message the copilot").press("Enter")
    expect(page.locator("#copilot-thread")).to_contain_text("Here it is.")
    page.reload()
    assert downloaded(page, link(page, "<b>plan.html")) == "<script>1</script>"
    assert serious_faults(page) == []


def test_the_runs_page_links_to_it_only_for_its_user(site, visit, giving):
    eve = site.add_user("eve")
    run = latest(site, ask(site, "Write a plan", actor=eve), eve).run
    page = visit(f"/runs/{run.id}", "eve")
    assert downloaded(page, link(page, "<b>plan.html")) == "<script>1</script>"
    page = visit(f"/runs/{run.id}")
    expect(page.locator("#run")).to_contain_text("<b>plan.html")
    expect(link(page, "<b>plan.html")).to_have_count(0)
