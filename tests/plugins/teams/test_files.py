"""What a session keeps, and the names of its artifacts."""

import io
import zipfile
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk_plugins.teams.file_names import place_among, safe_path
from support.teaming import plan, task


def producing(*files):
    return {
        "output": "Made.",
        "artifact": {"files": [{"path": path, "content": text} for path, text in files]},
    }


def test_every_prompt_and_result_is_kept(teams, players):
    players.plans = [plan(task("a"))]
    players.replies["a"] = [{"output": ""}, producing(("out/a.md", "Ay"))]
    inputs = [{"name": name, "content": "In."} for name in ("../in.txt", "C:\\b\\IN.txt")]
    session = teams.finish(teams.control(teams.run(files=inputs), "retry"))

    assert sorted(teams.files(session)) == [
        "__step_a_team-writer_instructions.txt",
        "__step_a_team-writer_prompt.txt",
        "__step_a_team-writer_result.txt",
        "initial_plan.json",
        "inputs/_IN.txt",
        "inputs/in.txt",
        "out/a.md",
        "plan.json",
        "planning_prompt.txt",
        "planning_response.txt",
        "session.json",
    ]
    assert teams.file(session, "__step_a_team-writer_instructions.txt").startswith(players.system_of("a"))
    assert players.asked["a"].messages[1].text in teams.file(session, "__step_a_team-writer_prompt.txt")
    assert teams.file(session, "planning_prompt.txt").endswith(players.asked[None].messages[-1].text)
    results = teams.file(session, "__step_a_team-writer_result.txt")
    assert results.startswith('{"output": ""}')
    assert "Made." in results


def test_past_sessions_are_listed_newest_first(teams):
    for goal in "One", "Two", "Three":
        teams.run(goal, plan=plan(task("a")))

    history = teams("GET", "/history/runs?skip=1&take=1")

    assert (history["total"], [each["goal"] for each in history["items"]]) == (3, ["Two"])


def test_a_session_outlives_its_team(site, teams):
    session = teams.run()
    site.core.definitions.delete(site.admin, site.core.registry.kinds["agent"], "team")

    assert teams.read(session)["output"] == "Result d"


def test_an_artifact_cannot_leave_its_folder_or_replace_the_sessions_own_files(teams, players):
    paths = ["../../etc/passwd", "/abs/x.txt", "C:\\win\\y.txt", "plan.json", "a/./../b.txt", "etc", "NUL"]
    players.replies["a"] = producing(*((path, "Mine.") for path in paths))

    session = teams.run(plan=plan(task("a")))

    names = [each["name"] for each in session["artifacts"]]
    assert names == ["etc/passwd", "abs/x.txt", "C_/win/y.txt", "file-plan.json", "a/b.txt", "etc_", "_NUL"]
    assert 'The file "../../etc/passwd" was saved as "etc/passwd".' in session["warnings"]
    archive = zipfile.ZipFile(io.BytesIO(teams.client.get(f"/api/teams/runs/{session['id']}/archive").data))
    assert archive.namelist() == [f"session_{session['id']}/{name}" for name in teams.files(session)]
    assert b"Mine." not in archive.read(f"session_{session['id']}/plan.json")
    teams("GET", f"/runs/{session['id']}/files/nothing.txt", status=404)


def test_a_later_file_takes_its_namesakes_place_and_the_earlier_stays_in_its_result(teams, players):
    players.replies = {"a": producing(("Post.md", "Draft")), "b": producing(("post.md", "Final"))}

    session = teams.run(plan=plan(task("a"), task("b", "a")))

    assert [(each["name"], each["taskId"]) for each in session["artifacts"]] == [("Post.md", "b")]
    assert teams.file(session, "Post.md") == "Final"
    assert "Draft" in teams.file(session, "__step_a_team-writer_result.txt")


@pytest.mark.parametrize("name", ["page.html", 'a";\r\nSet-Cookie: x.svg', "größe 1.txt"])
def test_an_artifact_is_only_ever_downloaded(teams, players, name):
    players.replies["a"] = producing((name, "<script>alert(1)</script>"))
    session = teams.run(plan=plan(task("a")))

    answer = teams.client.get(f"/api/teams/runs/{session['id']}/files/{session['artifacts'][0]['name']}")

    assert (answer.mimetype, answer.headers["Content-Disposition"][:10]) == ("text/plain", "attachment")
    assert "Set-Cookie" not in answer.headers


_PIECES = st.sampled_from(["..", ".", "/", "\\", " ", "C:", "con", "a", "A", "é" * 60, "\0", "inputs", "~"])


@given(st.lists(st.lists(_PIECES | st.text(max_size=3), max_size=12).map("".join), max_size=4))
def test_any_names_become_files_within_one_folder(paths):
    taken = set()
    for path in paths:
        taken.add(name := place_among(safe_path(path), taken))
        for kind in PurePosixPath, PureWindowsPath:
            assert not kind(name).anchor
            assert ".." not in kind(name).parts
            assert kind(name).as_posix() == name
        assert not PureWindowsPath(name).is_reserved()
    assert not any(other.lower().startswith(f"{name.lower()}/") for name in taken for other in taken)
