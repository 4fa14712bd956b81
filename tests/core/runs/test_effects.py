"""What a call has done to files, schedules or the world is not done again when its step is."""

import threading
from uuid import UUID

import pytest

from copydesk import ModelError, ToolContext, tool
from copydesk.testing import call
from support.model_server import order
from support.office import workspace_of
from support.scheduling import schedules_of
from support.services import until


def calling_once(made):
    """A model that makes the call unless it sees the result, which it then repeats."""
    return lambda request: request.messages[-1].text if request.messages[-1].role == "tool" else made


def retried(site, run):
    return site.finish(site.core.runs.retry(site.admin, UUID(run["id"])))


@pytest.mark.parametrize(
    ("made", "files"),
    [
        (call("write_file", path="log.txt", content="two\n", append=True), {"log.txt": b"one\ntwo\n"}),
        (call("edit_file", path="log.txt", old="one", new="one one"), {"log.txt": b"one one\n"}),
        (call("move_file", path="log.txt", to="old.txt"), {"old.txt": b"one\n"}),
        (call("delete_file", path="log.txt"), {}),
    ],
    ids=["append", "edit", "move", "delete"],
)
def test_a_retry_goes_on_after_the_last_change_to_a_file(site, made, files):
    workspace = workspace_of(site)
    workspace.write("log.txt", b"one\n")
    site.model.script(made, ModelError("The model is down."))
    site.model.respond(calling_once(made))
    failed = site.run("default-agent", "Go")

    run = retried(site, failed)

    assert (failed["status"], run["status"]) == ("failed", "completed")
    assert not run["output"].startswith("Error")
    assert {each.path: workspace.read(each.path) for each in workspace.files()} == files
    assert len(workspace.versions()) == 2


def test_a_retry_makes_no_second_schedule_in_other_words(site):
    site.model.script(call("set_schedule", when="0 9 * * MON", prompt="Report."), ModelError("It is down."))
    site.model.respond(calling_once(call("set_schedule", when="0 9 * * 1", prompt="Send the report.")))

    run = retried(site, site.run("default-agent", "Report on Mondays."))

    assert (run["status"], [each.prompt for each in schedules_of(site).all()]) == ("completed", ["Report."])


@pytest.mark.parametrize("has_begun", [False, True])
def test_an_interrupted_call_is_made_again_only_if_its_effect_had_not_begun(site, has_begun):
    entered, release = [], threading.Event()

    @tool(system=True)
    def ring(context: ToolContext) -> str:
        entered.append(1)
        if has_begun:
            context.begin_effect()
        if len(entered) == 1:
            (running,) = site.core.runs.listing(site.admin).items
            site.core.runs.cancel(site.admin, running.id)
            release.wait(60)
        return "Rung."

    site.add_tools(ring)
    site.model.respond(calling_once(call("ring")))
    cancelled = site.run("assistant", "Go")
    release.set()

    run = retried(site, cancelled)

    assert (len(entered), "outcome is unknown" in run["output"]) == ((1, True) if has_begun else (2, False))


def test_a_call_that_writes_before_it_asks_is_entered_again_after_the_answer(site):
    @tool(system=True)
    def save_and_ask(context: ToolContext) -> str:
        context.outside.read("the web")
        context.workspace.write("seen.txt", b"seen")
        context.outside.guard()
        return "Went on."

    site.add_tools(save_and_ask)
    site.model.respond(calling_once(call("save_and_ask")))
    assert site.answer(site.run("assistant", "Go"), "approve")["output"] == "Went on."


PLUGIN = """
import time
from copydesk import ToolContext, hookimpl, tool

@tool(system=True)
def tally(context: ToolContext) -> None:
    files = context.workspace
    files.write("tally.txt", (files.read("tally.txt") if files.find("tally.txt") else b"") + b"|")
    time.sleep(600 * (files.read("tally.txt") == b"|"))

@hookimpl
def register_tools():
    return [tally]
"""


def test_a_server_killed_after_a_write_does_not_write_again(home):
    home.set_up(plugin=PLUGIN)
    server = home.serve()
    started = home.api("POST", "runs", {"agent": "assistant", "prompt": order("tally")})
    until(lambda: home.cli("files", "ls").stdout.count("tally.txt"))
    home.kill(server)

    home.serve()
    run = home.wait_for(started["id"])

    assert (run["status"], "outcome is unknown" in run["output"]) == ("completed", True)
    assert home.cli("files", "get", "tally.txt", "-").stdout == "|"
