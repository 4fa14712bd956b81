"""The conflicts that are shown for an applied set must be those that its undo would meet."""

import pytest

from copydesk.errors import Conflict


def test_a_page_that_was_moved_before_its_delete_needs_the_new_path_back(any_site):
    site = any_site
    site.add_page("/old", body="Text")
    set_id = site.stage(lambda content: content.delete("/old"))
    site.core.links.move(site.admin, "/old", "/new")
    site.sets.apply(site.admin, set_id)

    site.add_page("/old", body="Another")
    assert site.sets.conflicts(site.admin, set_id) == []

    site.add_page("/new", body="A third")
    with pytest.raises(Conflict) as refusal:
        site.sets.undo(site.admin, set_id)
    assert site.sets.conflicts(site.admin, set_id) == refusal.value.clashes


def test_a_move_that_someone_had_already_made_needs_no_path_back(any_site):
    site = any_site
    site.add_page("/old", body="Text")
    set_id = site.stage(lambda content: content.move("/old", "/new"))
    site.core.links.move(site.admin, "/old", "/new")
    site.sets.apply(site.admin, set_id)
    site.add_page("/old", body="Another")

    assert site.sets.conflicts(site.admin, set_id) == []
    assert site.sets.undo(site.admin, set_id).status == "undone"
