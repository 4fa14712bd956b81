"""Carrying a plan out."""

import threading

import pytest

from copydesk import ChatReply, Message, ModelError, tool
from copydesk.accounts.users import Group
from copydesk.testing import call
from copydesk_web.app import create_app
from support.teaming import DIAMOND, Caller, Players, plan, statuses, task

BROKEN = ModelError("The model is broken.", code="invalid")


def settings(site, **changes):
    config = site.core.workbench(site.admin).agent_config("team")
    site.change("agent", "team", config=config | {"settings": config["settings"] | changes})


def calling(name, **arguments):
    """Makes the call, and then answers with what came of it."""
    return lambda request: (
        request.messages[-1].text if request.messages[-1].role == "tool" else call(name, **arguments)
    )


def test_a_task_gets_the_goal_the_plan_the_files_and_its_direct_dependencies_results(teams, players):
    players.replies["b"] = {
        "output": "Result b",
        "artifact": {"files": [{"path": "b.md", "content": "# Bee"}]},
    }

    session = teams.run(files=[{"name": "facts.txt", "content": "It sails in May."}])

    read = players.read_by("d")
    for part in (
        "Launch the ferry",
        "- c (team-designer): Do c.",
        "It sails in May.",
        "Result b",
        "Result c",
        "# Bee",
    ):
        assert part in read
    assert "Result a" not in read
    assert players.system_of("c").startswith("You are a designer.")
    assert (session["status"], session["output"]) == ("completed", "Result d")


def test_a_session_records_its_goal_times_agents_tasks_and_artifacts(any_site):
    any_site.model.respond(players := Players())
    players.replies["a"] = {
        "output": "Made.",
        "artifact": {"files": [{"path": "site/a.md", "content": "Ünï"}]},
    }
    teams = Caller(any_site, create_app(any_site.core))

    session = teams.run()

    assert (session["goal"], session["team"]) == ("Launch the ferry", "team")
    first, writer = session["tasks"][0], session["agents"][1]
    assert session["startedAt"] <= first["startedAt"] <= session["finishedAt"]
    assert (first["output"], first["agent"], first["seconds"] >= 0) == ("Made.", "team-writer", True)
    assert [writer[key] for key in ("name", "role", "goal", "model")] == [
        "team-writer", "Writer", "Writes and revises texts.", "script"
    ]  # fmt: skip
    assert writer["systemPrompt"].startswith("You are a writer.")
    assert session["artifacts"] == [
        {
            "name": "site/a.md",
            "taskId": "a",
            "agent": "team-writer",
            "contentType": "text/markdown",
            "size": 5,
        }
    ]
    assert teams.file(session, "site/a.md") == "Ünï"


def test_independent_tasks_run_at_once_and_none_waits_for_an_unrelated_one(teams, players, meanwhile):
    slow = players.hold("slow")
    session = teams.start(plan=plan(task("slow"), task("a"), task("b", "a"), task("end", "slow", "b")))
    ending = meanwhile(session)

    teams.until(session, slow="running", b="completed", end="pending")
    slow.set()

    assert ending.result()["status"] == "completed"


def test_no_more_tasks_run_at_once_than_the_team_allows(site, teams, players):
    settings(site, concurrency=2)
    pair, running, most = threading.Barrier(2, timeout=60), [], []

    def meet(_):
        running.append(1)
        pair.wait()
        most.append(len(running))
        pair.wait()
        running.pop()
        return "Met."

    players.replies = dict.fromkeys("abcdef", meet)

    assert teams.run(plan=plan(*map(task, "abcdef")))["status"] == "completed"
    assert max(most) == 2


def test_a_parent_only_opens_its_subtasks_and_completes_with_them(teams, players):
    session = teams.run(plan=plan(task("a"), task("p", "a", subtasks=[task("x"), task("y")]), task("z", "p")))

    assert set(statuses(session).values()) == {"completed"}
    assert set(players.calls) == set("axyz")
    assert "Result a" in players.read_by("y")
    assert "Result x" in players.read_by("z")
    assert "Result y" in players.read_by("z")


def test_the_output_is_that_of_the_tasks_which_nothing_waits_for(teams):
    session = teams.run(plan=plan(task("a"), task("b", "a"), task("c")))

    assert session["output"] == "## b\n\nResult b\n\n## c\n\nResult c"


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (BROKEN, "The model is broken."),
        ({"output": ""}, "reply was empty"),
        (
            ChatReply(message=Message("assistant", '{"output": "Once'), finish_reason="length"),
            "before its end",
        ),
        (RuntimeError("A bug."), "A bug."),
    ],
)
def test_a_failed_task_holds_back_only_its_dependants_and_can_be_retried(teams, players, failure, words):
    players.replies["b"] = [failure, "Mended."]

    session = teams.run(plan=plan(*DIAMOND["tasks"], task("e", "c")))

    assert statuses(session) == {
        "a": "completed",
        "b": "failed",
        "c": "completed",
        "d": "blocked",
        "e": "completed",
    }
    assert session["status"] == "failed"
    assert words in session["error"]
    assert words in session["tasks"][1]["error"]
    teams.post(session, "/tasks/c/retry", 409)
    assert teams.finish(teams.post(session, "/tasks/b/retry"))["status"] == "completed"
    assert players.calls == {"a": 1, "b": 2, "c": 1, "d": 1, "e": 1}
    assert "Mended." in players.read_by("d")


