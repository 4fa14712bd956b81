import json
import re

import pytest

from copydesk import ChatRequest, Image, Message, ModelCall, ToolCall, ToolSpec, estimate_tokens
from copydesk.agents.access import Place
from copydesk.agents.choosing import choose
from copydesk.anonymising import echoes
from copydesk.anonymising.settings import Anonymisation, loosened, strictest
from copydesk.errors import InvalidInput
from copydesk.providers.link import Models
from copydesk.providers.profiles import SETTINGS_ID
from copydesk.providers.window import spelled_out
from copydesk.runs.journal import Audience
from copydesk.testing import call
from support import chatting
from support.delegating import add_agent, delegate, heard_by
from support.evals import grader, result_of
from support.site import Desk

BODY = "Ask Renée O'Neil (\"the boss\") at renee@example.org.\nO'Neil answers on Mondays."
ASKED = "Maria Schmidt wrote from maria@example.org"


def assert_nothing_reached(site):
    assert site.model.requests
    assert not re.search("(?i)maria|schmidt|ren[eé]e|neil|example.org", repr(site.model.requests))


def echo(request):
    return request.messages[-1].text


def warnings(site, run):
    return [event.data["message"] for event in site.events(run) if event.type == "warning"]


def linked(site):
    core = site.core
    models = Models(core.database, core.registry, core.vault, core.config.cache, core.anonymiser)
    return models.link(None).prepared(ModelCall())


def another_profile(site, alias="other", **fields):
    default = site.change("profile", "default").document()
    return site.define(
        "profile", alias, **{key: default[key] for key in ("capability", "connectionId", "model")} | fields
    )


def test_it_is_off_unless_asked_for(open_site, names):
    with open_site() as site:
        site.model.respond(echo)
        site.run("assistant", ASKED)
        assert echo(site.model.requests[0]) == ASKED
        assert not names.read


def test_the_model_sees_placeholders_and_the_user_sees_names(site):
    site.model.respond(echo)
    run = site.run("assistant", ASKED)
    assert_nothing_reached(site)
    assert run["output"] == ASKED
    assert "".join(event.data["text"] for event in site.events(run) if event.type == "text") == ASKED
    assert site.audited("model")[0].details["anonymised"] == {"name": 2, "email": 1}


def test_every_part_of_a_request_is_hidden(site):
    schema = {"type": "object", "properties": {"Schmidt": {"enum": ["Maria"], "default": {"type": "Maria"}}}}
    past = ToolCall("1", "ask_maria_schmidt", json.dumps({"who": "Renée O'Neil"}), {"thought": "Of Schmidt"})
    request = ChatRequest(
        messages=[
            Message("system", "You work for Schmidt."),
            Message("assistant", "Schmidt's turn", tool_calls=(past,), reasoning="O'Neil may know"),
            Message("tool", json.dumps({"Renée": "line\nSchmidt"}), tool_call_id="1"),
            Message("user", "And now?"),
        ],
        tools=[ToolSpec("ask_maria_schmidt", "Asks Maria Schmidt.", schema)],
        schema=schema,
        stop=["Maria:"],
    )
    site.model.respond(lambda sent: ToolCall("2", sent.tools[0].name, json.dumps(sent.schema)))
    [made] = linked(site).chat(request, ModelCall()).message.tool_calls
    assert_nothing_reached(site)
    assert (made.name, json.loads(made.arguments)) == ("ask_maria_schmidt", schema)


@pytest.mark.parametrize("calls_tools", [True, False])
def test_an_edit_matches_and_stages_the_real_text(site, calls_tools):
    site.model.calls_tools = calls_tools
    site.add_page("/team", title="Team", body=BODY)

    def edit(request):
        if len(site.model.requests) == 1:
            return call("get_content", path="/team")
        if len(site.model.requests) == 2:
            old = re.search(r"NAME_\d+ answers on Mondays", request.messages[-1].text)[0]
            new = old.replace("Mondays", "Fridays").lower()
            return call("replace_text", path="/team", field="body", old=old, new=new)
        return "Done."

    def through_a_schema(request):
        made = edit(request)
        if isinstance(made, str):
            return json.dumps({"tool": "final_answer", "arguments": {"answer": made}})
        return json.dumps({"tool": made.name, "arguments": json.loads(made.arguments)})

    site.model.respond(edit if calls_tools else through_a_schema)
    site.apply(site.run("assistant", "Move it to Fridays"))
    assert site.page("/team").fields["body"] == BODY.replace("Mondays", "fridays")
    assert_nothing_reached(site)


def test_a_structured_reply_is_restored_as_json(site):
    term = 'Plan "B\\2'
    site.change("profile", "default", settings={"anonymise": {"alwaysHide": [term]}})
    site.add_agent("filer", outputSchema={"type": "object"})
    site.model.respond(lambda request: json.dumps({"about": echo(request)}))
    assert site.run("filer", term)["output"] == {"about": term}
    assert re.fullmatch(r"TERM_\d{6}", echo(site.model.requests[0]))


