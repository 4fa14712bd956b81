import re

from playwright.sync_api import expect

from copydesk import ModelError
from copydesk.accounts.credentials import end_sessions
from copydesk.testing import call
from copydesk_web import sockets
from support.browser import button, link, serious_faults
from support.delegating import add_agent, delegate

MARKUP = "<img src=x onerror=alert(1)>"


def test_chatting_watching_and_closing(site, gate, visit):
    add_agent(site, "boss", ["pondering"], [add_agent(site, "expert", ["pondering"])])
    site.model.script(
        delegate("expert", MARKUP), call("ponder", topic=MARKUP), "Salt.", f"It is **salt**. {MARKUP}"
    )
    page = visit("/")
    link(page, "Office").click()
    floor, message = page.get_by_role("list", name="Employees"), page.get_by_role("textbox", name="Message")
    expect(floor.get_by_role("button")).to_have_count(1)

    page.get_by_role("combobox", name="Agent").select_option("boss")
    message.fill("Why is the sea salty?")
    message.press("Enter")
    expect(button(floor, "ponder")).to_contain_text(MARKUP)
    expect(floor.get_by_role("button")).to_have_count(3)
    expect(page.get_by_text("2 working")).to_be_visible()
    expect(message).to_have_value("")
    assert serious_faults(page) == []

    button(floor, "ponder").click()
    expect(message).to_be_hidden()
    expect(page.get_by_role("log")).to_contain_text(MARKUP)
    gate.set()
    expect(page.get_by_text("All quiet")).to_be_visible()

    page.reload()
    button(floor, "Why is the sea salty?").click()
    expect(page.get_by_role("log").locator("strong")).to_have_text("salt")
    site.model.script(ModelError("The model is away."))
    message.fill("And lakes?")
    button(page, "Send").click()
    expect(page.get_by_role("log")).to_contain_text("The model is away.")

    button(page, "Close").click()
    expect(floor.get_by_role("button")).to_have_count(1)
    expect(button(floor, "Free desk")).to_have_attribute("aria-pressed", "true")


def test_a_refused_message_is_kept_and_a_run_can_be_stopped(site, visit):
    run = site.start("assistant", "Some day")
    page = visit("/OfficeManager")
    message = page.get_by_role("textbox", name="Message")
    message.fill("   ")
    message.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("Write a message first.")
    expect(message).to_have_value("   ")

    button(page, "Some day").click()
    button(page, "Stop").click()
    expect(page.get_by_text("All quiet")).to_be_visible()
    assert site.core.runs.get(site.admin, run.id).status == "cancelled"


def test_a_conversation_that_waits_shows_its_question_and_leads_to_it(site, visit):
    site.add_workflow(lambda flow: flow.ask("name", "Whose ferry is it?"))
    page = visit("/OfficeManager")
    page.get_by_role("combobox", name="Agent").select_option("flow")
    message = page.get_by_role("textbox", name="Message")
    message.fill("Begin")
    message.press("Enter")
    expect(page.get_by_role("region", name="flow")).to_contain_text("Whose ferry is it?")
    expect(message).to_be_hidden()
    link(page, "Answer").click()
    expect(page).to_have_url(re.compile("/copilot/"))
    expect(page.get_by_text("Whose ferry is it?").first).to_be_visible()


def test_whoever_is_signed_out_while_the_socket_is_closed_is_asked_to_sign_in(site, visit, monkeypatch):
    visit.allow("WebSocket connection")
    page = visit("/OfficeManager")
    expect(page.get_by_text("All quiet")).to_be_visible()
    monkeypatch.setattr(sockets, "_NOT_ALLOWED", 1001)  # As if the server had gone before it could say so.
    with site.core.database.write() as uow:
        end_sessions(uow, site.admin.id)
    expect(page).to_have_url(re.compile("/sign-in"))
