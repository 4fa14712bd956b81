import dataclasses
from datetime import timedelta

import pytest

from copydesk import Conflict, Forbidden, InvalidInput
from copydesk.changesets import scheduling
from copydesk.values import now

HOUR = timedelta(hours=1)


@pytest.fixture
def staged(any_site):
    any_site.add_page("/a/b", title="Old")
    return any_site.stage(lambda content: content.set_field("/a/b", "title", "New"))


@pytest.fixture
def wait(any_site, monkeypatch):
    def two_hours():
        monkeypatch.setattr(scheduling, "now", lambda: now() + 2 * HOUR)
        any_site.sets.apply_due()

    return two_hours


def test_a_set_is_applied_once_at_its_time_in_the_name_of_who_scheduled_it(any_site, staged, wait):
    site, ann = any_site, any_site.add_user("ann")
    site.sets.schedule(ann, staged, now() + HOUR)
    site.sets.apply_due()
    assert site.page("/a/b").title == "Old"
    wait()
    wait()
    summary = site.sets.get(ann, staged)
    assert (summary.status, summary.decided_by, summary.scheduled_at) == ("applied", ann.id, None)
    assert (site.page("/a/b").title, site.page("/a/b").version) == ("New", 2)
    logged = [(e.action, e.user_name) for e in site.audited("change") if e.entity_type == "changeset"]
    assert logged == [("changeset.schedule", "ann"), ("changeset.apply", "ann")]


@pytest.mark.parametrize(
    ("meanwhile", "reason"),
    [
        (lambda site, staged: site.edit("/a/b", title="Mine"), "1 conflict"),
        (lambda site, s: site.sets.amend(site.admin, s, site.changes(s)[0].id, "Later"), "was changed after"),
        (lambda site, staged: regroup(site, deniedRights=["apply"]), "may not review"),
        (lambda site, staged: regroup(site, contentRoots=["/z"]), "no longer reaches"),
    ],
)
def test_what_stops_it_leaves_it_pending_with_the_reason(any_site, staged, wait, meanwhile, reason):
    site = any_site
    site.sets.schedule(site.add_user("ann", content_roots=["/a"]), staged, now() + HOUR)
    meanwhile(site, staged)
    before = site.pages()
    wait()
    summary = site.sets.get(site.admin, staged)
    assert (summary.status, summary.scheduled_at, site.pages()) == ("pending", None, before)
    assert reason in summary.schedule_failure
    assert [e.error_message for e in site.audited("change") if e.status == "Failed"] == [
        summary.schedule_failure
    ]


def regroup(site, **fields):
    site.core.accounts.groups.change(site.admin, "ann", fields)


@pytest.mark.parametrize("deed", ["call_off", "reject"])
def test_it_can_be_called_off(any_site, staged, wait, deed):
    any_site.sets.schedule(any_site.admin, staged, now() + HOUR)
    assert getattr(any_site.sets, deed)(any_site.admin, staged).scheduled_at is None
    wait()
    assert any_site.page("/a/b").title == "Old"


def test_what_could_not_be_applied_now_cannot_be_scheduled(any_site, staged):
    site, soon = any_site, now() + HOUR
    for at in now() - HOUR, soon.replace(year=9999), soon.replace(tzinfo=None):
        with pytest.raises(InvalidInput):
            site.sets.schedule(site.admin, staged, at)
    with pytest.raises(InvalidInput, match="token expires"):
        site.sets.schedule(dataclasses.replace(site.admin, expires_at=now()), staged, soon)
    with pytest.raises(Forbidden):
        site.sets.schedule(site.add_user("vi", "viewer"), staged, soon)
    with pytest.raises(Conflict, match="changed since"):
        site.sets.schedule(site.admin, staged, soon, revision=0)
    site.edit("/a/b", title="Mine")
    with pytest.raises(Conflict, match="1 conflict"):
        site.sets.schedule(site.admin, staged, soon)
