from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from copydesk.changesets import service
from copydesk_web.backoffice.review import diffs, reading
from support.browser import button, link, serious_faults


def change(page, number):
    return page.locator("article").nth(number)


def apply(page, changes):
    button(page, f"Apply {changes}").click()
    expect(page.get_by_text(f"Applied {changes}.")).to_be_visible()


@pytest.mark.parametrize("scripts", [True, False])
def test_a_reviewer_drops_edits_applies_publishes_and_undoes(site, visit, url, body, scripts):
    before, page = site.pages(), visit(url, java_script_enabled=scripts)
    expect(page.locator("del")).to_have_text(["Monday", "Monday"])
    expect(page.locator("ins")).to_have_text(["When <b>we</b> open.", "Friday", "Friday"])
    button(change(page, 2), "Drop").click()
    expect(button(page, "Apply 2 changes")).to_be_enabled()

    link(change(page, 0), "Edit").click()
    page.get_by_label("The value to apply").fill("Our opening hours.")
    button(page, "Save").click()
    expect(page.get_by_text("Edited in review")).to_be_visible()
    expect(page.locator("ins").first).to_have_text("Our opening hours.")
    apply(page, "2 changes")
    friday = {"title": "Hours", "body": body.replace("Monday", "Friday"), "description": "Our opening hours."}
    assert site.pages() == before | {"/a": friday}

    button(page, "Publish 1 page").click()
    expect(page.get_by_text("Published 1 page.")).to_be_visible()
    assert [site.page(path).status for path in ("/a", "/b")] == ["published", "draft"]
    button(page, "Undo 2 changes").click()
    expect(page.get_by_text("Undone. Edits made since")).to_be_visible()
    expect(button(page, "Publish 1 page")).to_be_visible()
    assert site.pages() == before


def test_an_edit_that_is_not_saved_stops_the_apply(site, visit, url):
    page = visit(url)
    link(change(page, 0), "Edit").click()
    page.get_by_label("The value to apply").fill("Typed.")
    button(change(page, 2), "Drop").click()
    expect(page.get_by_text("2 kept, 1 dropped.")).to_be_visible()
    button(page, "Apply").click()
    expect(page.locator("textarea:invalid")).to_be_focused()
    button(page, "Save").click()
    expect(page.get_by_text("Edited in review")).to_be_visible()
    apply(page, "2 changes")
    assert site.page("/a").fields["description"] == "Typed."


def test_what_a_colleague_changes_meanwhile_is_not_applied_unseen(site, visit, url, set_id):
    page = visit(url)
    site.sets.amend(site.add_user("bo"), set_id, site.changes(set_id)[0].id, "Unseen.")
    button(change(page, 2), "Drop").click()
    expect(link(page, "Show the latest")).to_be_visible()
    button(page, "Apply").click()
    expect(page.get_by_text("has changed since you read it")).to_be_visible()
    assert site.sets.get(site.admin, set_id).status == "pending"


@pytest.mark.parametrize("scripts", [True, False])
def test_a_selection_and_all_that_match_are_dropped_and_kept(visit, url, scripts, monkeypatch):
    monkeypatch.setattr(reading, "PER_PAGE", 1)
    page = visit(f"{url}?field=body", java_script_enabled=scripts)
    page.get_by_label("Select body, /a").check()
    page.get_by_label("All 2 that match").check()
    button(page, "Drop selected").click()
    expect(page.get_by_text("1 kept, 2 dropped.")).to_be_visible()
    page.get_by_label("Select body, /a").check()
    button(page, "Keep selected").click()
    expect(page.get_by_text("2 kept, 1 dropped.")).to_be_visible()
    apply(page, "2 changes")


