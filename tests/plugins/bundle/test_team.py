import json

from copydesk_plugins.teams.plans.plan import Seat
from copydesk_plugins.teams.plans.reading import read_plan
from support.services import until


def task(key, agent="team-writer", **more):
    return {"id": key, "description": f"Do {key}", "agent": agent, **more}


def files(contents):
    return {"artifact": {"files": [{"path": path, "content": text} for path, text in contents.items()]}}


def test_a_goal_is_planned_and_run_and_its_records_outlive_a_reload(team, endpoint):
    team("echo Open from nine > hours.txt")
    endpoint.plan("draft", "other", task("check", "Reviewer", deps=["draft"]))
    endpoint.script["draft"] = [{"output": "A first draft", **files({"news/post.md": "# We're open"})}]
    assert "completed. It has 1 artifact." in team("run --input hours.txt Announce the shop's hours")
    assert team.printed(".output") == "Done other\nDone check"
    for wanted in "Announce the shop's hours", "Open from nine", "team-reviewer (Reviewer)":
        assert wanted in endpoint.prompt("planning")
    for wanted in "Announce the shop's hours", "Open from nine", "A first draft", "# We're open":
        assert wanted in endpoint.prompt("check")
    assert "Done other" not in endpoint.prompt("check")
    team("feedback --task check --agent reviewer --rating 4 Sharp eyes")

    team.reload()
    assert team("artifacts news/post.md") == "# We're open"
    assert team("feedback") == "check  team-reviewer  4/5  Sharp eyes"
    exchange = team("task --full check")
    assert all(each["content"] in exchange for each in endpoint.requests["check"][-1]["messages"])
    assert endpoint.prompt("planning") in team("task")
    (session,) = team.records("sessions")
    assert (session["goal"], session["status"]) == ("Announce the shop's hours", "completed")
    assert session["startTime"] <= session["endTime"]
    for table, fields in {
        "agents": "agentId name role goal model",
        "tasks": "taskId agentId description dependencies startTime endTime output status",
        "artifacts": "artifactId taskId name content contentType",
        "feedback": "feedbackId taskId agentId rating comment timestamp",
    }.items():
        record = team.records(table)[0]
        assert record.keys() >= set(fields.split())
        assert record["sessionId"] == session["sessionId"]


def test_sessions_keep_apart_and_are_forgotten_whole(team, endpoint):
    for text in "first", "second":
        endpoint.plan("a")
        endpoint.script["a"] = [{**files({"a.txt": text}), "messages": [text]}]
        team(f"run The {text}")
        team("feedback Fine")
    first, second = (line.split()[0] for line in team("sessions").splitlines())
    assert team("artifacts a.txt") == "second"
    assert "The first" in team(f"session {first}")
    assert team("artifacts a.txt") == "first"
    team(f"forget {first}")
    for table in "sessions", "agents", "tasks", "artifacts", "messages", "feedback":
        assert {each["sessionId"][:8] for each in team.records(table)} == {second}


def test_another_browser_sees_nothing(team, endpoint, browser):
    endpoint.plan("a")
    team("run Write")
    with browser.new_context() as strangers:
        stranger = type(team)(strangers.new_page())
        stranger.page.goto(team.page.url)
        assert stranger("sessions") == "There is no session yet."


def test_a_plan_is_edited_saved_for_the_server_and_run_again(team, endpoint):
    endpoint.plan("a", team={"prompts": [{"agent": "writer", "system_prompt": "Rhyme."}]})
    assert "a  ready  team-writer  Do a" in team("plan Write a poem")
    assert (team("prompt writer"), endpoint.calls()) == ("Rhyme.", {"planning": 1})

    team.type("plan --edit")
    for deps in ["missing"], ["a"]:
        team.page.locator("#editor-text").fill(json.dumps([task("a"), task("b", deps=deps)]))
        team.page.keyboard.press("Control+s")
        if deps != ["a"]:
            team.page.get_by_text('depends on "missing"').wait_for()
    assert "← a" in team.settle()
    assert "Rhyme" not in team("prompt writer")
    team("plan > saved.json")
    saved = json.loads(team("cat saved.json"))
    assert (
        read_plan(saved, [Seat(name="team", role="Team"), Seat(name="team-writer", role="")]).as_json()
        == saved
    )

    team.reload()
    assert "completed" in team("run")
    assert "It has begun" in team("plan --edit")
    team("run --plan saved.json")
    assert endpoint.calls() == {"planning": 1, "a": 2, "b": 2}
    assert team("sessions").count("completed  Write a poem") == 2


