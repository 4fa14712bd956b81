import json

from copydesk import ChatReply, Message, parse_output
from copydesk.testing import call

COUNT = {"type": "object", "properties": {"count": {"type": "integer"}}, "required": ["count"]}


def test_a_repairable_reply_costs_no_second_call(site):
    site.add_agent("counter", outputSchema=COUNT)
    site.model.script("{Count: '3',}")
    assert (site.run("counter", "Go")["output"], len(site.model.requests)) == ({"count": 3}, 1)


def test_the_model_is_told_the_fault_and_no_tool_runs_twice(site):
    site.add_page("/hours", title="Hours")
    site.add_agent("counter", outputSchema=COUNT, allowedToolIds=["get_content"])
    site.model.script(call("get_content", path="/hours"), '{"count": "many"}', '{"count": 1}')
    run = site.run("counter", "Go")
    again = site.model.requests[-1]
    assert (run["output"], again.tools, again.messages[-2].text) == ({"count": 1}, (), '{"count": "many"}')
    assert "at $.count" in again.messages[-1].text
    assert not any(each.role == "tool" or each.tool_calls for each in again.messages)
    assert [e.type for e in site.events(run) if e.type in ("tool.call", "retry")] == ["tool.call", "retry"]


def test_it_is_asked_only_once_more_and_the_first_fault_stands(site):
    site.add_agent("counter", outputSchema=COUNT, allowedToolIds=["set_field"])
    site.model.script('{"count": 1', call("set_field", path="/a", field="b", value="c"), '{"count": 2}')
    run = site.run("counter", "Go")
    assert (run["error"]["code"], len(site.model.requests)) == ("truncated", 2)
    assert "tool.call" not in [event.type for event in site.events(run)]


def test_a_reply_that_ran_out_of_tokens_is_not_used_however_whole_it_looks(site):
    site.add_agent("counter", outputSchema=COUNT)
    site.model.script(ChatReply(message=Message("assistant", '{"count": 1}'), finish_reason="length"))
    assert site.run("counter", "Go")["error"]["code"] == "truncated"


def test_a_workflow_gets_a_second_try_too(site):
    def count(step):
        return parse_output(step.model.chat([Message("user", "Count")], schema=COUNT).text, COUNT)

    site.add_workflow(lambda flow: flow.step("count", count))
    site.model.script("Three.", '{"count": 3}')
    assert site.run("flow")["output"] == {"count": 3}


def test_a_reply_that_is_no_tool_call_is_asked_for_again(site):
    site.model.calls_tools = False
    site.model.script("Hello!", json.dumps({"tool": "final_answer", "arguments": {"answer": "Hello."}}))
    assert site.run("assistant", "Hi")["output"] == "Hello."
