import dataclasses
from datetime import timedelta

import pytest

from copydesk import Conflict, CopydeskError
from copydesk.sources import queue
from copydesk.sources.definition import SOURCE
from copydesk.values import now
from support.sources import Elsewhere


def apply(site, edit, actor=None):
    set_id = site.stage(edit)
    site.sets.apply(actor or site.admin, set_id)
    return set_id


def replacing(old, new, *paths):
    def edit(content):
        for path in paths or ["/a"]:
            content.set_field(path, "body", content.get(path).fields["body"].replace(old, new))

    return edit


def unsent(site):
    return site.core.sources.status(site.admin, "far").unsent


def test_an_applied_change_and_its_undo_go_out_around_an_edit_made_there(any_site, far):
    set_id = apply(any_site, replacing("One", "Uno"))
    far.put("a", body="One.\n\nDos.\n")
    assert far.pushed_by_itself().updated == ["/a"]
    assert far.bodies()["/a"] == any_site.page("/a").fields["body"] == "Uno.\n\nDos.\n"
    any_site.sets.undo(any_site.admin, set_id)
    far.pushed_by_itself()
    assert far.bodies()["/a"] == "One.\n\nDos.\n"
    assert [(push.change_set_id, push.is_undo) for push, _ in far.pushes] == [(set_id, False), (set_id, True)]
    assert (far.pushed_by_itself(), unsent(any_site), far.pulled().updated) == (None, 0, [])


def test_each_change_set_is_a_push_of_its_own_however_late(any_site, far):
    apply(any_site, replacing("One", "Uno"))
    apply(any_site, replacing("Two", "Dos"))
    far.put("a", body="One.\n\nTwo.\n\nThree.\n")
    far.pushed_by_itself()
    assert [held["/a"] for _, held in far.pushes] == ["Uno.\n\nTwo.\n\nThree.\n", "Uno.\n\nDos.\n\nThree.\n"]
    assert any_site.page("/a").fields["body"] == far.bodies()["/a"]


def test_a_waiting_push_does_not_take_back_what_was_pulled_meanwhile(any_site, far):
    apply(any_site, replacing("One", "Uno"))
    far.put("a", body="One.\n\nDos.\n")
    far.pulled()
    far.pushed_by_itself()
    assert far.bodies()["/a"] == "Uno.\n\nDos.\n"


def test_a_push_that_breaks_says_what_went_out_and_finishes_when_repeated(any_site, far, monkeypatch):
    apply(any_site, replacing(".", "!", "/a", "/b"))
    far.writes_left = 1
    report = far.pushed_by_itself()
    assert (report.updated, report.error, unsent(any_site), far.pushes) == (
        ["/a"],
        "The line went dead.",
        1,
        [],
    )
    far.writes_left = None
    assert far.pushed_by_itself() is None
    monkeypatch.setattr("copydesk.sources.service.now", lambda: now() + timedelta(minutes=1))
    assert far.pushed_by_itself().updated == ["/b"]
    assert (len(far.writes), [push.keys for push, _ in far.pushes], unsent(any_site)) == (2, [["a", "b"]], 0)


@pytest.mark.parametrize("defers", [False, True])
def test_a_push_that_was_not_finished_is_finished_later(any_site, far, defers):
    def refuse(push):
        raise CopydeskError("The commit failed.")

    apply(any_site, replacing("One", "Uno"))
    far.defers_writes, far.finish = defers, refuse
    report = far.pushed()
    assert (report.error, report.updated) == ("The commit failed.", [] if defers else ["/a"])
    del far.finish
    assert (far.pushed().error, [push.keys for push, _ in far.pushes]) == (None, [["a"]])


def test_a_conflict_waits_while_the_rest_goes_and_an_edit_settles_it(any_site, far):
    apply(any_site, replacing(".", "!", "/a", "/b"))
    far.put("b", body="Bee?")
    report = far.pushed_by_itself()
    assert (report.updated, [clash.path for clash in report.conflicts]) == (["/a"], ["/b"])
    assert far.bodies()["/b"] == "Bee?"
    any_site.edit("/b", body="Bee?")
    assert far.pushed_by_itself().conflicts == []
    with any_site.core.database.read() as uow:
        assert [queue.waiting_parcels(uow, s.id) for s in queue.connected_sources(uow)] == [{}]


def test_creating_moving_and_deleting_go_out_and_are_undone(any_site, far):
    def rearrange(content):
        content.create("/c", {"body": "Sea."})
        content.move("/a", "/x/a")
        content.delete("/b")

    before, set_id = far.bodies(), apply(any_site, rearrange)
    report = far.pushed_by_itself()
    assert (report.created, report.updated, report.deleted) == (["/c"], ["/x/a"], ["/b"])
    assert far.bodies() == {"/x/a": before["/a"], "/c": "Sea."}
    any_site.sets.undo(any_site.admin, set_id)
    far.pushed_by_itself()
    assert (far.bodies(), sorted(far.entries), unsent(any_site)) == (before, ["a", "b"], 0)


def test_only_new_pages_below_the_deepest_root_are_created_there(any_site):
    any_site.add_page("/older")
    far, blog = Elsewhere(any_site), Elsewhere(any_site, "blog", root="/blog")
    far.pulled(), blog.pulled()
    any_site.add_page("/blog/new", body="Hi.")
    any_site.add_page("/top", body="Ho.")
    any_site.edit("/older", body="Stays here.")
    far.pushed(), blog.pushed()
    assert (far.bodies(), blog.bodies()) == ({"/top": "Ho."}, {"/new": "Hi."})
    assert blog.writes[0].status == "draft"