def test_a_saved_plan_with_faults_starts_nothing(team):
    team.write("plan.json", json.dumps([task("a", "nobody")]))
    assert 'names the agent "nobody"' in team("run --plan plan.json Write")
    assert team.records("sessions") == []


def test_a_malformed_plan_goes_back_with_its_faults(team, endpoint):
    endpoint.script["planning"] = ["I would start with a draft."]
    endpoint.plan("a b", "b a")
    endpoint.plan("a")
    assert "completed" in team("run Write")
    turns = [each["content"] for each in endpoint.requests["planning"][-1]["messages"]]
    assert turns[2] == "I would start with a draft."
    assert "not whole, valid JSON" in turns[3]
    assert "wait for each other: a → b → a" in turns[5]


def test_a_list_within_a_broken_plan_is_not_taken_for_its_tasks(team, endpoint):
    endpoint.script["planning"] = [json.dumps({"roles": [{"title": "Poet"}], "tasks": [task("a")]})[1:-1]]
    endpoint.plan("a")
    team("run Write")
    assert 'It must be a JSON object with a list of "tasks"' in endpoint.prompt("planning")


def test_a_plan_that_stays_malformed_is_reported_and_can_be_asked_for_again(team, endpoint):
    for _ in range(3):
        endpoint.plan("a missing")
    team("run Write")
    assert 'Task "a" depends on "missing"' in team.printed(".error")
    assert (endpoint.calls(), team.records("sessions")[0]["status"]) == ({"planning": 3}, "aborted")
    endpoint.plan("a")
    assert "Done a" in team("retry")


def test_an_agent_that_stays_unknown_falls_to_the_orchestrator(team, endpoint):
    for _ in range(3):
        endpoint.plan(task("a", "astronaut"))
    assert 'Warning: Task "a" names the agent "astronaut"' in team("run Write")
    assert "who is not in the team" in endpoint.prompt("planning")
    assert endpoint.prompt("a", "system").startswith("You are team (Team)")


def test_three_tasks_run_at_once_and_a_parent_ends_with_its_subtasks(team, endpoint):
    endpoint.plan(task("parts", subtasks=[task(key) for key in "abcd"]), "end parts")
    endpoint.hold(*"abcd")
    team.type("run Write")
    until(lambda: len(endpoint.calls()) == 4)
    shown = [line.split()[1] for line in team.meanwhile("graph").splitlines()]
    assert shown == ["running"] * 4 + ["ready", "pending"]
    assert "busy" in team.meanwhile("run Something else")
    endpoint.release("b")
    team.wait_for("d started")
    endpoint.release()
    team.settle()
    assert set(team.statuses().values()) == {"completed"}
    assert all(f"Done {key}" in endpoint.prompt("end") for key in "abcd")
    assert "parts" not in endpoint.calls()


def test_a_failed_task_holds_back_only_its_dependants_and_can_be_retried(team, endpoint):
    endpoint.plan("a", "b a", "c", "d c", "e")
    endpoint.script["a"], endpoint.script["e"] = [500], [""]
    team("run Write")
    assert "a failed: The endpoint answered 500" in team.printed(".error")
    team.reload()
    assert list(team.statuses().values()) == ["failed", "blocked", "completed", "completed", "failed"]
    assert "reply was empty" in team("task e")
    assert team("retry c") == "Only a failed task can be retried. Failed: a, e."
    assert "failed" in team("retry a")
    assert "completed. It has" in team("retry")
    assert endpoint.calls() == {"planning": 1, "a": 2, "b": 1, "c": 1, "d": 1, "e": 2}


def test_a_reload_interrupts_a_run_and_resume_repeats_no_finished_task(team, endpoint):
    endpoint.plan("a", "b a", "c b")
    endpoint.hold("b")
    team.type("run Write")
    until(lambda: "b" in endpoint.calls())
    assert "The last session was interrupted" in team.reload()
    assert team.statuses() == {"a": "completed", "b": "ready", "c": "pending"}
    endpoint.release()
    assert "Done c" in team("resume")
    assert endpoint.calls() == {"planning": 1, "a": 1, "b": 2, "c": 1}
    assert "Done a" in endpoint.prompt("b")


def test_a_pause_lets_running_tasks_end_and_starts_no_more(team, endpoint):
    endpoint.plan("a", "b a")
    endpoint.hold("a")
    team.type("run Write")
    team.wait_for("a started")
    team.meanwhile("pause")
    endpoint.release()
    assert "paused" in team.settle()
    team.reload()
    assert team.statuses() == {"a": "completed", "b": "ready"}
    assert "Done b" in team("resume")
    assert (team("resume"), team("cancel")) == ("The session is completed.", "The session has ended.")


