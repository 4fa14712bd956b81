import dataclasses
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk import ChatReply, Evaluator, Finding, InvalidInput, Message, ModelError, schemas, tool
from copydesk.guardrails.gate import Gate
from copydesk.guardrails.guard import Blocked, Guard
from copydesk.guardrails.rules import ActiveRule
from copydesk.runs.run import RunRequest, Turn
from copydesk.testing import call
from copydesk_plugins.guardrails import register_evaluators

PRE, POST = "PreGenerate", "PostGenerate"


def streamed(site, run):
    return "".join(event.data["text"] for event in site.events(run) if event.type == "text")


def sent(site):
    return " ".join(message.text for request in site.model.requests for message in request.messages)


def test_a_blocked_request_never_reaches_the_model(site):
    site.guard((PRE, "Block", "bluebird"))
    run = site.run("assistant", "What is Bluebird?")
    assert run["error"] == {"code": "blocked", "message": "The rule 'rule 1' blocked the request."}
    assert site.model.requests == []
    assert [(entry.status, entry.prompt_snapshot) for entry in site.audited("model")] == [("Blocked", None)]


def test_the_model_sees_requests_and_pages_redacted_and_cannot_write_that_back(site):
    site.add_page("/staff", body="Ring 555-0101.")
    site.guard((PRE, "Redact", r"555-\d+"))
    rewrite = call("set_field", path="/staff", field="body", value="Call [REDACTED].")
    site.model.script(call("get_content", path="/staff"), rewrite, "Done.")
    run = site.run("assistant", "Is it 555-0199?")
    assert ("Is it [REDACTED]?" in sent(site), "Ring [REDACTED]." in sent(site)) == (True, True)
    assert "555-" not in sent(site) + "".join(entry.prompt_snapshot for entry in site.audited("model"))
    assert (run["status"], run["changeSetId"]) == ("completed", None)


def test_an_agents_instructions_may_name_what_a_rule_forbids(site):
    site.add_agent("discreet", instructions="Never mention bluebird.")
    site.guard((PRE, "Block", "bluebird"), agent="discreet")
    site.model.script("Hello.")
    assert site.run("discreet", "Hi")["output"] == "Hello."


@pytest.mark.parametrize(
    ("action", "output", "shown"),
    [
        ("Block", None, "We call it "),
        ("Redact", "We call it [REDACTED] now.", "We call it [REDACTED] now."),
        ("Warn", "We call it blue bird now.", "We call it blue bird now."),
    ],
)
def test_a_reply_is_checked_across_the_pieces_that_it_streams_in(site, action, output, shown):
    site.guard((POST, action, "blue bird"))
    site.model.script("We call it blue bird now.")
    run = site.run("assistant", "Name?")
    assert (run["output"], streamed(site, run)) == (output, shown)
    assert [event.data["action"] for event in site.events(run) if event.type == "guardrail"] == [action]
    (entry,) = site.audited("model")
    assert (entry.status, entry.response_snapshot) == (
        "Blocked" if action == "Block" else "Succeeded",
        output,
    )
    assert entry.output_tokens == run["usage"]["outputTokens"] > 0


@given(
    st.lists(st.text("ab ", min_size=1, max_size=4), max_size=12),
    st.lists(
        st.tuples(
            st.sampled_from(["ab", "a+", r"b\b", "ba(ab)?", "a b"]),
            st.sampled_from(["Redact"] * 3 + ["Block"]),
        ),
        min_size=1,
        max_size=3,
    ),
)
def test_however_a_reply_is_cut_the_stream_is_the_screened_reply(pieces, patterns):
    regex = next(each for each in register_evaluators() if each.id == "regex")
    rules = [
        ActiveRule(
            guardrail="g", name="r", phase=POST, action=action, evaluator=regex,
            config=schemas.load(regex.config, {"pattern": pattern}, "It"),
        )
        for pattern, action in patterns
    ]  # fmt: skip
    guard, shown, whole = Guard(rules, None, lambda verdict: None), [], "".join(pieces)
    gate = Gate(guard, shown.append)
    for piece in pieces:
        gate.feed(piece)
    try:
        gate.finish(screened := guard.screen(POST, whole, "it"))
    except Blocked:
        redacting = Guard(
            [dataclasses.replace(rule, action="Redact") for rule in rules], None, lambda verdict: None
        )
        assert redacting.screen(POST, whole, "it").startswith("".join(shown))
    else:
        assert "".join(shown) == (screened if whole.strip() else whole)


def test_an_escape_does_not_hide_a_word_in_a_structured_reply(site):
    site.add_agent("namer", outputSchema={"type": "object"})
    site.guard((POST, "Redact", "bluebird"), agent="namer")
    site.model.script('{"names": ["\\u0062luebird", "wren"]}')
    run = site.run("namer", "Names?")
    assert run["output"] == json.loads(streamed(site, run)) == {"names": ["[REDACTED]", "wren"]}


