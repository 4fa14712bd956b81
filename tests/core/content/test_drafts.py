import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.content.drafts import Draft, Overlapping, with_line_ends_of
from copydesk.errors import Conflict, Forbidden, InvalidInput, NotFound
from copydesk.values import ABSENT


def test_a_save_merges_with_what_was_saved_meanwhile(any_site):
    page = any_site.add_page("/a", title="A", body="We open at nine and close at five.", old=1)
    any_site.edit("/a", title="Hours", body="We open at ten and close at five.")
    draft = Draft(page.version, {"body": "We open at nine and close at six.", "old": ABSENT})
    saved = any_site.core.content.save(any_site.admin, page.id, draft)
    assert (saved.is_merged, saved.is_changed, saved.page.version) == (True, True, 3)
    assert any_site.page("/a").fields == {"title": "Hours", "body": "We open at ten and close at six."}


def test_overlapping_edits_write_nothing_until_they_are_settled(site):
    page, save = site.add_page("/a", body="Red apples and green pears."), site.core.content.save
    site.edit("/a", body="Pink apples and green pears!")
    edits = {"body": "Sour apples and ripe pears.", "title": "Fruit"}
    with pytest.raises(Overlapping) as clash:
        save(site.admin, page.id, Draft(1, edits))
    rivals = clash.value.rivals["body"]
    assert (rivals.mine, rivals.theirs) == ("Sour apples and ripe pears!", "Pink apples and ripe pears!")
    with pytest.raises(Overlapping):  # A choice is not about text that was saved after it.
        save(site.admin, page.id, Draft(1, edits, {"body": "Both."}, settled_at=1))
    assert site.page("/a").version == 2
    saved = save(site.admin, page.id, Draft(1, edits, {"body": "Both."}, settled_at=2))
    assert saved.page.fields == {"body": "Both.", "title": "Fruit"}


def test_a_draft_is_held_to_rights_versions_and_types(site):
    page, save = site.add_page("/a", title="A"), site.core.content.save
    site.define("content-type", "page", fields=[{"name": "title", "required": True}])
    for actor, draft, refusal in [
        (site.add_user("vic", "viewer"), Draft(1, {"title": "B"}), Forbidden),
        (site.add_user("ned", content_roots=["/news"]), Draft(1, {"title": "B"}), NotFound),
        (site.admin, Draft(10**30, {"title": "B"}), NotFound),
        (site.admin, Draft(1, {"title": ABSENT}), InvalidInput),
        (site.admin, Draft(1, {"body": ABSENT}), InvalidInput),
        (site.admin, Draft(1, {"title": "\0"}), InvalidInput),
    ]:
        with pytest.raises(refusal):
            save(actor, page.id, draft)
    assert not save(site.admin, page.id, Draft(1, {"title": "A"})).is_changed


def test_a_revert_adds_a_version_and_the_history_says_so(any_site):
    page, content = any_site.add_page("/a", title="A"), any_site.core.content
    any_site.edit("/a", title="B", extra=1)
    with pytest.raises(Conflict):
        content.revert(any_site.admin, page.id, 1, to=1)
    assert content.revert(any_site.admin, page.id, 2, to=1).fields == page.fields
    steps = content.history(any_site.admin, page.id, take=2)
    assert [(s.saved.action, s.user_name, s.changed_fields) for s in steps.items] == [
        ("content.revert", "admin", ["title", "extra"]),
        ("content.edit", "admin", ["title", "extra"]),
    ]


def test_untouched_lines_keep_their_ends():
    assert with_line_ends_of("a\r\nb\nc\r\n", "a\nb\nnew\nc\n") == "a\r\nb\nnew\r\nc\r\n"


@given(st.text("a\r\n"), st.text("ab\n"))
def test_only_line_ends_differ_from_what_was_typed(old, typed):
    def plain(text):
        return text.replace("\r\n", "\n").replace("\r", "\n")

    assert with_line_ends_of(old, plain(old)) == old
    assert plain(with_line_ends_of(old, typed)) == typed
