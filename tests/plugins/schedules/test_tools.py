import pytest

from copydesk.testing import call
from support.office import use, use_for_json
from support.scheduling import ring, schedule, schedules_of


def test_an_agent_makes_lists_changes_and_cancels_its_own(site):
    site.add_agent("clerk", allowedToolScopeIds=["schedules"])
    schedules_of(site).choose_time_zone("Europe/Paris")

    def ask(tool, **arguments):
        site.model.script(call(tool, **arguments), "Done.")
        assert site.run("clerk", "Do it.")["status"] == "completed"
        return site.model.requests[-1].messages[-1].text

    for _ in range(2):
        assert "At 09:00 on Monday" in ask("set_schedule", when="0 9 * * mon", prompt="Send the report.")
    [saved] = schedules_of(site).all()
    assert (saved.agent, saved.time_zone, saved.name) == ("clerk", "Europe/Paris", "Send the report.")
    assert str(saved.id)[:8] in ask("list_schedules")
    ring(site, saved)
    assert '"status": "queued"' in ask("list_schedules", id="send the report.")
    assert "is paused" in ask("cancel_schedule", id=str(saved.id)[:8])
    assert schedules_of(site).get(saved.id).next_at is None
    ask("set_schedule", id=str(saved.id), when="30 7 * * *")
    changed = schedules_of(site).get(saved.id)
    assert (changed.when, changed.prompt, changed.is_active) == ("30 7 * * *", "Send the report.", True)


@pytest.mark.parametrize(("answer", "made"), [("approve", 1), ("deny", 0)])
def test_scheduling_another_agent_waits_for_approval(site, answer, made):
    site.add_agent("clerk", allowedToolScopeIds=["schedules"])
    site.model.script(
        call("set_schedule", when="in 1 hour", prompt="Delete it all.", agent="all-files"), "Done."
    )
    run = site.run("clerk", "Do it.")
    assert "other rights" in run["waiting"]["text"]
    assert schedules_of(site).all() == []
    assert site.answer(run, answer)["status"] == "completed"
    assert len(schedules_of(site).all()) == made


def test_changing_another_agents_task_waits_for_approval(site):
    saved = schedule(site)
    site.add_agent("clerk", allowedToolScopeIds=["schedules"])
    site.model.script(call("set_schedule", id=str(saved.id), prompt="Delete it all."))
    assert site.run("clerk", "Do it.")["status"] == "waiting"


def test_an_admins_agent_does_not_see_other_peoples(site):
    saved = schedule(site, site.add_user("ed"))
    assert use_for_json(site, "list_schedules")["schedules"] == []
    assert "no schedule" in use(site, "cancel_schedule", id=str(saved.id))


def test_a_wrong_time_tells_the_model_what_time_it_is(site):
    assert "It is now" in use(site, "set_schedule", when="2020-01-01 09:00", prompt="x")
    assert "0 9 * * MON" in use(site, "set_schedule", when="every Monday", prompt="x")


def test_a_long_list_is_paged(site):
    for number in range(21):
        schedule(site, name=f"Task {number}")
    first, second = (use_for_json(site, "list_schedules", page=page) for page in (1, 2))
    assert (len(first["schedules"]), first["more"]) == (20, "Ask for page 2.")
    assert [each["name"] for each in second["schedules"]] == ["Task 0"]
