from datetime import timedelta

import pytest

from copydesk import CopydeskError, Entry, Forbidden, InvalidInput, Unread
from copydesk.cancellation import Cancellation
from copydesk.sources import pulling
from copydesk.sources.definition import SOURCE
from copydesk.values import now
from support.site import write_tree
from support.sources import Elsewhere


def bodies(site):
    return {path: fields["body"] for path, fields in site.pages().items()}


def test_pulling_again_changes_nothing(any_site, far):
    before = any_site.page("/a")
    report = far.pulled()
    assert (report.unchanged, report.updated, any_site.page("/a")) == (2, [], before)


def test_edits_on_both_sides_are_kept(any_site, far):
    any_site.edit("/a", body="Uno.\n\nTwo.\n")
    far.put("a", body="One.\n\nDos.\n")
    assert far.pulled().updated == ["/a"]
    assert bodies(any_site)["/a"] == "Uno.\n\nDos.\n"
    far.pushed()
    assert far.bodies()["/a"] == "Uno.\n\nDos.\n"


@pytest.mark.parametrize(("prefer", "kept"), [("ours", "Ours."), ("theirs", "Theirs.")])
def test_a_conflict_holds_back_only_its_page_until_a_side_is_chosen(any_site, far, prefer, kept):
    any_site.edit("/b", body="Ours.")
    far.put("b", body="Theirs.")
    far.put("a", body="New.")
    assert [(clash.path, clash.field) for clash in far.pulled().conflicts] == [("/b", "body")]
    assert bodies(any_site) == {"/a": "New.", "/b": "Ours."}
    assert far.pulled(prefer).conflicts == far.pushed().conflicts == []
    assert bodies(any_site)["/b"] == far.bodies()["/b"] == kept


def test_a_page_follows_its_entry_into_the_bin_and_back(any_site, far):
    page, entry = any_site.page("/b"), far.entries.pop("b")
    assert (far.pulled().deleted, list(any_site.pages())) == (["/b"], ["/a"])
    assert far.pushed().deleted == far.pulled().deleted == []
    far.entries["b"] = entry
    assert (far.pulled().created, any_site.page("/b").id) == (["/b"], page.id)


def test_deleting_on_one_side_and_editing_on_the_other_is_a_conflict(any_site, far):
    any_site.edit("/b", body="Ours.")
    any_site.core.bin.put(any_site.admin, any_site.page("/a").id)
    del far.entries["b"]
    far.put("a", body="Theirs.")
    assert sorted(clash.path for clash in far.pulled().conflicts) == ["/a", "/b"]
    far.pulled("ours")
    far.pushed()
    assert far.bodies() == bodies(any_site) == {"/b": "Ours."}


def test_an_empty_partial_or_unreadable_source_deletes_nothing(any_site, far):
    far.entries = {"a": Unread("a", "It is broken."), "b": Unread("b")}
    report = far.pulled()
    assert (report.skipped, report.unchanged) == ({"a": "It is broken."}, 1)
    far.entries = {}
    assert "is empty" in far.pulled().warnings[0]
    far.put("c")
    far.is_complete = False
    far.pulled()
    assert list(any_site.pages()) == ["/a", "/b", "/c"]


def test_a_pull_that_breaks_off_keeps_what_came_and_deletes_nothing(any_site, far, monkeypatch):
    def halfway(stamps):
        yield Entry(key="a", path="/a", fields={"body": "New."})
        raise CopydeskError("The line went dead.")

    monkeypatch.setattr(pulling, "BATCH_CHARACTERS", 1)
    far.pull = halfway
    report = far.pulled()
    assert (report.error, report.updated) == ("The line went dead.", ["/a"])
    assert bodies(any_site) == {"/a": "New.", "/b": "Bee."}
    assert any_site.core.sources.status(any_site.admin, "far").last_pull.error == report.error


def test_paths_are_made_unique_and_stay_so(any_site):
    any_site.add_page("/blog/x", body="Mine.")
    far = Elsewhere(any_site, root="/blog")
    far.put("1", "/x", "First.")
    far.put("2", "/x", "Second.")
    assert far.pulled().created == ["/blog/x-2", "/blog/x-3"]
    any_site.edit("/blog/x-3", body="Edited.")
    far.pushed()
    assert (far.entries["2"].path, far.entries["2"].fields) == ("/x", {"body": "Edited."})
    far.put("2", "/y")
    far.pulled()
    assert bodies(any_site) == {"/blog/x": "Mine.", "/blog/x-2": "First.", "/blog/y": "Edited."}


def test_a_renamed_file_keeps_its_page_and_a_new_entry_takes_a_freed_path(any_site, far):
    page, far.matches_paths = any_site.page("/b"), True
    far.put("c", body=far.entries.pop("b").fields["body"])
    del far.entries["a"]
    far.put("other", "/a", "Another.")
    far.pulled()
    assert (any_site.page("/c").id, bodies(any_site)) == (page.id, {"/a": "Another.", "/c": "Bee."})