def test_retrying_one_task_leaves_the_other_failures_standing(teams, players):
    players.replies = {"a": [BROKEN, "Mended."], "b": [BROKEN, "Mended."]}
    session = teams.run(plan=plan(task("a"), task("b")))

    assert statuses(teams.finish(teams.post(session, "/tasks/b/retry"))) == {"a": "failed", "b": "completed"}
    assert teams.finish(teams.control(session, "retry"))["status"] == "completed"


def test_a_reply_in_plain_words_is_the_output(teams, players):
    players.replies["a"] = 'Use {"a": 1} as the config.'

    assert teams.run(plan=plan(task("a")))["output"] == 'Use {"a": 1} as the config.'
    assert players.calls["a"] == 1


def test_what_passes_the_window_is_cut_fairly_and_said(site, teams, players):
    site.change("profile", "default", settings={"contextWindow": 2000})
    files = [
        {"name": "long.txt", "content": "word " * 20_000},
        {"name": "short.txt", "content": "Keep this."},
    ]

    session = teams.run(files=files)

    assert session["status"] == "completed"
    assert "Keep this." in players.read_by("d")
    assert "Result c" in players.read_by("d")
    assert session["warnings"] == [
        'The model saw only part of "Input file long.txt": its window is 2,000 tokens.'
    ]


def test_an_agent_keeps_its_own_model_and_the_others_take_the_sessions(site, teams):
    site.add_profile("large")
    site.change("agent", "team-designer", profileId=site.add_profile("artist"))

    for model in "large", "scripted:large":
        models = {each["name"]: each["model"] for each in teams.run(model=model)["agents"]}
        assert (models["team-writer"], models["team-designer"]) == ("large", "artist")


def test_a_member_that_cannot_be_used_is_left_out_with_a_warning(site, teams, players):
    settings(site, members=["team-writer", "gone", "translator", "team-designer"])
    site.change("agent", "team-designer", isActive=False)

    session = teams.run(plan=plan(task("a")))

    assert [each["name"] for each in session["agents"]] == ["team", "team-writer"]
    assert (session["status"], len(session["warnings"])) == ("completed", 3)


def test_a_member_that_the_user_may_not_use_is_neither_listed_nor_planned_for(site, app):
    site.add_user("ann")
    group = site.core.accounts.groups.create(site.admin, Group(alias="design", name="Design"))
    site.change("agent", "team-designer", groupIds=[str(group.id)])
    ann = Caller(site, app, "ann")

    assert "team-designer" not in [each["name"] for each in ann("GET", "")["items"][0]["agents"]]
    assert "who is not in the team" in ann("POST", "/start", {"plan": DIAMOND}, 400)["detail"]


def test_a_team_with_faulty_settings_hides_no_other(site, teams):
    teams("POST", "/import", {"files": [{"name": "lead.yaml", "content": "delegation: true"}]})
    settings(site, concurrency=0)

    assert [each["alias"] for each in teams("GET", "")["items"]] == ["lead"]
    assert "settings of the team 'team'" in teams("POST", "/start", {"plan": DIAMOND}, 400)["detail"]


def test_a_teams_edits_form_one_change_set_that_later_tasks_see(site, teams, players):
    site.add_page("/a", title="A", body="One.")
    site.add_page("/b", title="B", body="Two.")
    players.replies = {
        "a": calling("set_field", path="/a", field="title", value="Ay"),
        "same": calling("set_field", path="/a", field="body", value="Uno."),
        "b": calling("set_field", path="/b", field="title", value="Bee"),
        "read": calling("get_content", path="/a"),
    }
    editing = [task(key, agent="team-site-editor") for key in ("a", "same", "b")]

    session = teams.run(plan=plan(*editing, task("read", "a", "same", agent="team-site-editor")))

    assert "Ay" in session["output"]
    assert "Uno." in session["output"]
    assert site.page("/a").title == "A"
    site.apply(session)
    assert site.pages() == {"/a": {"title": "Ay", "body": "Uno."}, "/b": {"title": "Bee", "body": "Two."}}


def test_a_tool_that_needs_approval_halts_its_own_task_only(site, teams, players):
    sent = []

    @tool(scope="mail", destructive=True)
    def send(to: str) -> str:
        """Send it."""
        sent.append(to)
        return "Sent."

    site.add_tools(send)
    site.add_agent("mailer", allowedToolScopeIds=["mail"])
    settings(site, members=["mailer", "team-writer"], toolScopes=["mail"])
    players.replies["mail"] = calling("send", to="ann")

    session = teams.run(plan=plan(task("mail", agent="mailer"), task("a"), task("b", "a")))

    assert (session["waitingFor"], session["commands"], sent) == ("tool", ["cancel"], [])
    assert statuses(session) == {"mail": "running", "a": "completed", "b": "completed"}
    assert site.answer(session, "approve")["status"] == "completed"
    assert sent == ["ann"]


def test_a_spent_budget_pauses_the_session(site, teams):
    site.change("agent", "team", runBudget={"tokens": 1})

    session = teams.run()

    assert (session["status"], session["waitingFor"]) == ("paused", "budget")
    teams.control(session, "resume", 409)


def test_json_that_cannot_be_read_is_kept_as_text_with_a_warning(teams, players):
    players.replies["a"] = '{"output": "Once upon'

    session = teams.run(plan=plan(task("a")))

    assert session["output"] == '{"output": "Once upon'
    assert session["warnings"] == [
        "The JSON that team-writer gave for a cannot be read, so it is kept as text."
    ]
