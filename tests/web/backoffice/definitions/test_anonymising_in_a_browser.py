import re

from playwright.sync_api import expect

from support.browser import button, serious_faults


def test_an_admin_turns_hiding_on_and_tries_a_text(pages, visit):
    page = visit("/definitions/profile/default")
    page.get_by_label("Hide names and identifiers").check()
    page.get_by_label("Find names with").select_option("rules")
    page.get_by_label("Always hide").fill("Project Falcon")
    button(page, "Save").click()
    expect(page.locator("#notices")).to_contain_text("Saved")
    assert pages.stored("profile", "default")["settings"]["anonymise"]["alwaysHide"] == ["Project Falcon"]

    page.get_by_label("A text to try").fill("<b>Dr Byron</b> leads project falcon.")
    button(page, "Try it").click()
    expect(page.locator(".anonymised-text")).to_have_text(re.compile(r"<b>Dr NAME_\d+</b> leads TERM_\d+\."))
    expect(page.locator("#anonymised dd")).to_have_text(["Byron", "project falcon"])
    assert serious_faults(page) == []
