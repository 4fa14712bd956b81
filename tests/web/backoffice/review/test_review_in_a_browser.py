import pytest
from playwright.sync_api import expect

from copydesk_web.backoffice.review import views as review
from support.browser import button

BODY = "\nWe open on Monday.\n\n<img src=x onerror=alert(1)> </textarea> {{ 7 * 7 }}\n"


@pytest.fixture
def open_review(visit):
    return lambda set_id, user="admin", **options: visit(f"/change-sets/{set_id}", user, **options)


@pytest.fixture
def set_id(site):
    for path in "/a", "/b":
        site.add_page(path, title="Hours", body=BODY)

    def edit(content):
        content.set_field("/a", "description", "When <b>we</b> open.")
        for path in "/a", "/b":
            content.set_field(path, "body", BODY.replace("Monday", "Friday"))

    return site.stage(edit)


@pytest.mark.parametrize("scripts", [True, False])
def test_a_reviewer_leaves_out_edits_applies_and_undoes(site, open_review, set_id, scripts):
    before, page = site.pages(), open_review(set_id, java_script_enabled=scripts)
    expect(page.locator("del")).to_have_text(["Monday", "Monday"])
    expect(page.locator("ins")).to_have_text(["When <b>we</b> open.", "Friday", "Friday"])
    button(page, "Leave out").last.click()
    expect(button(page, "Apply 2 changes")).to_be_enabled()

    page.get_by_role("link", name="Edit").first.click()
    page.locator("textarea:visible").fill("Our opening hours.")
    button(page, "Save").first.click()
    expect(page.get_by_text("Edited in review")).to_be_visible()
    button(page, "Apply 2 changes").click()
    expect(page.get_by_text("Applied 2 changes.")).to_be_visible()
    friday = {"title": "Hours", "body": BODY.replace("Monday", "Friday"), "description": "Our opening hours."}
    assert site.pages() == before | {"/a": friday}

    button(page, "Undo 2 changes").click()
    expect(page.get_by_text("Undone. Edits made since")).to_be_visible()
    assert site.pages() == before


def test_an_edit_that_is_not_saved_stops_the_apply(site, open_review, set_id):
    page = open_review(set_id)
    page.get_by_role("link", name="Edit").first.click()
    page.locator("textarea:visible").fill("Typed.")
    button(page, "Apply").click()
    expect(page.locator("textarea:invalid")).to_be_focused()
    button(page, "Save").click()
    expect(page.get_by_text("Edited in review")).to_be_visible()
    button(page, "Apply").click()
    expect(page.get_by_text("Applied 3 changes.")).to_be_visible()
    assert site.page("/a").fields["description"] == "Typed."


def test_a_change_can_be_taken_back_in_before_the_apply(open_review, set_id):
    page = open_review(set_id)
    for name in "Leave out", "Take back in":
        button(page, name).first.click()
    button(page, "Apply 3 changes").click()
    expect(page.get_by_text("Applied 3 changes.")).to_be_visible()


def test_a_conflict_is_shown_and_resolved_without_losing_other_edits(site, open_review, set_id):
    site.edit("/b", body=BODY.replace("Monday", "Sunday") + "A new line.\n")
    page = open_review(set_id)
    expect(button(page, "Apply")).to_be_disabled()
    page.get_by_role("link", name="/b (body)").click()
    button(page, "Save").click()
    button(page, "Apply 3 changes").click()
    expect(page.get_by_text("Applied 3 changes.")).to_be_visible()
    assert site.page("/b").fields["body"] == BODY.replace("Monday", "Friday") + "A new line.\n"

    site.edit("/a", description="Rewritten.")
    page.reload()
    button(page, "Undo all but the conflicts").click()
    expect(page.get_by_text("Kept", exact=True)).to_be_visible()
    assert site.page("/a").fields == {"title": "Hours", "body": BODY, "description": "Rewritten."}


def test_a_viewer_reads_every_kind_of_change_page_by_page_but_has_no_buttons(
    site, open_review, set_id, monkeypatch
):
    monkeypatch.setattr(review, "PER_PAGE", 2)
    site.add_user("vi", "viewer")
    page = open_review(site.stage(lambda c: (c.delete("/a"), c.move("/b", "/c"), c.create("/d", {}))), "vi")
    expect(page.locator("h3")).to_have_text(["Deleted", "Moved"])
    page.get_by_role("link", name="Next").click()
    expect(page.locator("h3")).to_have_text(["New page"])
    expect(page.locator("main button")).to_have_count(0)


def test_an_author_applies_once_a_colleague_has_approved(site, open_review):
    site.add_page("/legal", title="Terms")
    site.set_policy(secondReviewerPaths=["/legal"])
    staged = site.stage(
        lambda content: content.set_field("/legal", "title", "Rules"), actor=site.add_user("ann")
    )
    author = open_review(staged, "ann")
    expect(author.get_by_role("button", name="Apply")).to_be_disabled()
    expect(author.get_by_role("button", name="Approve")).to_have_count(0)
    colleague = open_review(staged)
    expect(colleague.get_by_text("proposed by ann")).to_be_visible()
    colleague.get_by_role("button", name="Approve").click()
    expect(colleague.get_by_text("Its author can now apply it")).to_be_visible()
    author.reload()
    author.get_by_role("button", name="Apply").click()
    expect(author.get_by_text("Applied 1 change. You can undo")).to_be_visible()
    assert site.page("/legal").title == "Rules"
