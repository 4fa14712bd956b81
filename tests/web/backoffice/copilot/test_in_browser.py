import base64

import pytest
from playwright.sync_api import expect

from copydesk import ModelError
from copydesk.testing import call
from support.browser import button, link, serious_faults
from support.chatting import PNG, Hold, add_mailer

PHONE = {"viewport": {"width": 390, "height": 800}}


def panel_of(page):
    page.keyboard.press("Control+j")
    panel = page.locator("#copilot")
    expect(panel.locator("#copilot-agent")).to_have_value("assistant")
    return panel


def say(scope, text):
    scope.get_by_label("Message the copilot").fill(text)
    scope.get_by_label("Message the copilot").press("Enter")


def thread(scope):
    return scope.locator("#copilot-thread")


@pytest.fixture
def hours(site):
    return site.add_page("/hours", title="Hours", body="We open at nine.")


def test_an_edit_is_proposed_applied_and_undone(site, visit, hours):
    site.model.script(
        call("get_content", path="/hours"),
        call("replace_text", path="/hours", old="nine", new="ten"),
        "I changed **the time** in [/hours].",
    )
    page = visit(f"/content/{hours.id}")
    page.evaluate("window.changes = 0; document.addEventListener('copydesk:changed', () => window.changes++)")
    panel = panel_of(page)
    expect(panel.locator("#copilot-aware")).to_have_text("Hours")
    say(panel, "We open later now")

    expect(panel.locator("ins")).to_contain_text("ten")
    expect(panel.locator("#copilot-spoken")).to_contain_text("I changed the time")
    expect(panel.locator(".prose strong")).to_have_text("the time")
    expect(link(panel.get_by_label("Pages used"), "Hours")).to_have_attribute("href", f"/content/{hours.id}")
    assert page.evaluate("scrollY") == 0
    assert "The user has the page /hours open." in site.model.requests[0].messages[0].text
    panel.locator("summary", has_text="Read").click()
    expect(panel.locator("details[open]")).to_contain_text("We open at nine.")
    assert serious_faults(page) == []
    assert site.page("/hours").fields["body"] == "We open at nine."

    button(panel, "Apply").click()
    expect(button(panel, "Undo")).to_be_visible()
    assert site.page("/hours").fields["body"] == "We open at ten."
    expect(page.locator("main").get_by_role("textbox", name="Body")).to_have_value("We open at ten.")
    expect(panel.locator("#copilot-spoken")).to_have_text("1 change to 1 page Applied")
    expect(panel.locator("details[open]")).to_have_count(1)
    button(panel, "Undo").click()
    expect(thread(panel)).to_contain_text("Undone")
    assert site.page("/hours").fields["body"] == "We open at nine."
    assert page.evaluate("window.changes") == 2


def test_a_reply_and_a_draft_survive_navigation_and_a_dropped_connection(site, visit):
    hold, page = Hold(site), visit("/change-sets")
    panel = panel_of(page)
    say(panel, "Go")
    expect(panel.locator(".prose")).to_have_text("Half")
    panel.get_by_label("Message the copilot").fill("And then")

    visit.allow("ERR_CONNECTION_RESET")
    page.route("**/events", lambda route: route.abort("connectionreset"))
    page.goto("/runs")
    expect(panel.get_by_role("alert")).to_contain_text("The connection dropped")
    expect(panel.get_by_label("Message the copilot")).to_have_value("And then")
    page.unroute("**/events")
    expect(panel.get_by_role("alert")).to_be_hidden()
    hold.release.set()
    expect(button(panel, "Send")).to_be_visible()
    expect(panel.locator(".prose")).to_have_text("Half and whole.")
    assert len(site.model.requests) == 1

    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.reload()
    expect(panel.locator(".prose")).to_have_text("Half and whole.")
    assert not [url for url in asked if "/events" in url]


def test_stop_and_ask_again(site, visit):
    hold, page = Hold(site), visit("/copilot")
    expect(page.locator("#copilot-welcome")).to_be_visible()
    say(page, "Go")
    expect(page.locator(".prose")).to_have_text("Half")
    button(page, "Stop").click()
    expect(thread(page)).to_contain_text("Stopped.")
    expect(link(page.locator("#copilot-past"), "Go")).to_be_visible()
    assert serious_faults(page) == []
    hold.release.set()
    button(page, "Ask again").click()
    expect(page.locator(".prose")).to_have_text(["Half", "Half and whole."])


