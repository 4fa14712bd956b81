"""Pausing, approving, prompts, messages and feedback."""

import json
from uuid import UUID

import pytest

from copydesk import Conflict, Flow
from copydesk.accounts.token import NewToken
from copydesk.cancellation import Cancellation
from copydesk_plugins.teams.sessions.session import Session
from support.receiver import SECRET, Receiver
from support.teaming import DIAMOND, Caller, plan, statuses, task

CHAIN = plan(task("a"), task("b", "a"))


def events_of(teams, session, after=0):
    text = teams.client.get(f"/api/teams/runs/{session['id']}/stream?after={after}").text
    assert text.endswith("event: end\ndata: {}\n\n")
    told = (json.loads(line[6:]) for line in text.splitlines()[:-2] if line.startswith("data: "))
    return [event for event in told if event["type"] != "SessionChanged"]


def test_a_pause_lets_tasks_under_way_finish_and_starts_no_more(teams, players, meanwhile):
    gate, session = players.hold("a"), teams.start(plan=CHAIN)
    ending = meanwhile(session)
    teams.until(session, a="running")

    assert teams.control(session, "pause")["status"] == "paused"
    gate.set()

    assert statuses(ending.result()) == {"a": "completed", "b": "ready"}
    assert teams.control(session, "resume")["status"] == "running"
    assert teams.finish(session)["status"] == "completed"
    assert [(event["type"], event.get("taskId")) for event in events_of(teams, session)] == [
        ("PlanReady", None),
        ("StepStarted", "a"),
        ("WorkflowPaused", None),
        ("AgentOutputReceived", "a"),
        ("StepCompleted", "a"),
        ("WorkflowWaiting", None),
        ("WorkflowResumed", None),
        ("StepStarted", "b"),
        ("AgentOutputReceived", "b"),
        ("StepCompleted", "b"),
        ("WorkflowCompleted", None),
    ]


def test_the_stream_gives_outputs_and_failures_and_resumes(teams, players):
    players.replies["b"] = {"output": ""}
    session = teams.run(plan=CHAIN)

    events = events_of(teams, session)

    assert events[2] == {
        "type": "AgentOutputReceived",
        "taskId": "a",
        "agent": "team-writer",
        "output": "Result a",
    }
    assert (events[-2]["status"], events[-1]) == (
        "failed",
        {"type": "WorkflowFailed", "error": session["error"]},
    )
    assert events_of(teams, session, session["lastEvent"]) == events[-1:]


def test_a_cancelled_session_keeps_what_was_finished_and_can_go_on(teams, players, meanwhile):
    gate, session = players.hold("b"), teams.start(plan=CHAIN)
    ending = meanwhile(session)
    teams.until(session, b="running")

    assert teams.control(session, "cancel")["status"] == "cancelled"
    gate.set()

    assert statuses(ending.result()) == {"a": "completed", "b": "ready"}
    assert teams.finish(teams.control(session, "retry"))["status"] == "completed"
    assert players.calls["a"] == 1


@pytest.mark.parametrize(
    ("reach", "fitting"),
    [
        (lambda teams: teams.read(teams.start()), ["pause", "cancel"]),
        (lambda teams: teams.run(planOnly=True), ["resume", "cancel"]),
        (lambda teams: teams.run(approvals=True), ["cancel"]),
        (lambda teams: teams.control(teams.start(), "cancel"), ["retry"]),
        (lambda teams: teams.run(), []),
    ],
    ids=["pending", "paused", "asking", "cancelled", "completed"],
)
def test_a_command_that_does_not_fit_gets_409(teams, reach, fitting):
    session = reach(teams)

    assert session["commands"] == fitting
    for command in {"pause", "resume", "cancel", "retry"} - set(fitting):
        assert session["status"] in teams.control(session, command, 409)["detail"]
    teams.control(session, "explode", 400)


def test_running_a_plan_that_is_not_made_yet_says_what_to_wait_for(teams):
    assert "PlanReady" in teams.post(teams.start(planOnly=True), status=409)["detail"]


def test_each_task_waits_for_approval_and_a_rejected_one_fails(site, teams, players):
    def asking(session):
        return [each["id"] for each in session["tasks"] if each["awaitsApproval"]]

    session = teams.run(approvals=True)
    assert (asking(session), session["waitingFor"], list(players.calls)) == (["a"], "approval", [None])
    teams.post(session, "/tasks/b/approve", 409)
    teams.post(session, "/tasks/nothing/approve", 404)

    assert asking(teams.finish(teams.post(session, "/tasks/a/approve"))) == ["b", "c"]
    assert asking(teams.finish(teams.post(session, "/tasks/c/reject"))) == ["b"]
    teams.post(session, "/tasks/c/approve", 409)
    session = teams.finish(teams.post(session, "/tasks/b/approve"))

    assert statuses(session) == {"a": "completed", "b": "completed", "c": "failed", "d": "blocked"}
    assert (session["error"], "c" in players.calls) == ("The task c failed: It was rejected.", False)
    assert asking(teams.finish(teams.post(session, "/tasks/c/retry"))) == ["c"]
    assert site.answer(session, "approve")["waiting"]["name"] == "approval:d"


