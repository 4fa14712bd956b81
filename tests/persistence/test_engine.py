"""Runs on DBOS, in real processes that are killed."""

import collections
import json
import signal
import threading

import pytest

from support.model_server import obey, order
from support.services import until

PAGES = {f"p{number:02}.md": "Open on Monday." for number in range(20)}
EXTEND = order("replace_text", path="{{path}}", old="Monday", new="Monday too")
INTERVIEW = """
import pathlib
from copydesk import Workflow, hookimpl

def did(step, name):
    with pathlib.Path(__file__).with_name("steps.txt").open("a") as log:
        log.write(name + " ")
    step.content.create("/" + name, {})
    return name

def interview(flow):
    flow.step("greet", lambda step: did(step, "greet"))
    colour = flow.ask("colour", "Which colour?")
    flow.step("paint", lambda step: did(step, colour))
    animal = flow.ask("animal", "Which animal?")
    return f"{colour} {flow.step('draw', lambda step: did(step, animal))}"

@hookimpl
def register_workflows():
    return [Workflow(id="interview", name="Interview", run=interview, scopes=("content-write",))]

@hookimpl
def register_agents():
    config = {"$type": "orchestrated", "workflowId": "interview"}
    return [{"alias": "interviewer", "name": "Interviewer", "agentType": "orchestrated", "config": config}]
"""


@pytest.fixture
def any_home(home, database_url):
    home.env["COPYDESK_DATABASE_URL"] = database_url
    return home


@pytest.fixture
def stall(model_server):
    """Holds /p10 between its edit and its end, once."""
    reached, release = threading.Event(), threading.Event()

    def respond(request):
        if request["messages"][-1]["content"].endswith("once in /p10.") and not reached.is_set():
            reached.set()
            release.wait(120)
        return obey(request)

    model_server.respond = respond
    yield reached
    release.set()


def test_a_workflow_asks_two_questions_with_a_restart_between_and_repeats_no_step(any_home):
    any_home.set_up(plugin=INTERVIEW)
    server = any_home.serve()
    run_id = any_home.api("POST", "runs", {"agent": "interviewer"})["id"]
    assert any_home.wait_for(run_id)["waiting"]["text"] == "Which colour?"
    any_home.api("POST", f"runs/{run_id}/answer", {"answer": "red"})
    assert any_home.wait_for(run_id)["waiting"]["text"] == "Which animal?"

    any_home.kill(server)
    any_home.serve()
    any_home.api("POST", f"runs/{run_id}/answer", {"answer": "fox"})
    run = any_home.wait_for(run_id)
    assert (run["status"], run["output"]) == ("completed", "red fox")
    assert (any_home.path / "plugins/steps.txt").read_text() == "greet red fox "
    assert any_home.api("GET", f"change-sets/{run['changeSetId']}")["pages"] == 3


@pytest.mark.parametrize("how", ["kill", "terminate"])
def test_a_sweep_resumes_by_itself_and_stages_nothing_twice(any_home, model_server, stall, how):
    any_home.set_up(PAGES)
    server = any_home.serve()
    run_id = any_home.api(
        "POST", "runs", {"agent": "assistant", "prompt": EXTEND, "each": ["all"], "concurrency": 1}
    )["id"]
    until(stall.is_set)
    if how == "kill":
        any_home.kill(server)
    else:
        server.terminate()
        assert (server.wait(60), "Traceback" in server.log.read_text()) == (0, False)

    any_home.serve()
    run = any_home.wait_for(run_id)
    assert (run["status"], run["items"]["done"]) == ("completed", 20)
    # On PostgreSQL the new server helps until the old one is taken for dead, and may then lose an item too.
    may_help = how == "kill" and any_home.env["COPYDESK_DATABASE_URL"]
    assert len(model_server.requests) - 2 * 20 in ((2, 3, 4) if may_help else (2,))
    changes = any_home.api("GET", f"change-sets/{run['changeSetId']}/changes")["items"]
    assert collections.Counter(change["after"] for change in changes) == {"Open on Monday too.": 20}


def test_a_command_hands_its_run_to_a_worker_and_takes_over_when_that_dies(any_home, stall):
    any_home.set_up(PAGES)
    worker = any_home.spawn("worker")
    until(lambda: "Working for" in worker.log.read_text())
    command = any_home.spawn("run", "assistant", EXTEND, "--each", "all", "--concurrency", 1)
    until(stall.is_set)
    any_home.kill(worker)
    assert command.wait(60) == 0
    assert "20 pages: 20 done" in command.log.read_text()


def test_ctrl_c_cancels_the_run_in_the_server(home, stall):
    home.set_up(PAGES)
    home.serve()
    command = home.spawn("run", "assistant", EXTEND, "--each", "all", "--concurrency", 1)
    until(stall.is_set)
    command.send_signal(signal.SIGINT)
    assert command.wait(60) == 1
    (run,) = home.api("GET", "runs")["items"]
    assert (run["status"], run["items"]["done"]) == ("cancelled", 10)
    assert json.loads(home.cli("runs", "retry", run["id"][:8], "--json").stdout)["items"]["done"] == 20


def test_a_command_that_is_terminated_leaves_its_run_in_the_queue(home, stall):
    home.set_up(PAGES)
    command = home.spawn("run", "assistant", EXTEND, "--each", "all", "--concurrency", 1)
    until(stall.is_set)
    command.terminate()
    assert command.wait(60) == 1
    run_id = command.log.read_text().split("runs resume ")[1].strip()
    assert "The run is queued" in home.cli("runs", "show", run_id).stderr
    assert home.cli("runs", "resume", run_id).stdout.startswith("20 pages: 20 done")
