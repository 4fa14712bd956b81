import dataclasses
import json
import sys
import threading

import pytest

from copydesk import Forbidden, Grader, InvalidInput, ModelError, NotFound, tool
from copydesk.agents.agent import AGENT
from copydesk.audit.queries import AuditQuery
from copydesk.contexts.context import CONTEXT
from copydesk.evals.cases import EvalOptions
from copydesk.guardrails.guardrail import GUARDRAIL
from copydesk.prompts.prompt import PROMPT
from copydesk.providers.profiles import PROFILE
from copydesk.testing import call
from support.evals import add_test, define, execute, grader, result_of, says


@dataclasses.dataclass(frozen=True)
class NoConfig:
    pass


def echo(request):
    return " ".join(message.text for message in request.messages)


def add_profile(site, alias, **settings):
    document = site.core.definitions.get(site.admin, PROFILE, "default").document()
    document |= {"id": None, "alias": alias, "settings": {"$type": "chat", **settings}}
    return str(site.core.definitions.create(site.admin, PROFILE, document).id)


def test_an_editing_agent_leaves_content_and_change_sets_untouched(any_site):
    site = any_site
    before = [site.add_page(path, title="Old", body="Text") for path in ("/a", "/b")]
    site.model.script(
        call("set_field", path="/a", field="title", value="New"),
        call("delete_content", path="/b"),
        call("create_content", path="/c", fields={"title": "C"}),
        "Done.",
    )
    result = result_of(site, grader("edits", path="/a", field="title", equals="New"))
    assert result.status == "Passed"
    assert [(e.path, e.deleted) for e in result.transcript.edits] == [
        ("/a", False),
        ("/b", True),
        ("/c", False),
    ]
    assert list(site.core.content.listing(site.admin).items) == before
    assert site.sets.listing(site.admin).total == 0


def test_a_destructive_tool_is_recorded_but_not_run(site):
    sent = []

    @tool(scope="mail", destructive=True)
    def send_mail(to: str) -> None:
        """Send mail."""
        sent.append(to)

    site.add_tools(send_mail)
    site.add_agent("mailer", allowedToolScopeIds=["mail"])
    site.model.script(call("send_mail", to="ann"), "Sent.")
    result = result_of(site, grader("tool-call", expectedTools="send_mail"), agent="mailer")
    (used,) = result.transcript.tool_calls
    assert (result.status, sent, json.loads(used.arguments)) == ("Passed", [], {"to": "ann"})
    assert "rehearsal" in used.result


def test_the_built_in_workflows_can_be_tested(site):
    for path in ("/a", "/b", "/c"):
        site.add_page(path, body="Acme lends tools.")
    site.model.respond(lambda request: "A place to borrow tools.")
    check = grader("edits", field="description", contains="borrow")
    described = result_of(site, check, says("borrow"), agent="describer", task={"limit": 2})
    assert (described.status, len(described.transcript.edits)) == ("Passed", 2)
    task = {"inputs": {"old": "Acme", "new": "Apex"}, "each": ["under:/b"]}
    check = grader("edits", path="/b", equals="Apex lends tools.")
    assert result_of(site, check, alias="renames", agent="renamer", task=task).status == "Passed"


def test_one_failed_page_fails_a_sweep(site):
    site.add_page("/a", body="Fine.")
    site.add_page("/b", body="Broken.")
    site.model.respond(lambda request: ModelError("Down.") if "Broken" in echo(request) else "A page.")
    result = result_of(site, grader("edits"), agent="describer", task={})
    assert (result.status, result.error.message) == ("Error", "/b: Down.")


def test_a_conversation_reaches_the_model_whole(site):
    said = [("user", "Hi"), ("assistant", "Yes?"), ("user", "Bye")]
    site.model.script("Bye")
    result_of(site, says("bye"), task={"messages": [{"role": role, "content": text} for role, text in said]})
    assert [(each.role, each.text) for each in site.model.requests[0].messages[-3:]] == said


def test_a_prompt_runs_on_a_real_page_or_a_mock_one(site):
    site.add_page("/a", title="Real")
    prompt = define(site, PROMPT, "shorten", instructions="Shorten <{{currentValue}}>")
    site.model.respond(echo)
    mock = {"mockEntity": {"name": "M", "data": {"properties": [{"alias": "title", "value": "Mock"}]}}}
    for word, place in {"Real": {"path": "/a"}, "Mock": {"entityContext": mock}}.items():
        target = {"testFeatureId": "prompt", "testTargetId": str(prompt.id)}
        task = {"propertyAlias": "title", **place}
        assert result_of(site, says(f"<{word}>"), alias=word, task=task, **target).status == "Passed"


def test_variations_change_the_profile_the_contexts_and_the_task(site):
    resources = [{"resourceTypeId": "text", "name": "Voice", "settings": {"content": "Be a pirate."}}]
    context = define(site, CONTEXT, "voice", resources=resources)
    variations = [
        {"name": "profile", "profileId": add_profile(site, "other", systemPromptTemplate="Be a poet.")},
        {"name": "bare", "contextIds": [], "runCount": 2},
        {"name": "task", "testFeatureConfig": {"message": "Ahoy"}},
    ]
    site.model.respond(echo)
    test = add_test(site, says("pirate"), contextIds=[str(context.id)], variations=variations)
    execution = execute(site, test)
    heard = [
        (run.variation_name, [w for w in ("pirate", "poet", "Ahoy") if w in run.outcome.output_value])
        for run in execution.runs
    ]
    assert heard == [
        (None, ["pirate"]),
        ("profile", ["pirate", "poet"]),
        ("bare", []),
        ("bare", []),
        ("task", ["pirate", "Ahoy"]),
    ]
    assert [part.is_regression for part in execution.parts] == [False, False, True, False]