def test_ctrl_c_and_cancel_stop_at_once(team, endpoint):
    endpoint.plan("a", "b a")
    endpoint.hold("b")
    team.type("run Write")
    for calls, stop in enumerate([lambda: team.input.press("Control+c"), lambda: team.type("cancel")], 1):
        until(lambda calls=calls: endpoint.calls().get("b") == calls)
        stop()
        assert team.settle().endswith('cancelled. "resume" goes on.')
        assert team.records("sessions")[0]["status"] == "aborted"
        assert team.statuses() == {"a": "completed", "b": "ready"}
        team.type("resume")
    endpoint.release()
    assert "Done b" in team.settle()


def test_agents_hear_their_own_topics_only(team, endpoint):
    endpoint.plan(
        "a",
        task("b", "reviewer", deps=["a"]),
        task("c", "designer", deps=["b"]),
        task("d", "designer", deps=["c"]),
        team={"subscriptions": [{"agent": "reviewer", "topics": ["Tone"]}]},
    )
    posts = {"all": "For everyone", "tone": "Keep it dry", "team-designer": "Use blue"}
    endpoint.script["a"] = [{"output": "", "messages": [{"topic": k, "text": v} for k, v in posts.items()]}]
    endpoint.script["c"] = [{"output": "Listening", "subscribe": ["tone"]}]
    team("plan Write")
    team("publish team-reviewer Be brief")
    team("run")
    texts = [*posts.values(), "Be brief"]
    assert {key: [text for text in texts if text in endpoint.prompt(key)] for key in "abcd"} == {
        "a": [],
        "b": ["For everyone", "Keep it dry", "Be brief"],
        "c": ["For everyone", "Use blue"],
        "d": ["For everyone", "Keep it dry", "Use blue"],
    }
    assert team("messages tone") == "team-writer to tone: Keep it dry"


def test_a_prompt_changes_during_a_run_and_for_that_run_only(team, endpoint):
    endpoint.plan("a", "b a", task("c", "reviewer", deps=["b"]))
    endpoint.script["b"] = [{"output": "", "team": {"prompts": [{"role": "Reviewer", "prompt": "Be kind."}]}}]
    endpoint.hold("a")
    team.type("run Write")
    until(lambda: "a" in endpoint.calls())
    team.meanwhile("prompt writer Write in Latin.")
    endpoint.release()
    assert "It changed the prompt of team-reviewer" in team.settle()
    assert ["Latin" in endpoint.prompt(key, "system") for key in "ab"] == [False, True]
    assert "Be kind." in endpoint.prompt("c", "system")
    endpoint.plan("b")
    team("run Write again")
    assert endpoint.prompt("b", "system") == endpoint.prompt("a", "system")


def test_an_agent_is_added_changed_and_reset(team, endpoint):
    team('agent poet --role Poet --goal "Writes verse." --model large --prompt "Always rhyme."')
    team("agent writer --prompt Shout.")
    team.reload()
    endpoint.plan(task("a", "poet"), "b")
    team("run Write")
    assert endpoint.prompt("a", "system").startswith("You are poet (Poet). Writes verse.\n\nAlways rhyme.")
    assert "Shout." in endpoint.prompt("b", "system")
    assert [endpoint.requests[key][0]["model"] for key in "ab"] == ["large", "small"]
    assert "Shout" not in team("agent writer --reset")
    assert team("agent poet --reset") == "Removed poet."
    assert "poet" not in team("agents")


def test_feedback_needs_a_known_subject_and_a_rating_in_range(team, endpoint):
    assert "no session yet" in team("feedback Good")
    endpoint.plan("a")
    team("run Write")
    assert team("feedback --rating 6") == "A rating is 1 to 5."
    assert team("feedback --task z Good") == "The session has no task z."
    assert team("feedback --agent z Good") == "The session has no agent z."
    assert team("feedback") == "There is none."


def test_an_artifacts_name_cannot_leave_its_folder(team, endpoint):
    team("echo mine > notes.txt")
    endpoint.plan("a")
    names = ["../notes.txt", "/etc/hosts", "C:\\up\\..\\x.txt", "plan.json", "__proto__", "etc"]
    endpoint.script["a"] = [files(dict.fromkeys(names, "theirs"))]
    assert 'The file "../notes.txt" was saved as "notes.txt"' in team("run Write")
    saved = ["C_/up/x.txt", "__proto__", "etc/hosts", "etc_", "file-plan.json", "notes.txt"]
    assert team("export out").splitlines() == [f"/out/{name}" for name in ("plan.json", *saved)]
    assert team("ls") == "notes.txt\nout/"
    assert "/notes.txt exists and differs" in team("export /")
    assert team("cat notes.txt") == "mine"
