"""A plugin that catches `CopydeskError` must not turn an outage into a result or a failure."""

import dataclasses

import pytest

from copydesk import CopydeskError, DatabaseDown, Evaluator, InvalidInput, Skip, tool
from copydesk.testing import call
from copydesk.unswallowed import unswallowed_outage


def read_the_database():
    raise DatabaseDown("The disk is full.")


def careless(instead):
    try:
        read_the_database()
    except CopydeskError:
        if instead:
            raise instead("It did not work.") from None
    return "Nothing was found."


def assert_put_off(site, run):
    with pytest.raises(DatabaseDown):
        site.finish(run)
    left = site.core.runs.get(site.admin, run.id)
    assert (left.status, left.items.failed, left.items.skipped, left.items.done) == ("running", 0, 0, 0)


@pytest.mark.parametrize("instead", [None, InvalidInput, Skip])
def test_an_item_cannot_swallow_it(site, instead):
    site.add_workflow(lambda flow: flow.map("each", ["a"], lambda step, item: careless(instead)))
    assert_put_off(site, site.start("flow"))


@pytest.mark.parametrize("instead", [None, InvalidInput])
def test_a_tool_cannot_hand_it_to_the_model(site, instead):
    @tool(scope="shaky")
    def look() -> str:
        """Look something up."""
        return careless(instead)

    site.add_tools(look)
    site.add_agent("looker", allowedToolIds=["look"])
    site.model.script(call("look"), "Done.")
    assert_put_off(site, site.start("looker", "Look."))
    assert len(site.model.requests) == 1


def test_a_guardrail_passes_no_verdict_on_it(site):
    config = dataclasses.make_dataclass("Config", [])
    shaky = Evaluator(id="shaky", name="Shaky", config=config, find=lambda _: read_the_database())
    site.core.registry.evaluators["shaky"] = shaky
    rule = {"name": "Shaky", "evaluatorId": "shaky"}
    site.change("agent", "assistant", guardrailIds=[site.define("guardrail", "g", rules=[rule])])
    site.model.script("Hello.")
    assert_put_off(site, run := site.start("assistant", "Hi"))
    with site.core.database.read() as uow:
        told = [event.type for event in uow.runs.events(run.id, 0, None, ["guardrail", "text"])]
    assert told == []


def test_what_a_members_tool_meets_counts_for_the_step_and_for_nothing_later():
    def call_a_member():
        try:
            with unswallowed_outage():
                careless(None)
        except CopydeskError:
            return "The member failed."

    with pytest.raises(DatabaseDown), unswallowed_outage():
        call_a_member()
    with pytest.raises(InvalidInput), unswallowed_outage():
        raise InvalidInput("Its own fault.")
