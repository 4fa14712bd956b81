"""What is made of an agent's reply."""

import json

import pytest

from copydesk_plugins.teams.replies import read_reply
from copydesk_web.app import create_app
from support.teaming import Caller, Players, plan, task

PROSE = "The ferry sails in May. " * 10


@pytest.mark.parametrize(
    "text",
    [
        'Use this:\n```json\n{"entry": "a.js", "output": {"path": "dist"}}\n```',
        '{"entry": "a.js", "output": {"path": "dist"}}',
        f'{PROSE}An example:\n{{"input": "When?", "output": "In May."}}',
        "Models think between\n<think>\nand\n</think>\non lines of their own.",
        "Write NUL as \\u0000.",
    ],
)
def test_work_that_only_looks_like_the_format_is_kept_whole(text):
    assert read_reply(text, ()).output == text


@pytest.mark.parametrize(
    "text",
    [
        'Here it is:\n```json\n{"output": "Done.", "status": "ok"}\n```\nAnything else?',
        f'<thinking>{PROSE}</thinking>{{"output": "Done."}}',
        '<think>{"output": "A draft."}</think>\nDone.',
        "Let me see.\n</think>\n\nDone.",
    ],
)
def test_chatter_and_thoughts_are_dropped(text):
    assert read_reply(text, ()).output == "Done."


@pytest.mark.parametrize(
    "given",
    [
        {"artifact": {"files": {"a.md": "Ay"}}},
        {"artifact": {"a.md": "Ay"}},
        {"files": [{"a.md": "Ay"}]},
        {"artifacts": [{"file_name": "a.md", "text": "Ay"}]},
        {"artifact": [{"task": "t1", "files": [{"path": "a.md", "content": "Ay"}]}]},
    ],
)
def test_files_are_found_however_they_are_listed(given):
    reply = read_reply(json.dumps({"output": "Done."} | given), ())

    assert [(file.path, file.content) for file in reply.files] == [("a.md", "Ay")]


def test_work_in_plain_words_is_kept_beside_its_files():
    reply = read_reply(f'{PROSE}\n{{"artifact": {{"path": "a.md", "content": "Ay"}}}}', ())

    assert (reply.output.startswith(PROSE), len(reply.files)) == (True, 1)


def test_characters_that_cannot_be_stored_are_replaced(any_site):
    any_site.model.respond(players := Players())
    players.plans = ["No\0\ud83d", plan(task("raw"), task("escaped", "raw"))]
    players.replies = {"raw": "a\0b\ud83d", "escaped": {"output": "a\0b\ud83d 😀 \\u0000"}}
    teams = Caller(any_site, create_app(any_site.core))

    session = teams.run()

    assert [each["output"] for each in session["tasks"]] == ["a\ufffdb\ufffd", "a\ufffdb\ufffd 😀 \\u0000"]
    assert teams.file(session, "__step_raw_team-writer_result.txt").startswith("a\ufffdb")
    assert teams.file(session, "planning_response.txt").startswith("No\ufffd")
