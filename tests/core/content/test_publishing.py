from datetime import timedelta, timezone

import pytest

from copydesk import Conflict, Forbidden, InvalidInput, NotFound
from copydesk.values import now


def test_applying_and_undoing_leave_the_published_version_alone(any_site):
    publishing, admin, page = any_site.core.publishing, any_site.admin, any_site.add_page("/a", title="One")
    assert (page.status, publishing.publish(admin, [page.id])[0].status) == ("draft", "published")
    set_id = any_site.stage(lambda content: content.set_field("/a", "title", "Two"))
    any_site.sets.apply(admin, set_id)
    assert (any_site.page("/a").version, any_site.page("/a").published_version) == (2, 1)
    with pytest.raises(Conflict, match="version 2, not 1"):
        publishing.publish(admin, [page.id], version=1)
    publishing.publish(admin, [page.id], version=2)
    any_site.sets.undo(admin, set_id)
    assert any_site.page("/a").published_version == 2
    assert any_site.core.content.select(admin, ["status:published"]) == [page.id]
    publishing.unpublish(admin, [page.id])
    assert any_site.core.content.select(admin, ["status:draft"]) == [page.id]
    logged = [entry.action for entry in any_site.audited("change") if "publish" in entry.action]
    assert logged == ["content.publish", "content.publish", "content.unpublish"]


def test_the_version_that_was_scheduled_is_published_when_its_time_comes(any_site, monkeypatch):
    publishing, admin, page = any_site.core.publishing, any_site.admin, any_site.add_page("/a")
    soon = (now() + timedelta(hours=1)).astimezone(timezone(timedelta(hours=-9)))
    assert publishing.publish(admin, [page.id], soon)[0].status == "scheduled"
    any_site.edit("/a", title="Not yet reviewed")
    publishing.publish_due(admin)
    assert (any_site.page("/a").status, any_site.page("/a").scheduled_at) == ("scheduled", soon)
    monkeypatch.setattr("copydesk.content.publishing.now", lambda: soon)
    publishing.publish_due(admin)
    page = any_site.page("/a")
    assert (page.published_version, page.published_at, page.scheduled_at) == (1, soon, None)
    with pytest.raises(InvalidInput, match="has passed"):
        publishing.publish(admin, [page.id], soon)


def test_publishing_is_a_right_of_its_own_and_only_for_the_site(site):
    publishing, page = site.core.publishing, site.add_page("/a")
    for actor in site.add_user("junior", denied_rights=["publish"]), site.add_user("vi", "viewer"):
        for deed in publishing.publish, publishing.unpublish:
            with pytest.raises(Forbidden):
                deed(actor, [page.id])
    with pytest.raises(NotFound):
        publishing.publish(site.add_user("ed", content_roots=["/news"]), [page.id])
    with pytest.raises(InvalidInput, match="private"):
        publishing.publish(site.admin, [site.core.content.create(site.admin, "/diary", {}, "private").id])
