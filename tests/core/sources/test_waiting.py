"""What happens to a page while its parcel waits."""

import dataclasses
from datetime import timedelta

import pytest

from copydesk.delivery.presenting import Reader
from copydesk.values import now
from support.sources import Elsewhere, lose_answer


@pytest.fixture
def far(site):
    source = Elsewhere(site)
    source.put("a", body="One.\n\nTwo.\n\nThree.\n", status="published")
    source.put("b", body="Bee.", status="draft")
    source.pulled()
    return source


@pytest.fixture
def junior(site):
    return site.add_user("jo", denied_rights=["publish"])


def apply(site, edit, actor=None):
    set_id = site.stage(edit)
    site.sets.apply(actor or site.admin, set_id)
    return set_id


def replacing(old, new):
    return lambda content: content.set_field("/a", "body", content.get("/a").fields["body"].replace(old, new))


def delivered(site):
    site.set_policy(delivery={"paths": ["/"]})
    return {page.path: page.fields["body"] for page in site.core.delivery.listing(Reader(file_url=str)).items}


def test_what_is_undone_before_it_goes_out_is_never_written(site, far, junior):
    def edit(content):
        replacing("One", "Uno")(content)
        content.create("/bad", {"body": "Rejected."})

    site.sets.undo(site.admin, apply(site, edit, junior))
    far.pushed_by_itself()
    assert (far.pushed().conflicts, far.writes, site.core.sources.status(site.admin, "far").unsent) == (
        [],
        [],
        0,
    )


def test_a_new_page_that_is_deleted_while_it_waits_is_not_created(site, far, junior):
    site.core.bin.put(site.admin, site.core.content.create(junior, "/c", {}).id)
    far.pushed_by_itself()
    assert (far.pushed().created, far.writes) == ([], [])


def test_a_publish_that_was_held_does_not_overtake_a_later_unpublish(site, far):
    ids = [site.edit("/b", body="Ours.").id]
    far.put("b", body="Theirs.")
    site.core.publishing.publish(site.admin, ids)
    far.pushed_by_itself()
    site.edit("/b", body="Theirs.")
    site.core.publishing.unpublish(site.admin, ids)
    far.pushed_by_itself()
    assert (far.entries["b"].status, site.page("/b").status) == ("draft", "draft")


def test_an_earlier_parcels_answer_does_not_publish_what_waits_to_be_unpublished(site, far):
    site.core.publishing.unpublish(site.admin, [site.edit("/a", body="Oops.").id])
    far.writes_left = 1
    far.pushed_by_itself()
    assert delivered(site) == {}


def test_a_schedule_that_a_live_page_cannot_keep_is_warned_of(site, far):
    site.core.publishing.publish(site.admin, [site.edit("/a", body="Soon.").id], now() + timedelta(days=9))
    assert "holds nothing back" in far.pushed().warnings[0]


@pytest.mark.parametrize("change", [{"protected": True}, {"status": "draft"}])
def test_a_conflict_does_not_keep_a_hidden_page_delivered(site, far, change):
    site.edit("/a", body="Uno.")
    far.put("a", body="Eins.", **change)
    assert far.pulled().conflicts
    assert delivered(site) == {}


@pytest.mark.parametrize("change", [{"protected": True}, {"status": "draft"}])
def test_nor_does_an_answer_that_the_page_cannot_take_yet(site, far, junior, change):
    apply(site, replacing("One", "Uno"))
    apply(site, replacing("Two", "Dos"), junior)
    far.put("a", **change)
    far.pushed_by_itself()
    assert delivered(site) == {}


def test_text_that_only_ever_had_a_password_is_not_delivered(site, far, junior):
    far.put("a", body="Secret.\n\nTwo.\n\nThree.\n", protected=True)
    far.pulled()
    apply(site, replacing("Three", "Tres"), junior)
    far.put("a", body="Public.\n\nTwo.\n\nThree.\n", protected=False)
    far.pulled()
    assert delivered(site) == {}
    far.pushed()
    assert delivered(site) == {"/a": "Public.\n\nTwo.\n\nTres.\n"}


def test_an_older_parcel_does_not_take_along_an_edit_that_must_wait(site, far, junior):
    apply(site, replacing("One", "Uno"))
    apply(site, replacing("Two", "Dos"), junior)
    far.put("a", body="One.\n\nTwo.\n\nDrei.\n")
    far.pulled()
    far.pushed_by_itself()
    assert far.writes == []
    far.pushed()
    assert far.bodies()["/a"] == "Uno.\n\nDos.\n\nDrei.\n"


def test_a_pull_does_not_take_a_write_that_got_no_answer_for_a_colleagues(site, far):
    set_id = apply(site, replacing("One", "Uno"))
    lose_answer(far)
    far.pushed_by_itself()
    site.sets.undo(site.admin, set_id)
    assert "had broken off" in far.pulled().warnings[0]
    far.pushed()
    assert far.bodies()["/a"] == site.page("/a").fields["body"] == "One.\n\nTwo.\n\nThree.\n"


def test_a_page_that_moves_into_the_root_is_created_there(site):
    blog = Elsewhere(site, root="/blog")
    blog.pulled()
    site.add_page("/drafts/x", body="X")
    apply(site, lambda content: content.move("/drafts/x", "/blog/x"))
    assert (blog.pushed_by_itself().created, blog.bodies()) == (["/blog/x"], {"/x": "X"})


def test_an_undone_deletion_meets_no_stale_path_and_a_juniors_restore_is_a_draft(site, far, junior):
    page = site.core.bin.put(site.admin, site.page("/a").id)
    far.entries["a"] = dataclasses.replace(far.entries["a"], path="/moved")
    far.pushed()
    site.core.bin.restore(junior, page.id)
    far.pushed()
    assert (set(far.bodies()), far.entries["a"].status) == (set(site.pages()), "draft")