def test_an_approval_is_heeded_while_other_tasks_run(teams, players, meanwhile):
    gate, session = players.hold("a"), teams.run(plan=plan(task("a"), task("b")), approvals=True)
    ending = meanwhile(teams.post(session, "/tasks/a/approve"))
    teams.until(session, a="running")

    teams.post(session, "/tasks/b/approve")
    teams.until(session, a="running", b="completed")
    gate.set()

    assert ending.result()["status"] == "completed"


def test_an_edited_plan_is_asked_about_afresh(teams, players):
    session = teams.run(plan=CHAIN, approvals=True)
    teams.post(session, "/tasks/a/approve")
    teams.control(session, "pause")
    teams("PUT", f"/runs/{session['id']}/plan", {"plan": plan(task("a", description="Something else."))})

    session = teams.finish(teams.control(session, "resume"))

    assert (session["waitingFor"], players.calls) == ("approval", {})


def test_whoever_comes_second_is_told_that_their_order_does_not_count(site, teams):
    session = teams.run(plan=CHAIN, approvals=True)
    late = Session(site.core.workbench(site.admin), UUID(session["id"]))
    assert (late.awaiting_approval, late.plan_is_editable) == (["a"], True)
    teams.finish(teams.post(session, "/tasks/a/approve"))

    with pytest.raises(Conflict, match="just judged"):
        late.judge("a", approve=False)
    with pytest.raises(Conflict, match="does not count"):
        late.replace_plan(plan(task("x")))

    assert statuses(teams.finish(session)) == {"a": "completed", "b": "ready"}


def test_an_edit_that_is_accepted_as_the_first_task_starts_is_heeded(site, teams, players, monkeypatch):
    session = teams.run(plan=CHAIN, planOnly=True)
    editor = Session(site.core.workbench(site.admin), UUID(session["id"]))
    assert editor.plan_is_editable
    take_step = Flow.step

    def edit_just_before(flow, name, work, **options):
        if name == "begin":
            editor.replace_plan(plan(task("x")))
        return take_step(flow, name, work, **options)

    monkeypatch.setattr(Flow, "step", edit_just_before)
    session = teams.finish(teams.control(session, "resume"))

    assert (statuses(session), players.calls) == ({"x": "completed"}, {"x": 1})


def test_a_retry_lifts_an_old_pause_but_passes_no_unchecked_plan(teams):
    paused, unchecked = teams.control(teams.start(), "pause"), teams.run(planOnly=True)

    for session, status in (paused, "completed"), (unchecked, "paused"):
        teams.control(session, "cancel")
        assert teams.finish(teams.control(session, "retry"))["status"] == status


def test_approving_takes_the_scope_review(site, app, teams):
    session = teams.run(approvals=True)
    chatting, reviewing = (
        Caller(site, app, token=site.core.accounts.tokens.create(site.admin, NewToken(scopes=[scope])).secret)
        for scope in ("chat", "review")
    )

    chatting.post(session, "/tasks/a/approve", 403)
    reviewing.post(session, "/messages", 403, text="Hi")
    assert not reviewing.post(session, "/tasks/a/approve")["tasks"][0]["awaitsApproval"]
    assert chatting.run()["status"] == "completed"


def test_webhooks_are_sent_for_each_approval_and_for_the_end(site, teams, players):
    players.replies["b"] = [{"output": ""}, "Mended."]
    with Receiver() as receiver:
        events = ["run.notice", "run.completed", "run.failed"]
        site.define("webhook", "hook", settings={"url": receiver.url, "secret": SECRET}, events=events)
        session = teams.run(plan=CHAIN, approvals=True)
        for path in "/tasks/a/approve", "/tasks/b/approve", "/tasks/b/retry":
            teams.finish(teams.post(session, path))
        site.core.webhooks.catch_up(Cancellation())

    assert [(call.json["type"], call.json["data"]["text"][:34]) for call in receiver.calls] == [
        ("run.notice", "May team-writer start the task a? "),
        ("run.notice", "May team-writer start the task b? "),
        ("run.failed", "The task b failed: The agent's rep"),
        ("run.completed", ""),
    ]
    assert all(
        call.is_signed_with(SECRET) and call.json["data"]["runId"] == session["id"] for call in receiver.calls
    )