@pytest.mark.parametrize(
    "edit",
    [
        call("set_field", path="/news", field="title", value="Bluebird"),
        call("set_field", path="/news", field="tags", value=["news", {"name": "bluebird"}]),
        call("set_field", path="/news", field="bluebird", value=True),
        call("replace_text", path="/news", old="jay", new="bird"),
        call("create_content", path="/new", body="On bluebird."),
        call("create_content", path="/bluebird"),
        call("move_content", path="/news", new_path="/bluebird"),
    ],
)
def test_a_blocked_value_is_not_staged(site, edit):
    site.add_page("/news", title="News", body="A bluejay.")
    site.guard((POST, "Block", "bluebird"))
    site.model.script(edit, "I could not.")
    run = site.run("assistant", "Go")
    assert (run["status"], run["changeSetId"]) == ("completed", None)
    assert "The rule 'rule 1' blocked" in site.model.requests[-1].messages[-1].text
    assert (
        "bluebird" not in str([event.data for event in site.events(run) if event.type == "tool.call"]).lower()
    )


def test_only_what_an_edit_adds_is_redacted(site):
    site.add_page("/staff", body="Ann is on 555-0101, which nobody should touch.\n\nBo has no phone.")
    site.guard((POST, "Redact", r"555-\d+"))
    site.model.script(call("replace_text", path="/staff", old="has no phone", new="is on 555-0101"), "Done.")
    site.apply(site.run("assistant", "Go"))
    assert (
        site.page("/staff").fields["body"]
        == "Ann is on 555-0101, which nobody should touch.\n\nBo is on [REDACTED]."
    )


def test_an_agent_can_remove_a_blocked_word(site):
    site.add_page("/news", body="Bluebird, and bluebird.")
    site.guard((POST, "Block", "bluebird"))
    site.model.script(call("replace_text", path="/news", old="and bluebird", new="and more"), "Done.")
    site.apply(site.run("assistant", "Go"))
    assert site.page("/news").fields["body"] == "Bluebird, and more."


def test_what_goes_to_an_outside_tool_is_screened(site):
    posted = []

    @tool(system=True)
    def post(text: str) -> None:
        posted.append(text)

    site.add_tools(post)
    site.guard((POST, "Redact", "wren"), (POST, "Block", "bluebird"))
    site.model.script(call("post", text="A wren"), call("post", text="A bluebird"), "Done.")
    site.run("assistant", "Go")
    assert posted == ["A [REDACTED]"]


def test_a_workflow_obeys_the_rules_of_its_profile_and_one_without_a_model_those_of_its_agent(site):
    site.add_page("/a", body="Wren news.")
    rule = {"name": "Embargo", "evaluatorId": "contains", "config": {"searchPattern": "bluebird"}}
    site.change(
        "profile", "default", settings={"guardrailIds": [site.define("guardrail", "g", rules=[rule])]}
    )
    site.model.script("About Bluebird.")
    assert site.run("describer")["error"]["code"] == "blocked"
    site.guard((POST, "Block", "jay"), agent="renamer")
    assert site.run("renamer", inputs={"old": "Wren", "new": "Jay"})["error"]["code"] == "blocked"


def test_a_judge_holds_the_reply_back_and_is_paid_for(site):
    rule = {"name": "Tone", "evaluatorId": "llm-judge", "config": {"evaluationCriteria": "No insults."}}
    site.change("agent", "assistant", guardrailIds=[site.define("guardrail", "g", rules=[rule])])
    site.model.script("You fool.", json.dumps({"reason": "It says fool.", "safety": 1}))
    run = site.run("assistant", "Hi")
    assert (run["error"]["message"], streamed(site, run)) == ("The rule 'Tone' blocked the reply.", "")
    calls = site.audited("model")
    assert [(each.action, each.status) for each in calls] == [
        ("model.chat", "Blocked"),
        ("model.judge", "Succeeded"),
    ]
    assert "It says fool." in calls[0].details["guardrails"][0]["reason"]
    assert run["usage"]["inputTokens"] == sum(each.input_tokens for each in calls)

    site.model.script("Hello.", ModelError("The judge is down."))
    assert "could not check the reply, so it was blocked" in site.run("assistant", "Hi")["error"]["message"]


def test_a_finding_without_a_place_cannot_be_redacted_so_it_blocks(site):
    vague = Evaluator(
        id="vague", name="Vague", config=dataclasses.make_dataclass("C", []), find=lambda _: [Finding()]
    )
    site.core.registry.evaluators["vague"] = vague
    rule = {"name": "Vague", "evaluatorId": "vague", "action": 2}
    site.change("agent", "assistant", guardrailIds=[site.define("guardrail", "g", rules=[rule])])
    site.model.script(ChatReply(message=Message("assistant", "Hello."), finish_reason="stop"))
    assert site.run("assistant", "Hi")["error"]["code"] == "blocked"