def test_the_answer_becomes_the_base(any_site, far):
    def tidy(entry):
        return dataclasses.replace(entry, fields={"body": entry.fields["body"].replace("&", "&amp;")})

    far.on_save = tidy
    any_site.edit("/b", body="Bee & wasp.", note="Only here.")
    warnings = far.pushed_by_itself().warnings
    assert any_site.page("/b").fields == {"body": "Bee &amp; wasp.", "note": "Only here."}
    assert ("changed the body" in warnings[0], "no place for the note" in warnings[1]) == (True, True)
    assert (unsent(any_site), far.pulled().updated) == (0, [])


def test_an_edit_that_the_push_overwrote_is_put_back(any_site, far):
    apply(any_site, replacing("One", "Uno"))
    far.lost.append(dataclasses.replace(far.entries["a"], fields={"body": "One.\n\nDos.\n"}))
    assert "was put back" in far.pushed_by_itself().warnings[0]
    assert far.bodies()["/a"] == any_site.page("/a").fields["body"] == "Uno.\n\nDos.\n"


def test_what_was_edited_there_is_not_deleted_nor_what_was_deleted_there_recreated(any_site, far):
    apply(any_site, lambda content: (content.delete("/a"), content.set_field("/b", "body", "Wasp.")))
    far.put("a", body="Theirs.")
    del far.entries["b"]
    assert (len(far.pushed().conflicts), far.bodies()) == (2, {"/a": "Theirs."})
    assert (far.pushed("ours").conflicts, far.bodies()) == ([], {"/b": "Wasp."})


def test_a_change_waits_for_someone_who_may_publish_or_for_a_push_by_hand(any_site, far):
    apply(any_site, replacing("One", "Uno"), any_site.add_user("junior", denied_rights=["publish"]))
    assert (far.pushed_by_itself(), unsent(any_site)) == (None, 1)
    any_site.edit("/b", body="Wasp.")
    assert far.pushed_by_itself().updated == ["/b"]
    any_site.change("source", "far", pushAtOnce=False)
    any_site.edit("/b", body="Ant.")
    assert far.pushed_by_itself() is None
    assert far.pushed().updated == ["/a", "/b"]


def test_publishing_goes_out_but_a_schedule_that_fires_here_does_not(any_site, far, monkeypatch):
    core, admin, later = any_site.core, any_site.admin, now() + timedelta(hours=1)
    far.put("a", status="draft")
    far.put("b", status="draft")
    far.pulled()
    core.publishing.publish(admin, [any_site.page("/a").id])
    core.publishing.publish(admin, [any_site.page("/b").id], later)
    far.pushed_by_itself()
    assert [(e.status, e.publish_at) for e in far.entries.values()] == [
        ("published", None),
        ("scheduled", later),
    ]
    far.put("b", status="draft")
    monkeypatch.setattr("copydesk.content.publishing.now", lambda: later)
    core.publishing.publish_due(admin)
    core.publishing.unpublish(admin, [any_site.page("/a").id])
    far.pushed()
    assert [entry.status for entry in far.entries.values()] == ["draft", "draft"]


def test_a_page_that_the_source_still_has_cannot_be_purged(any_site, far):
    page = any_site.core.bin.put(any_site.admin, any_site.page("/a").id)
    with pytest.raises(Conflict, match="Push first"):
        any_site.core.bin.purge(any_site.admin, [page.id])
    far.pushed()
    any_site.core.bin.purge(any_site.admin, [page.id])
    assert (far.pulled().created, list(any_site.pages())) == ([], ["/b"])


def test_what_the_source_altered_or_added_does_not_stand_in_the_way_of_an_undo(any_site, far):
    def tidy(entry):
        fields = entry.fields | {"body": entry.fields["body"].replace("&", "&amp;"), "link": entry.path}
        return dataclasses.replace(entry, path=entry.path.lower(), fields=fields)

    def edit(content):
        replacing("One", "Salt & pepper")(content)
        content.create("/New", {"body": "This & that."})
        content.move("/b", "/Wasp")

    far.on_save, set_id = tidy, apply(any_site, edit)
    far.put("a", body="One.\n\nDos.\n")
    far.pushed_by_itself()
    assert list(any_site.pages()) == ["/a", "/new", "/wasp"]
    any_site.sets.undo(any_site.admin, set_id)
    assert far.pushed_by_itself().conflicts == []
    assert far.bodies() == {"/a": "One.\n\nDos.\n", "/b": "Bee."}


def test_a_new_page_that_waits_goes_out_with_a_later_edit_that_need_not(any_site, far):
    junior = any_site.add_user("junior", denied_rights=["publish"])
    any_site.core.content.create(junior, "/c", {"body": "Sea."})
    any_site.edit("/c", body="See.")
    assert (far.pushed_by_itself().created, far.pushed().created, far.bodies()["/c"]) == (["/c"], [], "See.")


def test_what_waited_for_a_source_goes_when_it_is_disconnected(any_site, far):
    any_site.edit("/b", body="Wasp.")
    any_site.core.definitions.delete(any_site.admin, SOURCE, "far")
    any_site.core.sources.tidy(any_site.admin)
    assert (far.pushed_by_itself(), far.writes) == (None, [])
    with any_site.core.database.read() as uow:
        assert uow.outbox.topics() == []