def test_an_approval_on_a_phone(site, visit):
    sent = add_mailer(site)
    site.model.script(call("send_mail", to="ann@example.org"), "Sent it.")
    page = visit("/change-sets", color_scheme="dark", **PHONE)
    panel = panel_of(page)
    say(panel, "Mail Ann")
    expect(panel.locator(".copilot-question")).to_contain_text("ann@example.org")
    assert (sent, serious_faults(page), panel.bounding_box()["width"]) == ([], [], 390)
    button(panel, "Approve").click()
    expect(panel.locator(".prose")).to_have_text("Sent it.")
    assert sent == ["ann@example.org"]
    page.keyboard.press("Escape")
    expect(page.locator("#copilot-toggle")).to_be_focused()


def test_files_are_attached_by_button_paste_and_drop(site, visit):
    site.model.script("Read.")
    site.model.sees_images = True
    page = visit("/copilot")
    expect(page.locator("#copilot-welcome")).to_be_visible()
    visit.allow("status of 400")
    page.locator("#copilot-picker").set_input_files({"name": "a.exe", "mimeType": "a/b", "buffer": b"MZ"})
    expect(page.get_by_role("alert")).to_contain_text("a.exe cannot be read")
    with page.expect_file_chooser() as chooser:
        button(page, "Attach files").click()
    chooser.value.set_files({"name": "notes.txt", "mimeType": "text/plain", "buffer": b"Closed on Mondays"})
    page.evaluate(
        """(png) => {
          const holding = (...file) => {
            const data = new DataTransfer();
            data.items.add(new File(...file));
            return { bubbles: true, clipboardData: data, dataTransfer: data };
          };
          const text = document.getElementById("copilot-text");
          const bytes = Uint8Array.from(atob(png), (each) => each.charCodeAt(0));
          text.dispatchEvent(new ClipboardEvent("paste", holding([bytes], "shot.png")));
          text.dispatchEvent(new DragEvent("drop", holding(["Unwanted"], "other.txt")));
        }""",
        base64.b64encode(PNG).decode(),
    )
    button(page, "Remove other.txt").click()
    say(page, "Read these")
    expect(page.locator(".prose")).to_have_text("Read.")
    expect(thread(page).get_by_alt_text("shot.png")).to_be_visible()
    expect(page.locator("#copilot-files > *")).to_have_count(0)
    sent = site.model.requests[0].messages[-1]
    assert ("Closed on Mondays" in sent.text, "Unwanted" in sent.text, len(sent.images)) == (True, False, 1)


def test_a_reply_cannot_make_the_browser_fetch_an_image(site, visit):
    page, asked = visit("/copilot"), []
    elsewhere = visit.origin.replace("127.0.0.1", "localhost")
    site.model.script(f"![Chart]({elsewhere}/leak.png) <img src='{elsewhere}/leak.gif'> ![Own](/leak.jpg)")
    page.on("request", lambda request: asked.append(request.url))
    button(page, "What does this site cover?").click()
    expect(page.locator("#copilot-spoken")).to_contain_text("Chart")
    expect(thread(page).locator("img")).to_have_count(0)
    assert not [url for url in asked if "leak" in url]


def test_only_a_plain_enter_sends_and_a_refused_message_is_kept(site, visit):
    site.model.script(ModelError("The model is down."))
    page = visit("/copilot")
    expect(page.locator("#copilot-welcome")).to_be_visible()
    text = page.get_by_label("Message the copilot")
    text.fill("One")
    text.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    text.press("Shift+Enter")
    text.press_sequentially("Two")
    text.press("Enter")
    expect(thread(page)).to_contain_text("The model is down.")
    assert site.model.requests[0].messages[-1].text == "One\nTwo"

    visit.allow("status of 403")
    site.change("agent", "assistant", isActive=False)
    say(page, "Keep me")
    expect(page.get_by_role("alert")).to_contain_text("switched off")
    expect(text).to_have_value("Keep me")


def test_a_conversation_is_renamed_and_deleted(site, visit):
    site.model.script("Hello.")
    page = visit("/copilot")
    expect(page.locator("#copilot-welcome")).to_be_visible()
    say(page, "Hi")
    button(page, "Rename").click()
    button(page, "Cancel").click()
    button(page, "Rename").click()
    page.get_by_label("Title", exact=True).fill("Greetings")
    button(page, "Save").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Greetings")
    button(page, "Delete").click()
    expect(page.locator("#notices")).to_contain_text("Deleted “Greetings”.")
    assert site.core.conversations.listing(site.admin).total == 0


def test_a_question_that_is_sent_before_the_panel_has_loaded_is_asked(site, visit):
    site.model.script("At once.")
    page, held = visit("/account"), []
    page.route("**/copilot/thread?*", lambda route: held.append(route), times=1)
    with page.expect_request("**/copilot/thread?*"):
        page.keyboard.press("Control+j")
    say(page, "Hello")
    held[0].continue_()
    expect(thread(page)).to_contain_text("At once.")
