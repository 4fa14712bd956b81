import uuid

import pytest

from support.model_server import order

pytestmark = pytest.mark.anyio


class Page:
    def __init__(self, served):
        self._served, self.path = served, f"/p{uuid.uuid4().hex[:6]}"
        fields = {"title": "Opening hours", "body": "We open at [b]nine[/b] on Monday."}
        self._route = f"content/{served.api('POST', 'content', {'path': self.path, 'fields': fields})['id']}"

    def __getitem__(self, field):
        return self._served.api("GET", self._route)["fields"][field]

    def __setitem__(self, field, value):
        version = self._served.api("GET", self._route)["version"]
        self._served.api("PATCH", self._route, {"version": version, "fields": {field: value}})

    async def have_edited(self, user):
        await user.ask(order("replace_text", path=self.path, old="Monday", new="Tuesday"))
        await user.ask(order("set_field", path=self.path, field="title", value="Opening times"))
        await user.sees("Changes: 2 · Pages: 1", "To review: 1")


@pytest.fixture
def page(served):
    return Page(served)


async def test_edits_are_offered_shown_by_word_applied_in_part_and_undone(page, sit):
    async with sit(size=(80, 24)) as user:
        await page.have_edited(user)
        await user.click("Review (F2)")
        await user.sees("Opening [-hours][+times]")
        await user.press("d", "down")
        await user.sees("[b]nine[/b] on [-Monday][+Tuesday].")
        await user.sees("title · left out")
        assert "Monday" in page["body"]
        await user.press("a")
        await user.sees("✓ Applied")
        await user.sees_no("To review")
        assert ("Tuesday" in page["body"], page["title"]) == (True, "Opening hours")
        await user.enter("/changes")
        await user.sees("Change sets")
        await user.press("enter")
        await user.click("Undo (u)")
        await user.sees("✓ Undone")
    assert "Monday" in page["body"]


async def test_a_conflict_is_explained_and_can_be_left_out(served, page, sit):
    async with sit() as user:
        await page.have_edited(user)
        await user.press("f2")
        await user.sees("[+times]")
        page["title"] = "Opening days"
        await user.press("a")
        [conflict] = served.api("GET", f"change-sets/{user.app.conversation.change_set_id}/conflicts")
        await user.sees("title · conflict", conflict["reason"][:40], "Leave this change out")
        assert "Monday" in page["body"]
        await user.press("space", "a")
        await user.sees("✓ Applied")
    assert ("Tuesday" in page["body"], page["title"]) == (True, "Opening days")


async def test_what_changed_after_it_was_shown_is_not_applied_unseen(served, page, sit):
    async with sit() as user:
        await page.have_edited(user)
        await user.press("f2")
        await user.sees("[+times]")
        changes = f"change-sets/{user.app.conversation.change_set_id}/changes"
        served.api("PATCH", f"{changes}/{served.api('GET', changes)['items'][0]['id']}", {"after": "Shut."})
        await user.press("a")
        await user.sees("[+Shut")
    assert "Monday" in page["body"]


async def test_rejecting_asks_first(served, page, sit):
    async with sit() as user:
        await page.have_edited(user)
        await user.press("f2")
        await user.sees("[+times]")
        await user.press("r")
        await user.sees("for good?")
        await user.press("enter")
        await user.sees("Pending")
        await user.press("r")
        await user.sees("for good?")
        await user.push("Reject")
        await user.sees("✓ Rejected")
    assert page["title"] == "Opening hours"
