import io
import os

import pytest

from copydesk import Conflict, Forbidden, NotFound
from copydesk.media.service import Upload


def test_a_deleted_page_comes_back_with_its_history_where_there_is_room(any_site):
    core, admin, page = any_site.core, any_site.admin, any_site.add_page("/a", title="Kite")
    core.publishing.publish(admin, [page.id])
    core.bin.put(admin, page.id)
    assert ([each.id for each in core.bin.listing(admin).items], core.search.find(admin, "kite")) == (
        [page.id],
        [],
    )
    any_site.add_page("/a")
    with pytest.raises(Conflict, match="already a page at /a"):
        core.bin.restore(admin, page.id)
    back = core.bin.restore(admin, page.id, "/b")
    assert (back.version, back.status, core.bin.listing(admin).total) == (3, "published", 0)
    assert [hit.path for hit in core.search.find(admin, "kite")] == ["/b"]


def test_the_bin_keeps_to_reach_and_rights(site):
    core, page = site.core, site.add_page("/hr/pay")
    core.publishing.publish(site.admin, [page.id])
    core.bin.put(site.admin, page.id)
    outsider = site.add_user("out", content_roots=["/news"])
    junior = site.add_user("junior", content_roots=["/hr"], denied_rights=["publish"])
    assert core.bin.listing(outsider).total == 0
    with pytest.raises(NotFound):
        core.bin.restore(outsider, page.id, "/news/pay")
    with pytest.raises(Forbidden):
        core.bin.restore(junior, page.id, "/news/pay")
    with pytest.raises(Forbidden):
        core.bin.purge(junior, [page.id])
    core.bin.restore(junior, page.id)
    assert site.page("/hr/pay").status == "draft"
    with pytest.raises(NotFound, match="in the bin"):
        core.bin.purge(site.admin, [page.id])


def test_a_purged_page_cannot_be_undone_into_a_blank_one(any_site):
    page = any_site.add_page("/a", title="A")
    set_id = any_site.stage(lambda content: content.delete("/a"))
    any_site.sets.apply(any_site.admin, set_id)
    any_site.core.bin.purge(any_site.admin, [page.id])
    with pytest.raises(Conflict) as refusal:
        any_site.sets.undo(any_site.admin, set_id)
    assert ("for good" in refusal.value.clashes[0].reason, any_site.pages()) == (True, {})


def test_a_file_goes_with_the_last_item_that_has_it(any_site):
    core, admin = any_site.core, any_site.admin
    items = [core.media.upload(admin, Upload(name=name), io.BytesIO(b"same")) for name in ("a.png", "b.png")]
    blob = core.media.file(admin, items[0].id)[1]
    os.utime(blob, (0, 0))
    for item in items:
        assert blob.exists()
        core.bin.purge(admin, [core.bin.put(admin, item.id).id])
    assert not blob.exists()
