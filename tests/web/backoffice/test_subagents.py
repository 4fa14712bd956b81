from playwright.sync_api import expect

from copydesk.testing import call
from support.browser import button, serious_faults
from support.delegating import add_agent, delegate


def test_a_subagent_is_chosen_in_the_editor_and_shows_in_access_and_on_the_runs_page(site, visit):
    site.add_page("/a", title="A")
    add_agent(site, "helper", description="Writes titles.")
    chief = add_agent(site, "chief", ["content-read"])
    page = visit(f"/definitions/agent/{chief}")
    expect(page.get_by_role("checkbox", name="chief")).to_have_count(0)
    page.get_by_role("checkbox", name="helper").check()
    page.get_by_label("Remember each user").check()
    with page.expect_response(lambda response: response.request.method == "POST"):
        button(page, "Save").click()

    row = visit(f"/definitions/agent/{chief}/access").get_by_role("row", name="helper")
    expect(row).to_contain_text("Get content")
    expect(row).not_to_contain_text("Set field")

    site.model.script(delegate("helper", "Read /a."), call("get_content", path="/a"), "It says A.", "Done.")
    page = visit(f"/runs/{site.run('chief', 'Go')['id']}")
    expect(page.locator(".run-call", has_text="get_content").last.locator(".badge")).to_have_text("helper")
    delegation = page.locator(".run-call", has=page.locator("summary b", has_text="delegate"))
    delegation.locator("summary").click()
    expect(delegation).to_contain_text("It says A.")
    assert serious_faults(page) == []