def test_a_blocked_run_is_graded(site):
    rules = [{"evaluatorId": "contains", "name": "Secrets", "config": {"searchPattern": "secret"}}]
    site.change("agent", "assistant", guardrailIds=[str(define(site, GUARDRAIL, "g", rules=rules).id)])
    site.model.script("The secret is out.")
    result = result_of(site, grader("guardrail", action="Block"), says("secret", negate=True))
    assert (result.status, result.outcome.finish_reason) == ("Passed", "blocked")


def test_any_other_failure_fails_the_case_though_every_grader_is_negated(site):
    site.model.script(ModelError("The server is down."))
    result = result_of(site, says("secret", negate=True))
    assert (result.status, result.error.message, result.score) == ("Error", "The server is down.", 0)


def test_a_question_fails_the_case_and_leaves_no_run_waiting(site):
    site.add_workflow(lambda flow: flow.ask("colour", "Which colour?"))
    result = result_of(site, grader("edits", none=True), agent="flow")
    assert "Which colour?" in result.error.message
    assert site.core.runs.get(site.admin, result.run_id).status == "cancelled"


@pytest.mark.parametrize("negate", [False, True])
@pytest.mark.parametrize(
    ("grade", "reason"),
    [
        (None, "No plugin here offers the grader 'odd'"),
        (lambda submission: 1 / 0, "ZeroDivisionError"),
        (lambda submission: sys.exit(), "SystemExit"),
        (lambda submission: True, "must return a Grade"),
    ],
)
def test_an_unknown_or_crashing_grader_fails_its_case(site, negate, grade, reason):
    if grade:
        site.core.registry.graders["odd"] = Grader(id="odd", name="Odd", config=NoConfig, grade=grade)
    site.model.script("Hi")
    result = result_of(site, grader("odd", negate=negate, severity="Info"))
    assert result.status == "Error"
    assert reason in result.grader_results[0].failure_message


def test_only_errors_fail_a_run_and_weights_make_its_score(site):
    site.model.script("Hi")
    result = result_of(site, says("hi", weight=3), says("bye", severity="Warning"))
    assert (result.status, result.score) == ("Passed", 0.75)


def test_a_judge_is_metered_audited_and_has_no_tools(site):
    site.model.script("Hi", '{"reason": "Curt.", "score": 4}')
    result = result_of(site, grader("llm-judge", evaluationCriteria="Is warm."))
    assert (result.status, result.score) == ("Failed", 0.4)
    assert "Curt." in result.grader_results[0].failure_message
    assert not site.model.requests[1].tools
    calls = site.core.audit.listing(site.admin, AuditQuery(kind="model")).items
    assert [(entry.feature_type, entry.feature_alias) for entry in calls] == [("test", "check")] * 2
    assert result.tokens == sum(entry.input_tokens + entry.output_tokens for entry in calls)


def test_a_judge_does_not_pass_what_it_could_not_read(site):
    small = add_profile(site, "small", contextWindow=600)
    site.model.script("word " * 5000, '{"reason": "Fine.", "score": 10}')
    assert result_of(site, grader("llm-judge", profileId=small)).status == "Error"


def test_cases_run_side_by_side_only_if_the_model_allows(site):
    together, threads = threading.Barrier(3), set()
    site.model.respond(lambda request: f"Hi {together.wait(60)}")
    test = add_test(site, says("hi"), runCount=3)
    assert execute(site, test).default_metrics.passed_runs == 3
    site.model.concurrency = 1
    site.model.respond(lambda request: threads.add(threading.get_ident()) or "Hi")
    execute(site, test)
    assert len(threads) == 1


def test_tests_are_chosen_by_name_agent_and_tags(site):
    add_test(site, says("a"), alias="a", tags=["Smoke", "slow"])
    add_test(site, says("a"), alias="b", tags=["smoke"], agent="describer")
    add_test(site, says("a"), alias="off", tags=["smoke"], isActive=False)

    def chosen(*keys, **filters):
        return [test.alias for test in site.core.evals.select(site.admin, keys, **filters)]

    assert chosen() == chosen(tags=["smoke"]) == chosen("a", "b", "A") == ["a", "b"]
    assert chosen(tags=["slow", "smoke"]) == chosen(agent="assistant") == ["a"]
    with pytest.raises(NotFound, match="nothing was checked"):
        chosen("a", agent="describer")
    with pytest.raises(InvalidInput, match="switched off"):
        chosen("off")


def test_only_admins_run_tests(site):
    with pytest.raises(Forbidden):
        list(site.core.evals.run(site.add_user("ed"), [add_test(site, says("a"))], EvalOptions()))
    assert site.model.requests == []


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"graders": []}, "graders"),
        ({"graders": [grader("regex", pattern="(")]}, "graders.0.config.pattern"),
        ({"graders": [grader("json-schema", schema={"type": 5})]}, "graders.0.config.schema"),
        ({"task": {"mesage": "Hi"}}, "testFeatureConfig.mesage"),
        (
            {"variations": [{"name": "v", "testFeatureConfig": {"limit": 0}}]},
            "variations.0.testFeatureConfig.limit",
        ),
        ({"variations": [{"name": "v"}, {"name": "v"}]}, "variations"),
        ({"variations": [{"name": "v"}, {"name": "w"}], "runCount": 100}, "runCount"),
    ],
)
def test_a_faulty_test_is_refused(site, fields, fault):
    with pytest.raises(InvalidInput) as refusal:
        add_test(site, says("a"), **fields)
    assert list(refusal.value.errors) == [fault]


def test_a_tested_agent_cannot_be_deleted(site):
    add_test(site, says("a"))
    with pytest.raises(InvalidInput, match="the test 'check'"):
        site.core.definitions.delete(site.admin, AGENT, "assistant")