def test_a_prompt_changed_by_the_plan_an_agent_or_a_person_holds_for_that_run_only(
    site, teams, players, meanwhile
):
    def prompt(text, **whose):
        return {"prompts": [{**whose, "system_prompt": text}]}

    players.replies["a"] = {"output": "Done.", "team": prompt("Second.", agent="unknown", role="Writer")}
    before = site.core.workbench(site.admin).definitions.find("agent", "team-writer")
    gate = players.hold("b")
    session = teams.start(
        plan=plan(*CHAIN["tasks"], task("c", "b"), team=prompt("First.", agent="team-writer"))
    )
    ending = meanwhile(session)
    teams.until(session, b="running")
    teams("PUT", f"/runs/{session['id']}/agents/team-writer/prompt", {"text": "Third."})
    gate.set()

    writer = ending.result()["agents"][1]
    assert [players.system_of(key).split()[0] for key in "abc"] == ["First.", "Second.", "Third."]
    assert (writer["systemPrompt"], writer["promptChanged"]) == ("Third.", True)
    assert site.core.workbench(site.admin).definitions.find("agent", "team-writer") == before
    teams.run(plan=plan(task("z")))
    assert players.system_of("z").startswith("You are a writer.")
    teams("PUT", f"/runs/{session['id']}/agents/team-writer/prompt", {"text": "Late."}, 409)


def test_agents_hear_the_topics_that_they_subscribe_to(teams, players):
    posts = {
        "all": "To all",
        "Team-Designer": "To you",
        "Colours": "Blue",
        "prices": "Ten",
        "other": "Unheard",
    }
    players.replies["a"] = {
        "output": "Done.",
        "messages": [{"topic": topic, "text": text} for topic, text in posts.items()],
        "subscribe": ["prices"],
    }
    subscriptions = [{"agent": "Designer", "topics": ["colours"]}]
    session = teams.run(plan=DIAMOND | {"team": {"subscriptions": subscriptions}}, planOnly=True)
    assert teams.post(session, "/messages", text="From a person")["status"] == "paused"

    session = teams.finish(teams.post(session))

    def heard(key):
        return [text for text in ("From a person", *posts.values()) if text in players.read_by(key)]

    assert heard("a") == ["From a person"]
    assert heard("b") == ["From a person", "To all", "Ten"]
    assert heard("c") == ["From a person", "To all", "To you", "Blue"]
    assert [(each["sender"], each["taskId"]) for each in session["messages"][:2]] == [
        ("admin", None),
        ("team-writer", "a"),
    ]


def test_feedback_attaches_to_the_session_a_task_or_an_agent(teams):
    session = teams.run()

    teams.post(session, "/feedback", rating=5)
    teams.post(session, "/feedback", taskId="c", rating=2, comment="Too blue.")
    session = teams.post(session, "/feedback", agent="Writer", comment="Plain.")

    assert [
        (each["taskId"], each["agent"], each["rating"], each["comment"]) for each in session["feedback"]
    ] == [
        (None, None, 5, ""),
        ("c", "team-designer", 2, "Too blue."),
        (None, "team-writer", None, "Plain."),
    ]
    (kept,) = json.loads(teams.file(session, "feedback/c_team-designer_feedback.json"))
    assert (kept["author"], session["status"]) == ("admin", "completed")
    for bad, status in ({}, 400), ({"rating": 6}, 400), ({"rating": 0, "comment": "Hm"}, 400):
        teams.post(session, "/feedback", status, **bad)
    teams.post(session, "/feedback", 404, rating=1, taskId="nothing")
    teams.post(session, "/feedback", 404, rating=1, agent="nobody")


def test_a_session_is_its_users_and_the_admins(site, app, teams):
    for name, role in ("ann", "editor"), ("bob", "editor"), ("vic", "viewer"), ("mel", "member"):
        site.add_user(name, role)
    ann, bob, vic, mel = (Caller(site, app, name) for name in ("ann", "bob", "vic", "mel"))
    session = ann.run(approvals=True)
    at = f"/runs/{session['id']}"

    for stranger in bob, vic, mel:
        assert stranger("GET", "/history/runs")["total"] == 0
        for path in "", "/stream", "/files", "/files/plan.json", "/archive":
            stranger("GET", at + path, status=404)
        stranger.post(session, "/tasks/a/approve", 404)
    vic("POST", "/start", {"goal": "Go"}, 403)
    mel("POST", "/start", {"goal": "Go"}, 404)
    ann("POST", "/import", {"files": [{"name": "a.yaml", "content": "role: A"}]}, 403)
    assert [each["id"] for each in teams("GET", "/history/runs")["items"]] == [session["id"]]
    teams("GET", f"/runs/{site.start('assistant', 'Hi').id}", status=404)