@pytest.mark.parametrize(
    ("choice", "day"), [("page’s words", "Sunday"), ("agent’s words", "Friday"), ("Save", "Friday")]
)
def test_a_conflict_is_resolved_side_by_side_without_losing_other_edits(site, visit, url, body, choice, day):
    site.edit("/b", body=body.replace("Monday", "Sunday") + "A new line.\n")
    page = visit(url)
    expect(button(page, "Apply")).to_be_disabled()
    link(page, "1 conflict with later edits").click()
    link(page, "Resolve").click()
    expect(page.locator(".review-sides ins")).to_have_text(["Sunday", "A new line.", "Friday"])
    button(page, choice).click()
    apply(page, "2 changes" if day == "Sunday" else "3 changes")
    assert site.page("/b").fields["body"] == body.replace("Monday", day) + "A new line.\n"

    site.edit("/a", description="Rewritten.")
    page.reload()
    button(page, "Undo all but the conflicts").click()
    expect(page.get_by_text("Still in effect")).to_be_visible()
    assert site.page("/a").fields == {"title": "Hours", "body": body, "description": "Rewritten."}


def test_a_whole_review_by_keyboard(site, visit, url, body):
    page = visit(url)
    keys = page.keyboard
    keys.type("je")
    expect(page.get_by_label("The value to apply")).to_be_focused()
    keys.press("Control+a")
    keys.type("jade x?")
    keys.press("Control+Enter")
    expect(page.locator("ins").first).to_have_text("jade x?")
    expect(change(page, 0)).to_be_focused()
    keys.type("jdd")
    expect(page.get_by_text("1 kept, 2 dropped.")).to_be_visible()
    keys.type("kx")
    keys.press("Shift+A")
    expect(page.get_by_text("2 kept, 1 dropped.")).to_be_visible()

    keys.press("?")
    keys.press("Shift+Tab")
    keys.press("Space")
    expect(page.get_by_label("Use single-key shortcuts")).not_to_be_checked()
    keys.press("Escape")
    keys.type("dj")
    expect(change(page, 1)).to_be_focused()
    while page.evaluate("document.activeElement.id") != "apply":
        keys.press("Tab")
    keys.press("Enter")
    expect(page.get_by_text("Applied 2 changes.")).to_be_visible()
    assert [site.page(path).fields["body"] == body for path in ("/a", "/b")] == [False, True]


def test_a_redo_arrives_in_place_and_can_be_applied(site, visit):
    site.add_page("/a", body="We open on Monday.")
    site.model.script("First try.", "Open on Monday.")
    page = visit(f"/change-sets/{site.finish(site.start('describer'))['changeSetId']}")
    visit.allow("status of 400")
    link(page, "Redo").click()
    button(page, "Ask the agent").click()
    expect(page.locator(".fault")).to_contain_text("Say what the agent should do")
    page.get_by_label("What should the agent do differently?").fill("Name the day.")
    button(page, "Ask the agent").click()
    expect(page.get_by_text("Redoing")).to_be_visible()
    site.finish(site.core.runs.listing(site.admin).items[0])
    expect(page.get_by_text("Redone")).to_be_visible()
    expect(page.locator("ins")).to_have_text("Open on Monday.")
    apply(page, "1 change")


def test_an_apply_is_scheduled_by_the_reviewers_clock_and_called_off(site, visit, url, set_id):
    page = visit(url, timezone_id="Asia/Tokyo")
    for deed in "Drop", "Keep":
        button(change(page, 0), deed).click()
        expect(button(change(page, 0), deed)).to_have_attribute("aria-pressed", "true")
    page.get_by_role("link", name="Schedule", exact=True).click()
    page.get_by_label("Apply at").fill("2999-01-31T09:00")
    button(page, "Schedule the apply").click()
    expect(page.get_by_text("This will be applied on Jan 31, 2999, 9:00")).to_be_visible()
    assert site.sets.get(site.admin, set_id).scheduled_at == datetime(2999, 1, 31, tzinfo=UTC)
    button(page, "Call it off").click()
    expect(page.get_by_text("It is not scheduled")).to_be_visible()
    assert site.sets.get(site.admin, set_id).scheduled_at is None


