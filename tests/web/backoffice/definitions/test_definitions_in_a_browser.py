import threading

from playwright.sync_api import expect

from copydesk.testing import call
from support.browser import button, link, serious_faults


def test_a_standard_agent_is_made_tried_and_saved(site, pages, visit):
    site.add_page("/about", title="About us")
    site.add_user("ann", content_roots=["/"])
    site.model.script(call("set_field", path="/about", field="title", value="About them"), "It is **done**.")
    page = visit("/definitions/agent")
    link(page, "New agent").click()
    link(page, "Standard").click()
    page.get_by_label("Name", exact=True).fill("Title fixer")
    expect(page.get_by_label("Alias")).to_have_value("title-fixer")
    page.get_by_label("Instructions").fill("Fix titles.")
    page.locator(".def-scope").get_by_label("Set field").check()

    button(page, "Add a group").click()
    page.get_by_label("Group", exact=True).select_option(label="ann")
    page.get_by_label("Deny Set field").check()
    page.get_by_label("Only in some places").check()
    expect(page.locator("#scope-sentence")).to_have_text("It is offered everywhere.")
    button(page, "Add allow rule").click()
    page.get_by_label("Review", exact=True).check()
    expect(page.locator("#scope-sentence")).to_have_text("It is offered in Review.")

    page.get_by_label("Prompt", exact=True).fill("Retitle the about page")
    button(page, "Try it").click()
    expect(page.locator("#rehearsal ins")).to_have_text("them")
    expect(page.locator("#rehearsal strong")).to_have_text("done")
    assert serious_faults(page) == []
    button(page, "Create agent").click()
    expect(page.locator("#notices")).to_have_text("Created the agent “Title fixer”.")
    assert pages.stored("agent", "title-fixer")["config"]["allowedToolIds"] == ["set_field"]

    link(page, "Who can do what").click()
    page.get_by_label("User").select_option("ann")
    expect(page.get_by_role("row", name="Set field")).to_contain_text("The group 'ann' denies it.")
    assert serious_faults(page) == []


def test_a_workflow_agent_is_made_and_a_fault_keeps_what_was_typed(pages, visit):
    visit.allow("status of 400")
    page = visit("/definitions/agent/new")
    link(page, "Workflow").click()
    page.get_by_label("Name", exact=True).fill("Teaser")
    page.get_by_role("radio", name="Fill a field").check()
    page.locator("#field-config-settings-field").fill("teaser")
    page.locator("#field-config-settings-instructions").fill("Make them curious.")
    page.locator("#field-config-settings-maxLength").fill("short")
    button(page, "Create agent").click()
    expect(page.locator("#field-config-settings-maxLength-about")).to_contain_text("Give a whole number")
    expect(page.locator("#field-config-settings-instructions")).to_have_value("Make them curious.")
    assert serious_faults(page) == []
    page.locator("#field-config-settings-maxLength").fill("90")
    button(page, "Create agent").click()
    expect(link(page, "Run on pages")).to_have_attribute("href", "/jobs/new?agent=teaser")
    assert pages.stored("agent", "teaser")["config"]["settings"]["maxLength"] == 90


def test_a_rehearsal_is_stopped(site, visit):
    may_answer = threading.Event()
    site.model.respond(lambda request: may_answer.wait(60) and "Too late")
    page = visit("/definitions/agent/assistant")
    page.get_by_label("Prompt", exact=True).fill("Take your time")
    page.get_by_label("Prompt", exact=True).press("Control+Enter")
    button(page.locator("#trial"), "Stop").click()
    expect(page.locator("#rehearsal")).to_contain_text("Cancelled")
    may_answer.set()


def test_a_connection_is_tested_and_its_models_are_suggested(site, visit, model_server):
    site.define("connection", "local", providerId="openai", settings={"endpoint": model_server.url})
    page = visit("/definitions/connection/local")
    button(page, "Test connection").click()
    page.locator("#probe").get_by_role("link", name="m").click()
    expect(page.locator("#offered-models option")).to_have_text(["m"])
    expect(page.locator("#field-model-modelId")).to_have_value("m")
    button(page, "Create profile").click()
    expect(page.locator("#notices")).to_contain_text("Created the profile")


def test_the_other_pages_are_accessible(site, visit):
    site.change("agent", "assistant", description="Changed")
    page = visit("/definitions")
    assert serious_faults(page) == []
    for address in (
        "agent",
        "agent/assistant/history",
        "policy",
        "guardrail/new",
        "test/new?testFeatureId=agent",
    ):
        page.goto(f"/definitions/{address}")
        assert serious_faults(page) == [], address
