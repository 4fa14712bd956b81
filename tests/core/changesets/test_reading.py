import math

import pytest

from copydesk import Conflict, Forbidden
from copydesk.changesets import checking, reading
from copydesk.changesets.findings import PAGE_DELETED, ChangeFilter
from copydesk.changesets.replay import replay


@pytest.fixture
def staged(any_site):
    for path in "/a", "/b", "/c_d":
        any_site.add_page(path, title="Old", body="It costs 5.")

    def edit(content):
        for path in "/a", "/b":
            content.set_field(path, "title", "New")
        content.set_field("/a", "body", "It costs 6.")
        content.move("/c_d", "/moved")
        content.create("/new", {"title": "Fresh"})

    set_id = any_site.stage(edit)
    any_site.edit("/b", title="Mine")
    return set_id


def shown(site, set_id, **wanted):
    entries = site.sets.read(site.admin, set_id, ChangeFilter(**wanted), seconds=math.inf).entries
    return [f"{entry.change.path} {entry.change.field or entry.change.kind}" for entry in entries]


def test_changes_are_counted_and_filtered(any_site, staged):
    tally = any_site.sets.read(any_site.admin, staged, take=1, seconds=math.inf).tally
    assert (tally.fields, tally.kinds) == ({"title": 3, "body": 1}, {"edit": 4, "move": 1, "create": 1})
    assert (tally.warned, tally.clashing, tally.unchecked) == (1, 1, 0)
    assert shown(any_site, staged, warned=True) == ["/a body"]
    assert shown(any_site, staged, clashing=True) == ["/b title"]
    assert shown(any_site, staged, field="title", path="/NE") == ["/new title"]
    for wanted in {"kinds": ["move"]}, {"path": "_"}, {"path": "moved"}:
        assert shown(any_site, staged, **wanted) == ["/c_d move"]
    assert shown(any_site, staged, ids=[]) == []


def test_all_that_match_are_left_out_and_taken_back_with_what_they_need(any_site, staged):
    site, sets = any_site, any_site.sets
    assert sets.leave_out_all(site.admin, staged, ChangeFilter(clashing=True)) == 1
    assert sets.leave_out_all(site.admin, staged, ChangeFilter(kinds=["create"])) == 2
    assert shown(site, staged, status="leftOut") == ["/b title", "/new create", "/new title"]
    assert sets.conflicts(site.admin, staged) == []
    assert sets.leave_out_all(site.admin, staged, ChangeFilter(field="title"), left_out=False) == 4
    assert shown(site, staged, status="leftOut") == []
    with pytest.raises(Conflict, match="changed since"):
        sets.leave_out_all(site.admin, staged, ChangeFilter(), revision=1)
    with pytest.raises(Forbidden):
        sets.leave_out_all(site.add_user("vi", "viewer"), staged, ChangeFilter())


def test_a_selection_cannot_reach_into_another_set(any_site, staged):
    other = any_site.stage(lambda content: content.delete("/a"))
    foreign = ChangeFilter(ids=[change.id for change in any_site.changes(other)])
    assert any_site.sets.leave_out_all(any_site.admin, staged, foreign) == 0
    assert any_site.sets.get(any_site.admin, other).left_out == 0


def test_the_query_finds_the_conflicts_that_an_apply_or_undo_would(any_site, staged):
    site = any_site

    def conflicts(set_id, undo):
        with site.core.database.read() as uow:
            live = [change for change in site.changes(set_id) if change.status != "leftOut"]
            expected = replay(uow, live, undo=undo).clashes
        assert set(site.sets.conflicts(site.admin, set_id)) == set(expected)
        return sorted(clash.path for clash in expected)

    site.add_page("/moved")
    site.add_page("/new")
    assert conflicts(staged, undo=False) == ["/b", "/c_d", "/new"]
    site.edit("/b", title="Old")
    assert conflicts(staged, undo=False) == ["/c_d", "/new"]
    shuffle = site.stage(lambda c: (c.delete("/a"), c.move("/b", "/a"), c.move("/new", "/z")))
    assert conflicts(shuffle, undo=False) == []
    site.sets.apply(site.admin, shuffle)
    assert conflicts(shuffle, undo=True) == []
    site.add_page("/new")
    assert conflicts(shuffle, undo=True) == ["/new"]


def test_only_a_page_that_has_been_saved_since_is_merged_again(any_site, staged, monkeypatch):
    tried, real = [], checking.clashes_within_pages
    monkeypatch.setattr(
        checking,
        "clashes_within_pages",
        lambda pages, changes, undo: tried.extend(c.path for c in changes) or real(pages, changes, undo=undo),
    )
    for _ in range(2):
        assert len(any_site.sets.conflicts(any_site.admin, staged)) == 1
    assert tried == ["/b"]


def test_a_large_set_is_checked_a_little_at_a_time(site):
    staged = site.stage(lambda content: [content.create(f"/{n}", {}) for n in range(60)])
    assert site.sets.read(site.admin, staged, seconds=1e-9).tally.unchecked == 35
    site.sets.check_pending(has_time=lambda: False)
    assert site.sets.read(site.admin, staged, seconds=0).tally.unchecked == 35
    for _ in range(2):  # However slow the machine, each call does one batch.
        site.sets.check_pending()
    assert site.sets.read(site.admin, staged, seconds=0).tally.unchecked == 0


def test_a_screenful_holds_only_so_much_text(any_site, staged, monkeypatch):
    monkeypatch.setattr(reading, "MAX_CHARACTERS", 10)
    entries = any_site.sets.read(any_site.admin, staged, take=2).entries
    assert [entry.has_values for entry in entries] == [True, False]
    assert (entries[1].change.field, entries[1].page.title) == ("body", "Old")


def test_the_pages_to_publish_are_those_that_readers_would_miss(any_site, staged):
    site = any_site

    def unpublished():
        ids = site.sets.unpublished(site.admin, staged)
        return [path for path in site.pages() if site.page(path).id in ids]

    site.sets.leave_out_all(site.admin, staged, ChangeFilter(clashing=True))
    site.sets.apply(site.admin, staged)
    site.core.publishing.publish(site.admin, [site.page("/a").id])
    assert unpublished() == ["/moved", "/new"]
    site.sets.undo(site.admin, staged)
    assert unpublished() == ["/a"]


def test_a_conflict_follows_its_page_into_the_bin_and_out(any_site):
    site, core = any_site, any_site.core
    page = site.add_page("/a", title="Old")
    staged = site.stage(lambda content: content.set_field("/a", "title", "New"))

    def reasons():
        return [clash.reason for clash in site.sets.conflicts(site.admin, staged)]

    core.bin.put(site.admin, page.id, page.version)
    assert reasons() == [PAGE_DELETED]
    core.bin.restore(site.admin, page.id)
    assert reasons() == []
    core.bin.put(site.admin, page.id, site.page("/a").version)
    core.bin.purge(site.admin, [page.id])
    assert reasons() == [PAGE_DELETED]


def test_a_page_knows_the_pending_sets_that_would_change_it(any_site, staged):
    site = any_site

    def pending(path, actor=site.admin):
        return [each.id for each in site.core.content.pending_sets(actor, site.page(path).id)]

    later = site.stage(lambda content: content.delete("/a"))
    assert (pending("/a"), pending("/b")) == ([later, staged], [staged])
    assert pending("/a", site.add_user("ann", content_roots=["/a"])) == [later]
    site.sets.leave_out_all(site.admin, staged, ChangeFilter(path="/b"))
    site.sets.reject(site.admin, later)
    assert (pending("/a"), pending("/b")) == ([staged], [])