def test_an_imported_folder_can_be_connected_with_edits_waiting_on_both_sides(any_site, tmp_path):
    any_site.core.folders.import_from(any_site.admin, write_tree(tmp_path / "in", {"a.md": "One.\n\nTwo.\n"}))
    any_site.edit("/a", body="Uno.\n\nTwo.\n")
    far = Elsewhere(any_site)
    far.matches_paths = True
    far.put("a", body="One.\n\nDos.\n")
    far.pulled()
    assert any_site.core.sources.status(any_site.admin, "far").unsent == 1
    far.pushed()
    assert far.bodies() == bodies(any_site) == {"/a": "Uno.\n\nDos.\n"}


def test_a_value_that_returns_in_a_later_file_is_news(any_site):
    for week, price in enumerate([10, 12, 10]):
        file = Elsewhere(any_site, f"week{week}")
        file.matches_paths = True
        file.put("saw", fields={"price": price})
        file.pulled()
        assert any_site.page("/saw").fields["price"] == price


def test_what_cannot_be_stored_is_skipped_with_its_reason(any_site, far):
    far.put("nul", body="\0")
    far.put("up", "/../up")
    far.put("a", body="New.")
    report = far.pulled()
    assert (report.updated, list(report.skipped)) == (["/a"], ["nul", "up"])
    assert "NUL" in report.skipped["nul"]


def test_pages_are_published_as_at_the_source_but_never_with_unsent_edits(any_site, far):
    later = now() + timedelta(days=1)
    far.put("a", status="published", protected=True)
    far.put("b", status="scheduled", publish_at=later)
    far.pulled()
    a, b = any_site.page("/a"), any_site.page("/b")
    assert (a.published_version, a.protected, b.status, b.scheduled_at) == (
        a.version,
        True,
        "scheduled",
        later,
    )
    any_site.edit("/a", title="Unsent")
    far.put("a", body="New.")
    far.put("b", status="draft")
    far.pulled()
    assert (any_site.page("/a").published_version, any_site.page("/b").status) == (a.version, "draft")
    far.pushed()
    assert any_site.page("/a").published_version == any_site.page("/a").version


def test_knowledge_stays_out_of_the_site_and_goes_with_its_source(any_site):
    core, admin = any_site.core, any_site.admin
    notes = Elsewhere(any_site, "knowledge", root="/hr")
    notes.put("pay", body="Wages rise.")
    core.sources.pull_due(admin, Cancellation())
    assert (any_site.pages(), core.search.find(admin, "wages")) == ({}, [])
    (hit,) = core.search.find(admin, "wages", "knowledge")
    assert core.content.get(admin, hit.id).path == "/hr/pay"
    assert core.search.find(any_site.add_user("ed", content_roots=["/news"]), "wages", "knowledge") == []
    with pytest.raises(CopydeskError, match="no page"):
        core.content.edit(admin, hit.id, 1, {"body": "Mine."})
    core.definitions.delete(admin, SOURCE, "knowledge")
    core.sources.tidy(admin)
    assert core.search.find(admin, "wages", "knowledge") == []


def test_the_server_pulls_when_the_time_has_come(any_site, far):
    far.put("c")
    any_site.core.sources.pull_due(any_site.admin, Cancellation())
    assert "/c" not in any_site.pages()
    any_site.change("source", "far", pullMinutes=5)
    any_site.core.sources.pull_due(any_site.admin, Cancellation())
    far.put("d")
    any_site.core.sources.pull_due(any_site.admin, Cancellation())
    assert list(any_site.pages()) == ["/a", "/b", "/c"]


def test_a_password_is_sealed_and_bound_to_its_address(site):
    Elsewhere(site, settings={"password": "open sesame"})
    assert site.change("source", "far", name="Far").body.settings["password"] == "********"
    moved = site.change("source", "far", settings={"url": "elsewhere", "password": "********"})
    assert moved.body.settings["password"] is None
    with pytest.raises(InvalidInput, match="Did you mean 'url'"):
        site.change("source", "far", settings={"ulr": "x"})
    with pytest.raises(Forbidden):
        site.core.sources.pull(site.add_user("ed"), "far")


def test_another_sources_page_is_not_taken_over_by_something_unlike_it(any_site, far):
    other = Elsewhere(any_site, "other")
    other.matches_paths = True
    other.put("a", body="Quite another matter.")
    assert "belongs to another source" in other.pulled().skipped["a"]
    assert (far.pushed().updated, bodies(any_site)) == ([], far.bodies())
    other.put("b", body="Bee!")
    assert other.pulled().updated == ["/a", "/b"]


def test_a_known_source_under_another_root_says_where_its_pages_are(any_site, far):
    again = Elsewhere(any_site, "again", root="/x")
    again.origin, again.entries = far.origin, far.entries
    assert "already under /, and stay" in again.pulled().warnings[0]
