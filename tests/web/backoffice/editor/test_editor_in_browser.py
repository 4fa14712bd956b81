import io
import json
import threading

import pytest
from playwright.sync_api import expect

from copydesk.media.service import Upload
from support.browser import button, link, serious_faults


@pytest.fixture
def hours(site):
    return site.add_page("/hours", title="Hours", body="We open at nine.\n\nWe close at five.\n")


def box(tab, name):
    return tab.get_by_role("textbox", name=name, exact=True)


def save(tab, words="Saved"):
    tab.keyboard.press("Control+s")
    expect(tab.locator("#toasts")).to_contain_text(words)
    expect(tab.locator("#editor-state")).to_have_text("All saved")


def test_create_edit_preview_save_and_publish(site, visit):
    tab = visit("/content/new?under=/news")
    box(tab, "Title").fill("Café day")
    expect(box(tab, "Path")).to_have_value("/news/cafe-day")
    button(tab, "Create the page").click()
    box(tab, "Body").fill("Come")
    box(tab, "Body").select_text()
    button(tab, "Bold").click()
    expect(tab.get_by_role("region", name="Preview").locator("strong")).to_have_text("Come")
    tab.keyboard.press("End")
    save(tab)
    tab.keyboard.type(" along")  # The caret has stayed.
    save(tab, "version 3")
    assert site.page("/news/cafe-day").fields == {"title": "Café day", "body": "**Come** along"}
    button(tab, "Publish").click()
    expect(tab.locator("#editor-head")).to_contain_text("Published")
    assert serious_faults(tab) == []


def test_a_browser_leaves_untouched_fields_as_they_were(site, visit, awkward):
    tab = visit(f"/content/{awkward.id}")
    box(tab, "Weight").fill("heavy")
    visit.allow("status of 400")
    button(tab, "Save").click()
    expect(box(tab, "Weight")).to_have_attribute("aria-invalid", "true")
    box(tab, "Weight").fill("2")
    save(tab)
    expect(tab.locator(".fault")).to_have_count(0)
    assert site.page("/a").fields == awkward.fields | {"weight": 2}


def test_two_users_clash_and_both_texts_are_offered(site, visit, hours):
    site.add_user("eve")
    visit.allow("status of 409")
    mine, theirs = visit(f"/content/{hours.id}"), visit(f"/content/{hours.id}", "eve")
    box(theirs, "Body").fill("We open at ten.\n\nWe close at five sharp.\n")
    save(theirs)
    box(mine, "Body").fill("We open at eight.\n\nWe close at five.\n")
    button(mine, "Save").click()
    expect(mine.get_by_role("alert")).to_contain_text("changed by eve")
    expect(mine.locator("mark")).to_have_text(["eight", "ten"])
    assert serious_faults(mine) == []
    mine.get_by_label("Keep mine").check()
    save(mine, "merged")
    expect(box(mine, "Body")).to_have_value("We open at eight.\n\nWe close at five sharp.\n")
    assert site.page("/hours").fields["body"] == box(mine, "Body").input_value()


def test_compare_and_restore(site, visit, hours):
    site.edit("/hours", title="Times")
    tab = visit(f"/content/{hours.id}/history")
    assert serious_faults(tab) == []
    button(tab, "Compare").click()
    expect(tab.locator("ins")).to_have_text("Times")
    assert serious_faults(tab) == []
    button(tab, "Restore version 1").click()
    expect(box(tab, "Title")).to_have_value("Hours")
    assert site.page("/hours").version == 3


def test_a_field_action_offers_options_and_can_be_cancelled_and_undone(site, visit, hours):
    scope = {"allowRules": [{"propertyAliases": ["title"]}]}
    site.define("prompt", "better", instructions="Improve {{currentValue}}", optionCount=2, scope=scope)
    may_answer = threading.Event()
    options = json.dumps({"options": [{"value": "When we open"}, {"value": "Visit us"}]})
    site.model.respond(lambda _: may_answer.wait(60) and options)
    tab = visit(f"/content/{hours.id}")
    box(tab, "Title").fill("Typed")
    for is_cancelled in True, False:
        tab.get_by_label("Prompts for Title").click()
        button(tab, "better").click()
        expect(tab.get_by_text("Writing…")).to_be_visible()
        if is_cancelled:
            button(tab, "Cancel").click()
    may_answer.set()
    button(tab, "When we open").click()
    button(tab, "Visit us").click()
    expect(box(tab, "Title")).to_have_value("Visit us")
    assert serious_faults(tab) == []
    button(tab, "Undo").click()
    expect(box(tab, "Title")).to_have_value("Typed")
    assert site.model.requests[-1].messages[-1].text == "Improve Typed"
    assert site.page("/hours").version == 1


def test_text_outlasts_the_session_and_the_tab(site, visit, hours):
    visit.allow("status of 400")
    site.add_user("eve")
    tab = visit(f"/content/{hours.id}")

    def sign_in(user):
        secret = site.core.accounts.create_sign_in_link(site.admin, user)
        tab.context.request.get(f"/sign-in/{secret}", max_redirects=0)

    box(tab, "Title").fill("First")
    tab.context.clear_cookies()
    button(tab, "Save").click()
    expect(tab.locator("#toasts")).to_contain_text("signed out")
    sign_in("admin")
    save(tab)
    box(tab, "Title").fill("Second")
    sign_in("eve")
    tab.reload()
    expect(tab.locator("#editor-state")).to_have_text("All saved")
    expect(button(tab, "Bring them back")).to_be_hidden()
    sign_in("admin")
    site.edit("/hours", body="Theirs")
    tab.reload()
    button(tab, "Bring them back").click()
    expect(box(tab, "Title")).to_have_value("Second")
    save(tab, "merged")
    assert site.page("/hours").fields == {"title": "Second", "body": "Theirs"}
    assert tab.evaluate("Object.keys(localStorage).filter((key) => key.startsWith('draft:'))") == []


