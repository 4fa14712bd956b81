"""Agents that apply their changes at once."""

from uuid import UUID

import pytest

from copydesk.agents.agent import AGENT
from copydesk.runs import journal
from copydesk.runs.run import RunRequest, Turn


class Crash(KeyboardInterrupt):
    """Leaves the run as a killed process would."""


def add_writer(site, then=lambda flow: None, alias="writer", path="/a", at_once=True):
    """An agent that retitles a page, and then does something else."""

    def work(flow):
        flow.step("retitle", lambda step: (step.content.set_field(path, "title", "New"), None)[1])
        then(flow)

    site.add_page(path, title="Old")
    site.add_workflow(work, alias)
    site.change("agent", alias, applyAtOnce=at_once)


def ask(flow):
    flow.ask("more", "More?")


def fate(site, run):
    return run["status"], site.sets.get(site.admin, UUID(run["changeSetId"])).status, site.page("/a").title


def warnings(site, run):
    return [event.data["message"] for event in site.events(run) if event.type == "warning"]


def turn(site, agent, **options):
    return site.finish(
        site.core.turns.begin(site.admin, RunRequest(agent=agent), Turn(**options), thread="t")
    )


def test_it_is_applied_as_its_user_and_can_be_undone(any_site):
    site, eve = any_site, any_site.add_user("eve")
    add_writer(site)
    run = site.finish(site.start("writer", actor=eve))
    assert (fate(site, run), warnings(site, run)) == (("completed", "applied", "New"), [])
    assert site.sets.get(eve, UUID(run["changeSetId"])).decided_by == eve.id
    site.sets.undo(eve, UUID(run["changeSetId"]))
    assert site.page("/a").title == "Old"


def test_a_run_that_stages_nothing_just_completes(site):
    site.add_workflow(lambda flow: None)
    site.change("agent", "flow", applyAtOnce=True)
    run = site.run("flow")
    assert (run["status"], run["changeSetId"], warnings(site, run)) == ("completed", None, [])


def test_only_a_run_that_completes_applies(site):
    add_writer(site, lambda flow: 1 / int(flow.ask("divisor", "By what?")))
    waiting = site.run("writer")
    assert fate(site, waiting) == ("waiting", "pending", "Old")
    assert fate(site, site.answer(waiting, "0")) == ("failed", "pending", "Old")
    assert fate(site, site.answer(site.run("writer"), "1")) == ("completed", "applied", "New")


def test_a_cancel_at_the_last_moment_applies_nothing(site):
    add_writer(site, lambda flow: site.core.runs.cancel(site.admin, started.id))
    started = site.start("writer")
    assert fate(site, site.finish(started)) == ("cancelled", "pending", "Old")


def change_group(**fields):
    return lambda site: site.core.accounts.groups.change(site.admin, "eve", fields)


@pytest.mark.parametrize(
    ("meanwhile", "reason"),
    [
        (change_group(deniedRights=["apply"]), "eve may not review changes"),
        (change_group(contentRoots=["/b"]), "no longer reaches"),
        (lambda site: site.set_policy(secondReviewerPaths=["/a"]), "needs a second reviewer"),
        (lambda site: site.change("agent", "writer", applyAtOnce=False), "no longer applies at once"),
        (lambda site: site.core.definitions.delete(site.admin, AGENT, "writer"), "no longer applies at once"),
        (lambda site: site.change("agent", "writer", isActive=False), "switched off"),
    ],
)
def test_what_holds_when_the_run_ends_decides(site, meanwhile, reason):
    add_writer(site, lambda flow: meanwhile(site))
    run = site.finish(site.start("writer", actor=site.add_user("eve", content_roots=["/a"])))
    (warning,) = warnings(site, run)
    assert (fate(site, run), reason in warning) == (("completed", "pending", "Old"), True), warning


def test_a_conflict_leaves_it_pending(any_site):
    add_writer(any_site, lambda flow: any_site.edit("/a", title="Mine"))
    run = any_site.run("writer")
    assert fate(any_site, run) == ("completed", "pending", "Mine")
    assert "1 conflict" in warnings(any_site, run)[0]


def test_a_run_that_began_without_the_setting_is_reviewed(site):
    add_writer(site, lambda flow: site.change("agent", "writer", applyAtOnce=True), at_once=False)
    assert fate(site, site.run("writer")) == ("completed", "pending", "Old")


def test_a_crash_while_completing_applies_nothing_and_the_replay_applies_once(any_site, monkeypatch):
    def die(*_, **__):
        raise Crash

    add_writer(any_site)
    started, version = any_site.start("writer"), any_site.page("/a").version
    with monkeypatch.context() as patch:
        patch.setattr(journal, "transition", die)
        with pytest.raises(Crash):
            any_site.finish(started)
    assert any_site.page("/a").title == "Old"
    for _ in range(2):
        assert fate(any_site, any_site.finish(started)) == ("completed", "applied", "New")
    assert any_site.page("/a").version == version + 1


def test_a_turn_applies_what_it_staged_before_it_waited(any_site):
    add_writer(any_site, ask)
    assert fate(any_site, any_site.answer(turn(any_site, "writer"), "No")) == ("completed", "applied", "New")


@pytest.mark.parametrize("other_is_first", [True, False])
def test_a_turn_never_applies_what_another_staged(site, other_is_first):
    add_writer(site, ask)
    add_writer(site, alias="other", path="/b", at_once=False)
    order = ["other", "writer"] if other_is_first else ["writer", "other"]
    run = site.answer({agent: turn(site, agent) for agent in order}["writer"], "No")
    assert (fate(site, run), site.page("/b").title) == (("completed", "pending", "Old"), "Old")
    assert "another turn" in warnings(site, run)[0]


def test_a_turn_that_stages_nothing_leaves_the_set_of_its_thread_alone(site):
    add_writer(site, at_once=False)
    site.add_workflow(lambda flow: None)
    site.change("agent", "flow", applyAtOnce=True)
    first, second = turn(site, "writer"), turn(site, "flow")
    assert (fate(site, first), warnings(site, second)) == (("completed", "pending", "Old"), [])


def test_a_rehearsal_applies_nothing(site):
    add_writer(site)
    assert turn(site, "writer", is_rehearsal=True)["changeSetId"] is None
    assert site.page("/a").title == "Old"