def test_an_invented_placeholder_is_reported_and_never_staged(site):
    site.add_page("/team", title="Team")
    site.model.script(call("set_field", path="/team", field="title", value="By Name_123456"), "Sorry.")
    run = site.run("assistant", ASKED)
    assert run["changeSetId"] is None
    assert "stands for nothing" in echo(site.model.requests[1])
    assert "made up NAME_123456" in warnings(site, run)[0]


def test_a_workflow_cannot_stage_an_invented_placeholder_either(site):
    def retitle(step):
        step.content.set_field("/team", "title", step.model.chat([Message("user", ASKED)]).text)

    site.add_page("/team", title="Team")
    site.add_workflow(lambda flow: flow.step("title", retitle))
    site.model.script("By NAME_1")
    run = site.run("flow")
    assert (run["status"], run["changeSetId"]) == ("failed", None)
    assert "NAME_1" in run["error"]["message"]


def test_placeholders_outlast_a_restart_and_differ_between_sites(open_site):
    seen = []
    for home in ("one", "one", "two"):
        with open_site(home) as site:
            site.change("profile", "default", settings={"anonymise": {}})
            site.model.script("Noted.")
            site.run("assistant", ASKED)
            seen.append(echo(site.model.requests[0]))
    assert seen[0] == seen[1] != seen[2]


def test_a_passage_is_read_once(site, names):
    site.model.respond(echo)
    site.run("assistant", ASKED)
    read = len(names.read)
    site.run("assistant", ASKED)
    assert len(names.read) == read


def test_nothing_is_sent_if_names_cannot_be_looked_for(site, names):
    names.fault = "The weights are missing."
    run = site.run("assistant", ASKED)
    assert re.match("Nothing was sent.*weights are missing.*findNames", run["error"]["message"])
    assert not site.model.requests


@pytest.mark.parametrize("own", [None, {"neverHide": ["Maria Schmidt"], "findNames": "rules"}])
def test_choosing_another_profile_shows_no_more(site, own):
    another_profile(site, settings={"anonymise": own})
    site.model.respond(echo)
    assert site.run("assistant", ASKED, profile="other")["output"] == ASKED
    assert_nothing_reached(site)


def test_the_policy_turns_it_on_for_every_profile(site):
    site.change("profile", "default", settings=None)
    site.set_policy(anonymise={})
    site.model.respond(echo)
    site.run("assistant", ASKED)
    assert_nothing_reached(site)


def test_a_guardrails_judge_on_another_profile_inherits_it(site):
    config = {"profileId": another_profile(site), "evaluationCriteria": "Is it rude?"}
    rule = {
        "name": "r",
        "evaluatorId": "llm-judge",
        "phase": "PreGenerate",
        "action": "Warn",
        "config": config,
    }
    site.change("agent", "assistant", guardrailIds=[site.define("guardrail", "polite", rules=[rule])])
    site.model.respond(lambda request: '{"reason": "Fine.", "safety": 10}')
    site.run("assistant", ASKED)
    assert [entry.action for entry in site.audited("model")] == ["model.judge", "model.chat"]
    assert_nothing_reached(site)


def test_what_a_reply_passes_to_a_subagent_stays_hidden_without_what_gave_it_away(site):
    def pass_on(request):
        will, brown, password, pin = re.findall(r"[A-Z]+_\d{6}", echo(request))[-4:]
        return delegate("helper", f"Open /{will}-{brown} with {password} and {pin}")

    add_agent(site, "chief", subagents=[add_agent(site, "helper", profileId=another_profile(site))])
    site.model.respond(lambda request: pass_on(request) if len(site.model.requests) == 1 else "Done.")
    site.run("chief", "Mr Will Brown has /will-brown, PASSWORD='swordfish' and PIN 4821")
    assert re.sub(r"_\d{6}", "", heard_by(site, "helper")) == "Open /NAME-NAME with SECRET and SECRET"


def test_what_a_reply_held_stays_hidden_from_its_judge(site):
    config = {"profileId": another_profile(site), "evaluationCriteria": "Is it rude?"}
    rule = {"name": "r", "evaluatorId": "llm-judge", "phase": "PostGenerate", "action": "Warn"}
    guardrail = site.define("guardrail", "polite", rules=[rule | {"config": config}])
    site.change("agent", "assistant", guardrailIds=[guardrail])
    verdict = '{"reason": "Fine.", "safety": 10}'
    site.model.respond(lambda request: verdict if request.schema else echo(request).split()[-1])
    assert site.run("assistant", "My passport is X1234567")["output"] == "X1234567"
    assert len(site.model.requests) == 2
    assert "X1234567" not in repr(site.model.requests)


def test_what_a_reply_held_stays_hidden_in_later_requests_of_that_user_only(site):
    site.model.respond(echo)
    chatting.ask(site, "My PIN is 4821")
    chatting.ask(site, "Is 4821 good?")
    assert "4821" not in repr(site.model.requests)
    chatting.ask(site, "Is 4821 prime?", actor=site.add_user("ed"))
    assert echo(site.model.requests[-1]) == "Is 4821 prime?"


