"""From a goal to a plan."""

import json

import pytest

from copydesk import ChatReply, Message
from support.teaming import DIAMOND, plan, statuses, task

CYCLE = plan(task("a", "b"), task("b", "a"))


def test_the_orchestrator_turns_a_goal_into_roles_and_tasks_for_its_team(teams, players):
    players.plans = [f"Here you are:\n```json\n{json.dumps({'tasks': DIAMOND['tasks']})}\n```"]

    session = teams.run(planOnly=True, files=[{"name": "facts.txt", "content": "It sails in May."}])

    asked = players.read_by(None)
    for part in "You lead a team", "Launch the ferry", "team-writer: Writer. Writes and", "It sails in May.":
        assert part in asked
    assert (session["status"], session["waitingFor"], session["planIsEditable"]) == ("paused", "resume", True)
    assert session["plan"]["high_level_goal"] == "Launch the ferry"
    assert [role["title"] for role in session["plan"]["roles"]] == ["Writer", "Designer"]
    assert statuses(session) == {"a": "ready", "b": "pending", "c": "pending", "d": "pending"}
    assert players.calls == {None: 1}


@pytest.mark.parametrize(
    ("first", "fault"),
    [
        (CYCLE, "wait for each other"),
        (plan(task("a"), task("a")), "More than one task"),
        (plan(task("a", agent="nobody")), "not in the team"),
        ("I would start by writing.", "not one whole JSON object"),
        (
            ChatReply(message=Message("assistant", '{"tasks": [{"id"'), finish_reason="length"),
            "before its end",
        ),
    ],
)
def test_a_malformed_plan_goes_back_with_its_faults(teams, players, first, fault):
    players.plans = [first, DIAMOND]

    session = teams.run()

    assert fault in players.asked[None].messages[-1].text
    assert (session["status"], players.calls[None]) == ("completed", 2)


def test_a_plan_that_stays_malformed_is_reported_kept_and_can_be_retried(teams, players):
    players.plans = [CYCLE, CYCLE, CYCLE, DIAMOND]

    session = teams.run()

    assert (session["status"], session["plan"]) == ("failed", None)
    assert "in 3 tries" in session["error"]
    assert "wait for each other" in session["error"]
    assert teams.file(session, "planning_response.txt").count(json.dumps(CYCLE)) == 3
    assert teams.file(session, "planning_prompt.txt").count("That plan cannot be run") == 2
    assert teams.finish(teams.control(session, "retry"))["status"] == "completed"


def test_the_task_of_an_agent_who_stays_unknown_falls_to_the_orchestrator(teams, players):
    players.plans = [plan(task("a", agent="nobody"))]

    session = teams.run()

    assert (session["status"], session["tasks"][0]["agent"]) == ("completed", "team")
    assert "You lead a team" in players.system_of("a")
    assert "not in the team" in session["warnings"][0]


def test_a_saved_plan_runs_without_planning_and_gives_the_goal(teams, players):
    saved = json.loads(teams.file(teams.run(planOnly=True), "plan.json"))

    session = teams.run("", plan=saved)

    assert (session["status"], session["goal"], players.calls[None]) == ("completed", "Launch", 1)


@pytest.mark.parametrize(
    ("brief", "status", "words"),
    [
        ({"plan": CYCLE}, 400, "wait for each other"),
        ({"plan": plan(task("a", agent="nobody"))}, 400, "not in the team"),
        ({"plan": {}}, 400, "at least one"),
        ({"goal": " "}, 400, "a goal, or a plan"),
        ({"goal": "x" * 20_001}, 400, "goal"),
        ({"goal": "Go", "team": "assistant"}, 404, "Choose from: team"),
        ({"goal": "Go", "model": "openai:none"}, 400, "choose from: scripted:script"),
        ({"goal": "Go", "files": [{"name": "a", "content": "x" * 400_001}]}, 400, "400,000 characters"),
    ],
)
def test_a_bad_brief_starts_nothing(teams, brief, status, words):
    assert words in teams("POST", "/start", brief, status)["detail"]
    assert teams("GET", "/history/runs")["total"] == 0


def test_a_plan_is_edited_before_it_runs_and_no_longer_after(teams, players):
    session = teams.run(planOnly=True)
    at = f"/runs/{session['id']}"

    assert "wait for each other" in teams("PUT", f"{at}/plan", {"plan": CYCLE}, 400)["errors"]["plan"][0]
    edited = teams("PUT", f"{at}/plan", {"plan": plan(task("x"))})
    assert (edited["status"], statuses(edited)) == ("paused", {"x": "ready"})
    done = teams.finish(teams.post(session, plan=plan(task("y"))))

    assert (done["output"], set(players.calls)) == ("Result y", {None, "y"})
    assert len(json.loads(teams.file(session, "initial_plan.json"))["tasks"]) == 4
    teams("PUT", f"{at}/plan", {"plan": DIAMOND}, 409)
    teams.post(session, status=409)


def test_resuming_a_pause_during_the_planning_does_not_pass_an_unseen_plan(teams):
    session = teams.start(planOnly=True)
    teams.control(session, "pause")
    teams.control(session, "resume")

    assert teams.finish(session)["planIsEditable"]


def test_a_team_runs_like_any_agent(site, players):
    run = site.run("team", "Launch the ferry")

    assert (run["output"], run["title"]) == ("Result d", "Team: Launch the ferry")
    assert "a goal, or a plan" in site.run("team")["error"]["message"]
