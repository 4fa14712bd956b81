import dataclasses
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from copydesk import Conflict, Forbidden, InvalidInput, NotFound
from copydesk.schedules import firing, service
from copydesk.values import now
from support.scheduling import ring, run_of, schedule, schedules_of
from support.services import until


def test_it_runs_as_its_user_and_is_logged(any_site):
    site, ed = any_site, any_site.add_user("ed")
    saved = schedule(site, ed, time_zone="Asia/Tokyo", name="Weekly")
    assert (saved.next_at.weekday(), saved.next_at.hour) == (0, 0)
    site.model.script("Reported.")
    run = site.finish(run_of(site, ring(site, saved)))
    assert (run["userId"], run["title"], run["output"]) == (str(ed.id), "Weekly", "Reported.")
    assert [each.status for each in schedules_of(site, ed).firings(saved.id)] == ["completed"]
    assert schedules_of(site, ed).get(saved.id).next_at == saved.next_at + timedelta(days=7)


def test_a_timer_that_rings_many_times_at_once_fires_once(any_site):
    saved = schedule(any_site)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: any_site.core.starter.ring(saved.id, saved.next_at), range(6)))
    assert len(schedules_of(any_site).firings(saved.id)) == 1


def test_all_the_times_that_were_missed_fire_once(site, monkeypatch):
    saved, later = schedule(site, when="0 * * * *"), now() + timedelta(days=3)
    monkeypatch.setattr(firing, "now", lambda: later)
    for _ in range(2):
        site.core.starter.ring_overdue()
    [only] = schedules_of(site).firings(saved.id)
    assert only.note.startswith("Late: it was due on")
    assert later < schedules_of(site).get(saved.id).next_at <= later + timedelta(hours=1)


def test_the_timer_of_one_that_was_changed_paused_or_removed_does_nothing(site):
    own = schedules_of(site)
    changed, paused, removed = (schedule(site) for _ in range(3))
    own.save(dataclasses.replace(changed, when="0 10 * * MON"), changed.id)
    own.pause(paused.id)
    own.remove(removed.id)
    for each in (changed, paused, removed):
        site.core.starter.ring(each.id, each.next_at)
    assert site.core.runs.listing(site.admin).total == 0


def test_a_one_off_fires_once_and_can_then_still_be_renamed(site):
    saved = schedule(site, when="in 1 hour")
    assert ring(site, saved).run_id
    renamed = schedules_of(site).save(dataclasses.replace(saved, name="Done"), saved.id)
    assert (renamed.name, renamed.next_at) == ("Done", None)


def test_it_is_skipped_while_its_last_run_is_under_way(any_site, monkeypatch):
    monkeypatch.setattr(firing, "KEPT_FIRINGS", 2)
    saved = schedule(any_site)
    first = ring(any_site, saved)
    assert [ring(any_site, saved).note for _ in range(4)] == ["Skipped. Its last run is still under way."] * 4
    with pytest.raises(Conflict):
        schedules_of(any_site).run_now(saved.id)
    any_site.core.runs.cancel(any_site.admin, first.run_id)
    assert ring(any_site, saved).run_id
    assert len(schedules_of(any_site).firings(saved.id)) == 2


def test_rights_count_as_they_are_when_it_fires(site):
    saved = schedule(site, site.add_user("ed"))
    site.change("agent", "assistant", groupIds=["00000000-0000-0000-0000-000000000001"])
    refused = ring(site, saved)
    assert refused.run_id is None
    assert "limited to groups" in refused.note
    assert schedules_of(site).get(saved.id).next_at > saved.next_at


def test_it_follows_its_agent_through_a_change_of_alias(site):
    site.add_agent("clerk")
    saved = schedule(site, agent="clerk")
    site.change("agent", "clerk", alias="scribe")
    assert schedules_of(site).get(saved.id).agent == "scribe"
    assert run_of(site, ring(site, saved)).feature.alias == "scribe"


def test_others_do_not_see_it_and_an_admin_cannot_make_it_do_something_else(site):
    saved, other = schedule(site, site.add_user("ed")), site.add_user("flo")
    for act in ("get", "pause", "remove", "run_now", "firings"):
        with pytest.raises(NotFound):
            getattr(schedules_of(site, other), act)(saved.id)
    with pytest.raises(Forbidden):
        schedules_of(site, other).all(of_everyone=True)
    for act in (lambda own: own.save(saved, saved.id), lambda own: own.run_now(saved.id)):
        with pytest.raises(InvalidInput, match="only pause or remove"):
            act(schedules_of(site))
    assert not schedules_of(site).pause(saved.id).is_active


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"when": "2020-01-01 09:00"}, r"It is now \w+day"),
        ({"prompt": ""}, "needs a prompt"),
        ({"prompt": "x" * 20_001}, "prompt"),
        ({"each": ["wrong:x"]}, "not a selector"),
        ({"time_zone": "Mars/Olympus"}, "no time zone"),
        ({"when": "0001-01-01T00:00+00:00", "time_zone": "America/New_York"}, "is no time"),
    ],
    ids=range(6),
)
def test_one_that_could_not_run_is_refused_at_once(site, fields, message):
    with pytest.raises(InvalidInput, match=message):
        schedule(site, **fields)
    assert schedules_of(site).all() == []


def test_a_viewer_has_none_and_an_editor_only_so_many(site, monkeypatch):
    with pytest.raises(Forbidden):
        schedule(site, site.add_user("vi", "viewer"))
    monkeypatch.setattr(service, "MAX_SCHEDULES", 1)
    ring(site, schedule(site, when="in 1 hour"))
    schedule(site)
    with pytest.raises(InvalidInput, match="Remove one"):
        schedule(site)


def test_a_new_one_takes_the_users_time_zone(site):
    schedules_of(site).choose_time_zone("america/lima")
    assert schedule(site, time_zone="").time_zone == "America/Lima"


def test_the_engines_timer_outlasts_a_restart(any_site, monkeypatch):
    site = any_site
    monkeypatch.setattr(firing, "OVERDUE", timedelta(days=1))  # So that nothing else can have fired it.
    site.model.script("Reported.")
    site.core.worker.start()
    saved = schedule(site, when=(now() + timedelta(seconds=6)).isoformat())

    def is_set():
        with site.core.database.read() as uow:
            return not uow.outbox.waiting("run.queued")

    until(is_set)
    site.core.worker.stop()
    site.core.worker.start()
    until(lambda: [each.status for each in schedules_of(site).firings(saved.id)] == ["completed"])
    assert schedules_of(site).firings(saved.id)[0].at >= saved.next_at - timedelta(seconds=1)


def test_a_paused_one_off_cannot_be_resumed_after_its_time(site, monkeypatch):
    saved, later = schedule(site, when="in 1 hour"), now() + timedelta(days=1)
    schedules_of(site).pause(saved.id)
    monkeypatch.setattr(service, "now", lambda: later)
    with pytest.raises(InvalidInput, match="does not lie ahead"):
        schedules_of(site).save(saved, saved.id)