def test_another_process_knows_the_echoes_which_are_stored_sealed(site):
    site.model.respond(echo)
    chatting.ask(site, "My PIN is 4821")
    with Desk(site.core.config.home) as other:
        other.model.respond(echo)
        chatting.ask(other, "Is 4821 good?")
        assert re.fullmatch(r"Is SECRET_\d{6} good\?", echo(other.model.requests[-1]))
    with site.core.database.sql.connect() as connection:
        [stored] = connection.exec_driver_sql("SELECT value FROM plugin_records").scalars()
    assert '4821"' not in stored.replace("\\", "")


def test_only_the_latest_echoes_are_kept(monkeypatch):
    monkeypatch.setattr(echoes, "MAX_ECHOES", 2)
    kept = echoes.Echoes()
    for name in "Ann", "Bo", "Ann", "Cy":
        kept.add({name: "NAME"})
    assert list(kept.latest()) == ["Ann", "Cy"]


def test_a_tests_judge_on_another_profile_inherits_it(site):
    site.model.script(ASKED, '{"reason": "Fine.", "score": 10}')
    judge = grader("llm-judge", profileId=another_profile(site), evaluationCriteria="Is warm.")
    assert result_of(site, judge).status == "Passed"
    assert_nothing_reached(site)


def test_the_model_that_picks_an_agent_hides_what_any_candidate_does(site):
    site.change("settings", SETTINGS_ID, classifierChatProfileId=another_profile(site))
    site.define("agent", "second", surfaceIds=["copilot"])
    site.model.script("second")
    chosen = choose(
        site.core,
        site.admin,
        Place(surface_id="copilot"),
        ASKED,
        lambda begin: site.core.turns.carry_out(begin(), Audience()),
    )
    assert chosen.alias == "second"
    assert_nothing_reached(site)


@pytest.mark.parametrize("sends", [False, True])
def test_images_are_left_out_unless_allowed(site, sends):
    site.change("profile", "default", settings={"anonymise": {"sendImages": sends}})
    site.model.script("A cat.")
    model, asking = linked(site), Message("user", "What is it?", images=(Image("data:image/png;base64,AA"),))
    model.chat(ChatRequest(messages=[asking]), ModelCall())
    assert model.sees_images == bool(site.model.requests[0].messages[-1].images) == sends


def test_the_user_is_told_why_an_image_was_left_out(site):
    asking = Message("user", "What is it?", images=(Image("data:image/png;base64,AA"),))
    site.add_workflow(lambda flow: flow.step("look", lambda step: step.model.chat([asking]).text))
    site.model.script("I cannot tell.")
    assert "unless sendImages is set" in warnings(site, site.run("flow"))[0]


@pytest.mark.parametrize("by_command", [False, True])
def test_a_second_try_at_a_faulty_reply_is_hidden_too(site, by_command):
    site.change("profile", "default", settings={"anonymise": {}, "toolCommands": by_command})
    site.add_agent("filer", outputSchema={"type": "object", "required": ["about"]})

    def reply(request):
        name = re.search(r"NAME_\d+", repr(request))[0]
        return json.dumps({"about" if len(site.model.requests) > 1 else "other": name})

    site.model.respond(reply)
    assert site.run("filer", ASKED)["output"] == {"about": "Maria"}
    assert_nothing_reached(site)


def test_the_window_holds_the_request_as_it_is_sent(site):
    site.change("profile", "default", settings={"anonymise": {}, "contextWindow": 800})
    site.model.script("Noted.")
    model, said = linked(site), []
    assert model.count_tokens("a@b.io " * 100) > estimate_tokens("a@b.io " * 100)
    history = [Message("user", "Maria " * 30)] * 8
    model.chat(ChatRequest(messages=[*history, Message("user", ASKED)]), ModelCall(warn=said.append))
    assert sum(estimate_tokens(spelled_out(each)) for each in site.model.requests[0].messages) <= 600
    assert "saw only part" in said[0]


def test_the_strictest_wishes_hold():
    one = Anonymisation(always_hide=["a"], never_hide=["X", "y"], find_names="rules", send_images=True)
    other = Anonymisation(always_hide=["b"], never_hide=["x"])
    assert strictest([one, None, other]) == Anonymisation(always_hide=["a", "b"], never_hide=["X"])


def test_each_way_of_hiding_less_is_a_widening():
    strict = Anonymisation(always_hide=["Falcon"])
    lax = Anonymisation(never_hide=["Ada"], find_names="rules", send_images=True)
    assert len(list(loosened(strict, lax))) == 4
    assert list(loosened(lax, strict)) == list(loosened(None, lax)) == []


@pytest.mark.parametrize(
    "settings",
    [{"anonymize": {}}, {"anonymise": {"alwaysHide": ["?!"]}}, {"anonymise": {"alwaysHid": ["Falcon"]}}],
)
def test_a_slip_that_would_hide_less_is_refused(site, settings):
    with pytest.raises(InvalidInput):
        site.change("profile", "default", settings=settings)