def test_the_copilots_edit_is_shown_unless_something_is_unsaved(site, visit, hours):
    tab, tell = visit(f"/content/{hours.id}"), "document.dispatchEvent(new CustomEvent('copydesk:changed'))"
    site.edit("/hours", title="Times")
    tab.evaluate(tell)
    expect(box(tab, "Title")).to_have_value("Times")
    box(tab, "Body").fill("Mine")
    site.edit("/hours", title="Opening times")
    tab.evaluate(tell)
    expect(tab.locator("#toasts")).to_contain_text("Saving will merge")
    save(tab, "merged")
    assert site.page("/hours").fields == {"title": "Opening times", "body": "Mine"}


def test_a_typed_page_on_a_phone(site, visit, product):
    tab = visit(f"/content/{product.id}", viewport={"width": 390, "height": 800})
    tab.get_by_label("red", exact=True).check()
    tab.get_by_label("Add to Related").fill("/about")
    tab.get_by_label("Add to Related").blur()
    assert serious_faults(tab) == []
    tab.get_by_role("button", name="de", exact=True).click()
    box(tab, "Body (de)").fill("# Becher")
    button(tab, "Preview").click()
    expect(tab.get_by_role("heading", name="Becher")).to_be_visible()
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    save(tab)
    edits = {"colours": ["red"], "related": ["/about"], "body@de": "# Becher"}
    assert site.page("/mug").fields == product.fields | edits
    link(tab, "Move or rename").click()
    assert serious_faults(tab) == []


def test_a_text_written_anew_outlasts_the_tab(site, visit, hours):
    visit.allow("status of 409")
    tab = visit(f"/content/{hours.id}")
    site.edit("/hours", title="Theirs")
    box(tab, "Title").fill("Mine")
    button(tab, "Save").click()
    tab.get_by_label("Write it anew").check()
    box(tab, "Title, written anew").fill("Ours")
    tab.reload()
    button(tab, "Bring them back").click()
    expect(box(tab, "Title, written anew")).to_have_value("Ours")
    assert site.page("/hours").title == "Theirs"
    save(tab)
    assert site.page("/hours").title == "Ours"


def test_ready_made_prompts_are_added_and_one_rewrites_only_the_selection(site, visit, hours):
    site.model.script("We shut at 5.")
    tab = visit(f"/content/{hours.id}")
    box(tab, "Title").fill("Typed")
    tab.get_by_label("Prompts for Body").click()
    button(tab, "ready-made").click()
    expect(tab.locator("#toasts")).to_contain_text("Added 4 prompts")
    box(tab, "Body").evaluate("(box) => box.setSelectionRange(17, 99)")
    tab.get_by_label("Prompts for Body").click()
    button(tab, "Shorten").click()
    button(tab, "We shut at 5.").click()
    save(tab)
    assert site.page("/hours").fields == {"title": "Typed", "body": "We open at nine.\n\nWe shut at 5.\n"}
    rule, question = site.model.requests[0].messages[-2:]
    assert ("new passage" in rule.text, question.text.endswith("\n\nWe close at five.")) == (True, True)


def test_an_image_is_picked_from_the_media(site, visit, hours):
    image = site.core.media.upload(site.admin, Upload(name="map.png"), io.BytesIO(b"png"))
    site.edit(image.path, alt="A [small] map")
    site.core.media.upload(site.admin, Upload(name="terms.pdf"), io.BytesIO(b"pdf"))
    tab = visit(f"/content/{hours.id}")
    box(tab, "Body").fill("See ")
    button(tab, "Image").click()
    expect(tab.locator("#picking .card")).to_have_count(1)
    assert serious_faults(tab) == []
    button(tab, "/media/map.png").click()
    expect(box(tab, "Body")).to_have_value(r"See ![A \[small\] map](/media/map.png)")
    box(tab, "Body").fill("# Hours")
    tab.keyboard.press("Home")
    button(tab, "Image").click()
    button(tab, "/media/map.png").click()
    expect(box(tab, "Body")).to_have_value("![A \\[small\\] map](/media/map.png)\n\n# Hours")


def test_half_a_date_does_not_clear_it(site, visit, awkward):
    tab = visit(f"/content/{awkward.id}")
    tab.get_by_label("Date", exact=True).press("Backspace")
    button(tab, "Save").click()
    expect(tab.get_by_label("Date", exact=True)).to_be_focused()
    assert site.page("/a") == awkward


def test_a_viewer_reads_the_page_in_the_wide_column(site, visit, hours):
    site.add_user("vic", "viewer")
    tab = visit(f"/content/{hours.id}", "vic")
    text, side = (tab.locator(part).bounding_box() for part in (".editor-reading", "#editor-side"))
    assert text["x"] + text["width"] < side["x"]