def test_a_large_set_gets_its_warnings_diffs_and_context_after_the_page(site, visit, monkeypatch):
    monkeypatch.setattr(service, "SMALL_SET", 0)
    monkeypatch.setattr(diffs, "_RENDERING_COST", diffs.SCREENFUL)
    text = "# Fees\n\nFar above.\n\nIt costs **15** dollars.\n"
    site.add_page("/a", body=text)
    staged = site.stage(lambda content: content.set_field("/a", "body", text.replace("15", "50")))
    page = visit(f"/change-sets/{staged}?show=warnings&view=rendered")
    expect(page.get_by_text("15 → 50")).to_be_visible()
    expect(page.locator("ins strong")).to_have_text("50")
    expect(page.get_by_text("Far above.")).to_have_count(0)
    link(page, "Show more context").click()
    expect(page.get_by_text("Far above.")).to_be_visible()


def test_a_run_that_is_still_adding_says_so_live(site, visit):
    opened = []

    def work(flow):
        flow.step("first", lambda step: step.content.create("/one", {}).path)
        opened.append(visit(f"/change-sets/{site.sets.listing(site.admin).items[0].id}"))
        expect(opened[0].get_by_text("The agent is still working")).to_be_visible()
        flow.step("second", lambda step: step.content.create("/two", {}).path)

    site.add_workflow(work)
    assert site.finish(site.start("flow"))["status"] == "completed"
    expect(opened[0].get_by_text("The agent is still working")).to_have_count(0)
    link(opened[0], "Show the latest").click()
    apply(opened[0], "2 changes")


def test_a_viewer_reads_every_kind_of_change_page_by_page_but_has_no_buttons(
    site, visit, set_id, monkeypatch
):
    monkeypatch.setattr(reading, "PER_PAGE", 2)
    site.add_user("vi", "viewer")
    staged = site.stage(lambda c: (c.delete("/a"), c.move("/b", "/c"), c.create("/d", {})))
    page = visit(f"/change-sets/{staged}", "vi")
    expect(page.locator("main h3")).to_have_text(["Deleted", "Moved"])
    link(page, "Next").click()
    expect(page.locator("main h3")).to_have_text(["New page"])
    expect(page.locator("main button, #review [type=checkbox]")).to_have_count(0)


def test_an_author_applies_once_a_colleague_has_approved(site, visit):
    site.add_page("/legal", title="Terms")
    site.set_policy(secondReviewerPaths=["/legal"])
    staged = site.stage(
        lambda content: content.set_field("/legal", "title", "Rules"), actor=site.add_user("ann")
    )
    author = visit(f"/change-sets/{staged}", "ann")
    expect(button(author, "Apply")).to_be_disabled()
    expect(button(author, "Approve")).to_have_count(0)
    colleague = visit(f"/change-sets/{staged}")
    expect(colleague.get_by_text("proposed by ann")).to_be_visible()
    button(colleague, "Approve").click()
    expect(colleague.get_by_text("Its author can now apply it")).to_be_visible()
    author.reload()
    apply(author, "1 change")
    assert site.page("/legal").title == "Rules"


@pytest.mark.parametrize(("scheme", "width"), [("light", 1360), ("dark", 390)])
def test_axe_finds_nothing_serious(site, visit, url, set_id, body, scheme, width):
    site.edit("/b", body=body.replace("Monday", "Sunday"))
    site.sets.leave_out(site.admin, set_id, site.changes(set_id)[0].id)
    site.sets.amend(site.admin, set_id, site.changes(set_id)[1].id, "See [this](/none).")
    page = visit("/change-sets", color_scheme=scheme, viewport={"width": width, "height": 900})
    assert serious_faults(page) == []
    page.goto(f"{url}?view=rendered")
    expect(page.get_by_text("Adds 1 broken link.")).to_be_visible()
    page.get_by_label("Select body, /a").check()
    link(page, "Resolve").click()
    expect(page.locator(".review-sides")).to_be_visible()
    assert serious_faults(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
