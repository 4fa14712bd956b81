"""What a webhook is told of runs."""

from uuid import UUID

import pytest

from copydesk import InvalidInput
from copydesk.cancellation import Cancellation
from copydesk.runs.run import RunRequest, Turn
from support.receiver import SECRET

EVENTS = ["run.completed", "run.failed", "run.cancelled", "run.waiting", "run.notice"]


def hook(site, receiver, events=EVENTS, alias="hook"):
    site.define("webhook", alias, settings={"url": receiver.url, "secret": SECRET}, events=events)


def heard(site, receiver):
    assert site.core.webhooks.catch_up(Cancellation())
    return [(call.json["type"], call.json["data"]) for call in receiver.calls]


def write_and_ask(flow):
    flow.step("write", lambda step: step.content.create("/new", {"title": "New"}).path)
    flow.notify("written", "It is written.")
    if flow.ask("on", "Go on?") == "no":
        raise InvalidInput("Refused.")


@pytest.mark.parametrize(
    ("end", "status", "error"),
    [
        (lambda site, run: site.answer(run, "yes"), "completed", None),
        (
            lambda site, run: site.answer(run, "no"),
            "failed",
            {"code": InvalidInput.code, "message": "Refused."},
        ),
        (lambda site, run: site.core.runs.cancel(site.admin, UUID(run["id"])), "cancelled", None),
    ],
)
def test_a_run_is_announced_and_signed_with_the_change_set_that_it_has_by_then(
    any_site, receiver, end, status, error
):
    hook(any_site, receiver)
    any_site.add_workflow(write_and_ask)

    run = any_site.run("flow", "Write")
    end(any_site, run)

    data = {"runId": run["id"], "agent": "flow", "title": "flow: Write", "changeSetId": run["changeSetId"]}
    assert run["changeSetId"]
    assert heard(any_site, receiver) == [
        ("run.notice", data | {"status": "running", "text": "It is written.", "error": None}),
        ("run.waiting", data | {"status": "waiting", "text": "Go on?", "error": None}),
        (f"run.{status}", data | {"status": status, "text": "Refused." if error else "", "error": error}),
    ]
    assert all(call.is_signed_with(SECRET) for call in receiver.calls)


@pytest.mark.parametrize("applies", [False, True])
def test_a_run_that_never_waits_names_its_change_set_too(site, receiver, applies):
    hook(site, receiver)
    site.add_workflow(lambda flow: flow.step("write", lambda step: step.content.create("/new", {}).path))
    site.change("agent", "flow", applyAtOnce=applies)

    run = site.run("flow")

    assert [data["changeSetId"] for _, data in heard(site, receiver)] == [str(UUID(run["changeSetId"]))]


def test_a_webhook_hears_of_runs_only_what_it_names(site, receiver):
    hook(site, receiver, [], "everything")
    hook(site, receiver, ["run.waiting"])
    site.add_workflow(write_and_ask)

    site.answer(site.run("flow"), "yes")

    assert [event for event, _ in heard(site, receiver)] == ["run.waiting"]


def test_chat_turns_and_private_runs_are_not_announced(site, receiver):
    hook(site, receiver)
    site.add_workflow(write_and_ask)
    turns = site.core.turns

    turn = turns.carry_out(turns.begin(site.admin, RunRequest(agent="flow", prompt="Write"), Turn()))
    private = site.answer(site.run("flow", space="private"), "yes")

    assert (turn.status, private["status"], heard(site, receiver)) == ("waiting", "completed", [])