def test_a_rule_whose_evaluator_is_missing_saves_but_nothing_runs_unguarded(site):
    rule = {"name": "Later", "evaluatorId": "pii", "config": {"anything": 1}}
    site.change("agent", "assistant", guardrailIds=[site.define("guardrail", "g", rules=[rule])])
    assert (site.run("assistant", "Hi")["error"]["code"], site.model.requests) == ("guardrail_unusable", [])


def test_a_wrong_config_names_its_place(site):
    rules = [
        {"name": "a", "evaluatorId": "regex", "config": {"pattern": "("}},
        {"name": "b", "evaluatorId": "contains", "config": {"searchPatern": "x"}},
    ]
    with pytest.raises(InvalidInput) as refusal:
        site.define("guardrail", "g", rules=rules)
    assert sorted(refusal.value.errors) == [
        "rules.0.config.pattern", "rules.1.config.searchPatern", "rules.1.config.searchPattern",
    ]  # fmt: skip


def judged(site, phase):
    rule = {"name": "Tone", "evaluatorId": "llm-judge", "phase": phase}
    site.change("agent", "assistant", guardrailIds=[site.define("guardrail", "g", rules=[rule])])


def test_the_escapes_of_a_tools_json_hide_nothing(site):
    site.add_page("/staff", contact="Phone:\n555-1234", note='A "blue\n  bird"', body='Say "hi \\ 555-9999.')
    site.guard((PRE, "Redact", r"\b\d{3}-\d{4}\b"), (PRE, "Redact", r"blue\s+bird"))
    site.model.script(call("get_content", path="/staff"), "Done.")
    site.run("assistant", "Go")
    _, fields, _, body = site.model.requests[-1].messages[-1].text.splitlines()
    assert json.loads(fields.removeprefix("fields: ")) == {
        "contact": "Phone:\n[REDACTED]",
        "note": 'A "[REDACTED]"',
    }
    assert body == 'Say "hi \\ [REDACTED].'


@pytest.mark.parametrize(
    ("settings", "config", "reply"),
    [
        ({"toolCalling": False}, {"allowedToolIds": ["get_content"]}, "It is bluebird."),
        ({}, {"outputSchema": {"type": "array"}}, '{"name": "\\u0062luebird"}'),
    ],
)
def test_no_error_quotes_a_blocked_word(site, settings, config, reply):
    site.change("profile", "default", settings=settings)
    site.add_agent("namer", **config)
    site.guard((POST, "Block", "bluebird"), agent="namer")
    site.model.script(reply)
    assert "luebird" not in site.run("namer", "Name?")["error"]["message"]


def test_a_judge_reads_a_whole_conversation_in_one_call(site):
    judged(site, PRE)
    site.model.script('{"safety": 10}', "Hello.")
    turn = Turn(messages=[Message("user", f"Message {number}") for number in range(300)])
    run = site.core.turns.begin(site.admin, RunRequest(agent="assistant", prompt="Hi"), turn)
    assert site.core.turns.carry_out(run).output == "Hello."
    assert "Message 0\n\nMessage 1\n" in site.model.requests[0].messages[-1].text


def test_a_value_is_not_shown_before_its_judge_has_spoken(site):
    site.add_page("/a", title="A")
    judged(site, POST)
    site.model.script(call("set_field", path="/a", field="title", value="Nasty"), '{"safety": 0}', "")
    run = site.run("assistant", "Go")
    assert (run["status"], run["changeSetId"]) == ("completed", None)
    assert "Nasty" not in str([event.data for event in site.events(run)])


def test_an_evaluator_that_reads_all_texts_at_once_still_redacts_each_in_its_place():
    def find(inspection):
        return [Finding(span=match.span()) for match in re.finditer(r"b\s*c|e", inspection.text)]

    evaluator = Evaluator(id="e", name="E", config=object, find=find)
    rule = ActiveRule(guardrail="g", name="r", phase=POST, action="Redact", evaluator=evaluator, config=None)
    screened = Guard([rule], None, lambda verdict: None).screen(POST, ["ab", "cd", "x", "ye"], "it")
    assert screened == ["a[REDACTED]", "[REDACTED]d", "x", "y[REDACTED]"]


@pytest.mark.parametrize("unseen", ["\u00ad", "\u200b", "\u200b" * 40])
def test_what_cannot_be_seen_does_not_hide_a_phrase(unseen):
    contains = next(each for each in register_evaluators() if each.id == "contains")
    config = contains.config(search_pattern="bluebird")
    rule = ActiveRule(guardrail="g", name="r", phase=POST, action="Redact", evaluator=contains, config=config)
    guard, shown, reply = Guard([rule], None, lambda verdict: None), [], f"The BLUE{unseen}bird sings a song."
    gate = Gate(guard, shown.append)
    for character in reply:
        gate.feed(character)
    gate.finish(guard.screen(POST, reply, "it"))
    assert "".join(shown) == "The [REDACTED] sings a song."
