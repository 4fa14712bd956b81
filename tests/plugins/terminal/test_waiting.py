import pytest

from plugins.terminal.terminal_user import latest_run
from support.model_server import order

pytestmark = pytest.mark.anyio


async def test_an_approval_needs_a_deliberate_answer_and_can_be_put_off(served, sit):
    async with sit(agent="clerk", size=(80, 24)) as user:
        await user.enter(order("post_letter", to="Ann"))
        await user.sees("Approval needed", "to: Ann")
        await user.press("enter", "space", "escape")
        await user.sees("To answer: 1")
        await user.enter("Something else")
        await user.sees("The last reply waits for you")
        assert (user.draft, latest_run(served)["status"]) == ("Something else", "waiting")
        await user.click("Answer")
        await user.click("Approve")
        await user.sees("✓ post_letter", "Posted to Ann.")
        await user.sees_no("To answer")


async def test_an_approval_that_was_given_elsewhere_is_caught_up_with(served, sit):
    async with sit(agent="clerk") as user:
        await user.enter(order("post_letter", to="Ann"))
        await user.push("Later")
        run = latest_run(served)
        served.api("POST", f"runs/{run['id']}/answer", {"answer": "approve", "name": run["waiting"]["name"]})
        await user.is_back()
        await user.enter("/answer")
        await user.sees("Posted to Ann.")


async def test_exiting_leaves_an_approval_waiting_and_ctrl_c_cancels_it(served, sit):
    async with sit(agent="clerk") as user:
        await user.enter(order("post_letter", to="Ann"))
        await user.push("Later")
    assert latest_run(served)["status"] == "waiting"
    async with sit(agent="clerk") as user:
        await user.enter(order("post_letter", to="Bo"))
        await user.sees("Approval needed")
        await user.press("ctrl+c")
        await user.sees("Stopped.")
        await user.is_back()
    assert latest_run(served)["status"] == "cancelled"


async def test_a_denied_call_is_not_made(served, sit):
    async with sit(agent="clerk") as user:
        await user.enter(order("post_letter", to="Ann"))
        await user.click("Deny")
        await user.sees("✗ post_letter")
        assert "Posted" not in user.screen


async def test_a_workflows_questions_are_answered(sit):
    async with sit(agent="interviewer") as user:
        await user.enter("Begin")
        await user.sees("What is your name?")
        await user.enter("Ann")
        await user.click("[b]coffee")
        await user.sees("Ann takes [b]coffee.")


async def test_a_run_from_elsewhere_is_answered_too(served, sit):
    run = served.api("POST", "runs", {"agent": "clerk", "prompt": order("post_letter", to="Bo")})
    served.wait_for(run["id"])
    async with sit() as user:
        await user.click("To answer: 1")
        await user.sees("Answer a run that waits")
        await user.press("enter")
        await user.click("Approve")
        await user.sees("The run goes on.")
    assert served.wait_for(run["id"])["output"] == "Posted to Bo."


async def test_a_run_that_has_spent_its_own_budget_is_given_a_larger_one(served, sit):
    budget = {"tokens": 0, "cost": 1.5}
    run = served.api("POST", "runs", {"agent": "clerk", "prompt": "Hello", "budget": budget})
    served.wait_for(run["id"])
    async with sit(size=(80, 24)) as user:
        await user.enter("/answer")
        await user.sees("Answer a run that waits")
        await user.press("enter")
        await user.sees("budget is spent", "Tokens 0", "Cost 3.0")
        await user.press("tab")
        await user.fill({"tokens": "many"})
        await user.sees("Tokens must be a number.")
        await user.fill({"tokens": "50000"})
        await user.sees("The run goes on")
    ended = served.wait_for(run["id"])
    assert (ended["output"], ended["request"]["budget"]) == ("Hello", {"tokens": 50_000, "cost": 3})
