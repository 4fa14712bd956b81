"""`--require-evals`."""

import pytest

from copydesk.evals.store import ResultQuery
from copydesk.providers.profiles import SETTINGS_ID
from copydesk_deploy.plan import Request
from support.deploying import codes
from support.evals import add_test, execute, says


@pytest.fixture(autouse=True)
def parrots(staging, production):
    """Production's model repeats its briefing. Staging's must not be asked."""
    production.model.respond(lambda request: request.messages[0].text)
    yield
    assert staging.model.requests == []


def trials(plan):
    return [(trial.alias, trial.passed_runs, trial.is_regression) for trial in plan.evals]


def test_a_new_agent_is_tested_before_it_exists(staging, production):
    staging.add_agent("sub", instructions="Be brief.")
    add_test(staging, says("pirate"), agent="sub")
    plan = production.deploy(staging.export(), "blocked", require_evals=True)
    assert trials(plan) == [("check", 0, True)]
    assert "The reply lacks 'pirate'" in plan.problems[0].message
    staging.configure("sub", instructions="Be a pirate.")
    assert trials(production.plan(staging.export(), require_evals=True)) == [("check", 1, False)]
    assert production.get("agent", "sub") is None
    assert trials(production.deploy(staging.export(), require_evals=True)) == [("check", 1, False)]
    assert production.core.evals.history.listing(production.admin, ResultQuery()).total == 0


def test_the_targets_own_tests_see_planned_contexts_and_guardrails(staging, production):
    def voice(text):
        return [{"resourceTypeId": "text", "name": "Voice", "settings": {"content": text}}]

    rules = staging.define("guardrail", "rules")
    staging.configure(
        "assistant", contextIds=[staging.define("context", "voice", resources=voice("Be a pirate."))]
    )
    staging.change("agent", "assistant", guardrailIds=[rules])
    production.deploy(staging.export())
    add_test(production, says("pirate"))
    add_test(production, says("never"), alias="unrelated", agent="describer")

    staging.change("context", "voice", resources=voice("Be a parrot."))
    assert trials(production.deploy(staging.export(), "blocked", require_evals=True)) == [("check", 0, True)]
    staging.change("context", "voice", resources=voice("Be a kind pirate."))
    assert trials(production.deploy(staging.export(), require_evals=True)) == [("check", 1, False)]
    rule = {
        "evaluatorId": "contains",
        "name": "No pirates",
        "action": "Redact",
        "config": {"searchPattern": "pirate"},
    }
    staging.change("guardrail", "rules", rules=[rule])
    production.deploy(staging.export(), "blocked", require_evals=True)


def test_a_new_default_model_is_the_one_that_is_tested(staging, production, model_server):
    add_test(production, says("hello"))
    profile = staging.add_model("$Llm:Key")
    staging.set_settings(endpoint=model_server.url)
    staging.change("settings", SETTINGS_ID, defaultChatProfileId=profile)
    assert (
        "is not set" in production.deploy(staging.export(), "blocked", require_evals=True).problems[0].message
    )
    (production.core.config.home / "secrets.toml").write_text('[Llm]\nKey = "live"')
    assert trials(production.deploy(staging.export(), require_evals=True)) == [("check", 1, False)]
    assert (model_server.keys, production.model.requests) == (["Bearer live"], [])


def test_a_failure_that_the_baseline_has_too_stops_nothing(staging, production):
    execution = execute(production, add_test(production, says("pirate")))
    production.core.evals.history.set_baseline(production.admin, "check", execution.runs[0].id)
    staging.configure("assistant", instructions="Be brief.")
    assert trials(production.deploy(staging.export(), require_evals=True)) == [("check", 0, False)]


def test_a_changed_agent_without_a_test_is_a_warning(staging, production):
    staging.configure("assistant", instructions="Be brief.")
    assert codes(
        production.deploy(staging.export(), "blocked", require_evals=True, strict=True).warnings
    ) == ["untested"]
    production.deploy(staging.export(), require_evals=True)


def test_an_edit_while_the_tests_run_stops_the_apply(staging, production):
    add_test(production, says("fine"))
    staging.configure("assistant", instructions="Be brief.")
    production.model.respond(lambda request: production.define("context", "meanwhile") and "Fine")
    assert production.deploys.apply(Request(files=staging.export(), require_evals=True)).outcome == "stale"
    assert production.get("agent", "assistant")["version"] == 1


@pytest.mark.parametrize(
    "retire",
    [lambda site: site.delete("test", "check"), lambda site: site.change("test", "check", isActive=False)],
)
def test_a_deploy_cannot_pass_by_retiring_its_test(staging, production, retire):
    staging.add_agent("sub", instructions="Be a pirate.")
    add_test(staging, says("pirate"), agent="sub")
    production.deploy(staging.export())
    retire(staging)
    alone = production.plan(staging.export(), require_evals=True, prune=True)
    assert (alone.outcome, codes(alone.warnings), len(alone.changes[0].widens)) == ("ready", ["untested"], 1)
    staging.configure("sub", instructions="Be brief.")
    assert trials(production.deploy(staging.export(), "blocked", require_evals=True, prune=True)) == [
        ("check", 0, True)
    ]


def test_a_test_that_asks_something_easier_is_a_warning(staging, production):
    add_test(staging, says("e"))
    production.deploy(staging.export())
    staging.change("test", "check", testFeatureConfig={"message": "Easier"})
    assert "asks something else" in production.plan(staging.export(), require_evals=True).warnings[0].message


def test_a_model_that_never_answers_passes_no_baseline(staging, production):
    execution = execute(production, add_test(production, says("pirate")))
    production.core.evals.history.set_baseline(production.admin, "check", execution.runs[0].id)
    staging.change("agent", "assistant", profileId=staging.add_model("$Unset:Key"))
    assert (
        "none could be graded"
        in production.deploy(staging.export(), "blocked", require_evals=True).problems[0].message
    )
