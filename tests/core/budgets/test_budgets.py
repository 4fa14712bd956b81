import dataclasses
from datetime import UTC, datetime
from uuid import UUID

import pytest

from copydesk import ChatReply, Conflict, Message, ModelError, Usage
from copydesk.budgets.budget import Budget, Limit
from copydesk.runs.run import RunRequest, Turn
from copydesk.testing import call
from support.site import kind_named

EACH_CALL = Usage(900, 100)


def paid(reply):
    message = (
        Message("assistant", reply)
        if isinstance(reply, str)
        else Message("assistant", "", tool_calls=(reply,))
    )
    return ChatReply(message=message, finish_reason="stop", usage=EACH_CALL)


def stocked(site, pages=5):
    for number in range(pages):
        site.add_page(f"/p{number}", body="Some words here. " * 190)
    site.model.respond(lambda request: paid("A page."))
    return site


def resume(site, run, **limit):
    return site.finish(site.core.runs.resume(site.admin, UUID(run["id"]), Limit(**limit) if limit else None))


def test_a_sweep_pauses_with_its_work_kept_and_goes_on_when_given_more(any_site):
    site = stocked(any_site)
    run = site.run("describer", budget={"tokens": 2000}, concurrency=1)
    assert (run["status"], run["waiting"]["reason"], run["items"]["done"]) == ("waiting", "budget", 2)
    assert "2,000 of 2,000 tokens" in run["waiting"]["text"]
    assert len(site.changes(run["changeSetId"])) == 2
    with pytest.raises(Conflict, match="asks nothing"):
        site.answer(run, "go on")
    assert resume(site, run)["status"] == "waiting"
    run = resume(site, run, tokens=9000)
    assert (run["status"], len(site.changes(run["changeSetId"])), len(site.model.requests)) == (
        "completed",
        5,
        5,
    )


def test_many_pages_at_once_do_not_all_start_on_the_last_of_a_budget(site):
    run = stocked(site, 30).run("describer", budget={"tokens": 3000}, concurrency=16)
    assert (run["status"], run["items"]["failed"]) == ("waiting", 0)
    assert 3 <= run["items"]["done"] == len(site.model.requests) <= 4


def test_a_conversation_that_pauses_keeps_its_calls_and_its_draft(site):
    site.add_page("/a", title="A")
    site.model.script(paid(call("set_field", path="/a", field="title", value="B")), paid("Done."))
    run = site.run("assistant", "Go", budget={"tokens": 500})
    assert (run["status"], run["changeSetId"]) == ("waiting", None)
    site.apply(resume(site, run, tokens=5000))
    assert (site.page("/a").title, len(site.model.requests)) == ("B", 2)


def test_an_agents_budget_in_money_counts_all_its_runs(any_site):
    site = stocked(any_site)
    site.change("profile", "default", price={"input": 10, "output": 110})
    site.change("agent", "describer", budget={"cost": 0.05, "period": "day"})
    assert site.run("describer", limit=2)["cost"] == pytest.approx(0.04)
    run = site.run("describer", concurrency=1)
    assert run["items"]["done"] == 1
    assert "The daily budget of the agent 'describer' is spent: 0.06 of 0.05 USD" in run["waiting"]["text"]
    assert site.run("assistant", "Hi")["status"] == "completed"
    site.change("agent", "describer", budget={"cost": 1})
    assert resume(site, run)["items"]["done"] == 5


def test_a_request_cannot_lift_the_agents_budget_for_a_run(site):
    stocked(site).change("agent", "describer", runBudget={"tokens": 1000})
    run = resume(site, site.run("describer", budget={"tokens": 10**9}, concurrency=1), tokens=10**12)
    assert (run["items"]["done"], "runBudget" in run["waiting"]["text"]) == (1, True)


def test_a_users_budget_is_theirs_alone_and_ends_a_chat_turn(site):
    stocked(site).set_policy(userBudget={"tokens": 1000})
    editor, turns = site.add_user("ed"), site.core.turns
    assert site.finish(site.start("assistant", "Hi", editor))["status"] == "completed"
    assert "monthly budget of ed" in site.finish(site.start("describer", actor=editor))["waiting"]["text"]
    turn = turns.carry_out(turns.begin(editor, RunRequest(agent="assistant", prompt="Hi"), Turn()))
    assert (turn.status, turn.error.code) == ("failed", "budget")
    assert site.run("assistant", "Hi")["status"] == "completed"


def test_a_budget_in_money_says_when_it_cannot_count(site):
    run = stocked(site).run("assistant", "Hi", budget={"cost": 1})
    assert [
        "has no price" in event.data["message"] for event in site.events(run) if event.type == "warning"
    ] == [True]


def test_a_period_starts_afresh():
    moment, daily = datetime(2026, 3, 15, 9, 30, tzinfo=UTC), Budget(period="day")
    assert daily.start(moment) == datetime(2026, 3, 15, tzinfo=UTC)
    assert dataclasses.replace(daily, period="month").start(moment) == datetime(2026, 3, 1, tzinfo=UTC)


def test_the_command_line_pauses_and_resumes(home):
    home.set_up({f"{name}.md": "Words." for name in "abc"})
    paused = home.cli("run", "assistant", "Hi", "--each", "all", "--concurrency", 1, "--max-tokens", 1)
    assert ("1 done" in paused.stdout, "its work is kept" in paused.stderr) == (True, True)
    short = paused.stderr.split("copydesk runs resume ")[1][:8]
    assert "3 done" in home.cli("runs", "resume", short, "--max-tokens", 100_000).stdout


def test_deleting_an_agent_does_not_lift_its_budget(site):
    stocked(site).change("agent", "describer", runBudget={"tokens": 1000})
    run = site.run("describer", concurrency=1)
    site.core.definitions.delete(site.admin, kind_named("agent"), "describer")
    assert ("has been deleted" in resume(site, run)["error"]["message"], len(site.model.requests)) == (
        True,
        1,
    )


def test_a_call_that_times_out_in_silence_still_counts(site):
    site.model.script(ModelError("Silence.", code="timeout"), ModelError("No route.", code="unreachable"))
    assert [site.run("assistant", "word " * 4000)["usage"]["inputTokens"] > 5000 for _ in range(2)] == [
        True,
        False,
    ]
