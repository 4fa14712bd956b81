import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from copydesk.errors import CopydeskError, NotFound
from copydesk_deploy import service
from copydesk_deploy.plan import Request, Rollback
from copydesk_persistence.deployments import SqlDeployments
from support.deploying import KEY, Stage, actions, by_hand, codes, edited, without


def history(site):
    return [(each.number, each.rolled_back_by) for each in site.deploys.history(0, 100).items]


def test_a_failure_at_the_last_step_leaves_nothing(staging, any_production, monkeypatch):
    staging.add_model()
    before = any_production.snapshot(), any_production.audited("change")
    monkeypatch.setattr(SqlDeployments, "forget_reversals", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        any_production.deploy(staging.export())
    assert (any_production.snapshot(), any_production.audited("change")) == before


def test_an_apply_adds_versions_audit_entries_and_one_line_of_history(staging, production, joined):
    staging.change("agent", "sub", description="Second")
    for number in 2, None:
        assert production.deploy(staging.export(), message="abc123").deployment == number
    assert production.get("agent", "sub")["version"] == 2
    newest, _ = production.deploys.history(0, 10).items
    assert (newest.message, newest.user_name, actions(newest)) == ("abc123", "admin", ["update agent.sub"])
    entries = [(entry.action, entry.details.get("deployment")) for entry in production.audited("change")]
    assert entries[-2:] == [("agent.update", 2), ("deployment.apply", None)]


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda site: site.change("agent", "assistant"),
        lambda site: site.define("context", "new"),
        lambda site: site.delete("agent", "describer"),
        lambda site: site.add_group("new"),
        lambda site: site.roll_back(),
    ],
)
def test_a_plan_is_stale_once_the_target_has_changed(staging, production, joined, meanwhile):
    staging.change("agent", "sub", description="Second")
    fingerprint = production.plan(staging.export()).fingerprint
    meanwhile(production)
    assert (
        "target is not as it was"
        in production.deploy(staging.export(), "stale", fingerprint=fingerprint).problems[0].message
    )


def test_or_the_artifacts_have(staging, production, joined):
    staging.change("agent", "sub", description="Second")
    files = staging.export()
    fingerprint = production.plan(files).fingerprint
    for other in (
        edited(files, "agent.sub.json", description="Third"),
        without(files, "agent.assistant.json"),
        files | by_hand("context", "new"),
        files | {"agent.broken.json": "{"},
    ):
        assert (
            "artifacts have changed"
            in production.deploy(other, "stale", fingerprint=fingerprint).problems[0].message
        )
    assert "another site" in staging.deploy(files, "stale", fingerprint=fingerprint).problems[0].message
    production.add_page("/content-is-no-definition")
    resaved = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in files.items()}
    production.deploy(resaved, fingerprint=fingerprint)
    production.deploy(files, "stale", fingerprint=fingerprint)


def test_only_prune_deletes_and_only_what_a_deploy_created(staging, production):
    for site in staging, production:
        site.define("agent", "twin")
    production.define("agent", "local")
    staging.define("agent", "sub", profileId=staging.add_model())
    production.deploy(staging.export())
    for kind, alias in ("agent", "twin"), ("agent", "sub"), ("agent", "describer"), ("profile", "fast"):
        staging.delete(kind, alias)
    plan = production.deploy(staging.export(), strict=False)
    assert (plan.changes, "pruning deletes" in plan.notes[0]) == ([], True)
    assert actions(production.deploy(staging.export(), prune=True)) == [
        "delete agent.sub",
        "delete profile.fast",
    ]
    assert all(production.get("agent", alias) for alias in ("twin", "local", "describer"))


def test_prune_spares_what_is_edited_or_in_use_or_in_a_broken_file(staging, production, joined):
    files = staging.export()
    assert production.deploy(files | {"agent.sub.json": "{"}, "blocked", prune=True).changes == []
    assert codes(production.deploy({}, "blocked", prune=True).problems) == ["no_artifacts"]
    production.define("agent", "local", profileId=production.get("profile", "fast")["id"])
    (problem,) = production.deploy(
        without(files, "agent.sub.json", "profile.fast.json"), "blocked", prune=True
    ).problems
    assert problem.message.endswith("First change the agent 'local'.")
    production.change("agent", "sub", description="Hotfix")
    production.deploy(without(files, "agent.sub.json"), "conflicted", prune=True)
    assert production.deploy(without(files, "agent.sub.json"), prune=True, prefer="target").changes == []
    assert production.deploy(without(files, "agent.sub.json"), prune=True).changes == []


def test_rollback_reverses_through_the_merge_and_restores_the_base(staging, any_production):
    production = any_production
    staging.define("agent", "sub", description="First")
    production.deploy(staging.export())
    staging.change("agent", "sub", description="Second")
    staging.define("agent", "other", profileId=staging.add_model())
    second = actions(production.deploy(staging.export()))
    production.change("agent", "sub", tags=["later"])
    assert actions(production.roll_back()) == [
        "update agent.sub", "delete agent.other", "delete profile.fast", "delete connection.llm",
    ]  # fmt: skip
    agent = production.get("agent", "sub")
    assert (agent["description"], agent["tags"], agent["version"]) == ("First", ["later"], 4)
    assert actions(production.plan(staging.export())) == second
    assert history(production) == [(2, "admin"), (1, None)]

    (conflict,) = production.roll_back("conflicted").conflicts
    assert "the target has changed its tags" in conflict.message
    production.roll_back(prefer="source")
    assert production.get("agent", "sub") is None
    with pytest.raises(NotFound, match="no deployment"):
        production.roll_back()


@pytest.mark.parametrize("prefer", ["source", "target"])
def test_rollback_brings_a_settled_conflict_back(staging, production, joined, prefer):
    production.change("agent", "sub", description="Hotfix")
    staging.change("agent", "sub", description="Clash")
    production.deploy(staging.export(), prefer=prefer)
    production.roll_back()
    assert production.get("agent", "sub")["description"] == "Hotfix"
    production.deploy(staging.export(), "conflicted")


def test_rollback_restores_what_was_pruned_with_its_secret(staging, production):
    staging.add_model(None)
    production.deploy(staging.export())
    production.set_settings(apiKey=KEY)
    before = production.export()
    pruning = without(staging.export(), "connection.llm.json", "profile.fast.json")
    production.deploy(pruning, prune=True)
    production.define("connection", "LLM", providerId="scripted")
    assert codes(production.roll_back("blocked").problems) == ["alias_taken"]
    production.delete("connection", "llm")
    production.roll_back()
    assert (production.export(), production.key()) == (before, KEY)
    assert len(production.plan(pruning, prune=True).changes) == 2


def test_an_edited_definition_that_is_kept_keeps_what_it_needs(production, joined):
    production.change("agent", "sub", description="Hotfix")
    assert production.roll_back("conflicted").problems == []
    assert production.roll_back(prefer="target").changes == []
    assert production.get("connection", "llm")


def test_a_run_can_start_while_an_apply_is_writing(staging, tmp_path, postgres_server, monkeypatch):
    staging.configure("assistant", instructions="Tuned")
    with Stage(tmp_path / "live", database_url=postgres_server.new_database("starting")) as production:
        pool, started = ThreadPoolExecutor(1), []

        def start(*_):
            started.append(pool.submit(production.start, "assistant", "Hi", profile="default").result(60))

        monkeypatch.setattr(SqlDeployments, "forget_reversals", start)
        production.deploy(staging.export())
    assert started[0].feature.version == 1


def test_rollback_removes_nothing_that_is_now_in_use(production, joined):
    production.define("agent", "local", profileId=production.get("profile", "fast")["id"])
    assert codes(production.roll_back("blocked").problems) == ["in_use"]


def test_a_rollback_that_was_shown_is_refused_after_another_deploy(staging, production, joined):
    fingerprint = production.deploys.plan_rollback(Rollback()).fingerprint
    production.deploy(by_hand("agent", "new"))
    production.roll_back("stale", fingerprint=fingerprint)


def test_old_deployments_stay_in_the_history_but_cannot_be_reversed(any_production, monkeypatch):
    monkeypatch.setattr(service, "MAX_REVERSIBLE", 2)
    for alias in "abc":
        any_production.deploy(by_hand("agent", alias))
    any_production.roll_back()
    any_production.roll_back()
    with pytest.raises(CopydeskError, match="Deployment 1 is too old"):
        any_production.roll_back()
    assert history(any_production) == [(3, "admin"), (2, "admin"), (1, None)]


def test_applies_at_once_do_not_interleave(tmp_path, database_url):
    home, together = tmp_path / "home", threading.Barrier(4)

    def apply(site, text):
        files = {
            name: file
            for n in range(30)
            for name, file in by_hand("agent", f"a{n}", description=text).items()
        }
        together.wait(60)
        return site.deploys.apply(Request(files=files))

    with Stage(home, database_url=database_url) as one, Stage(home, database_url=database_url) as two:
        with ThreadPoolExecutor(4) as pool:
            plans = dict(zip("wxyz", pool.map(apply, [one, two] * 2, "wxyz"), strict=True))
        order = sorted(plans, key=lambda text: plans[text].deployment)
        assert [{change.action for change in plans[text].changes} for text in order] == [
            {"create"},
            *[{"update"}] * 3,
        ]
        found = [one.get("agent", f"a{n}") for n in range(30)]
        assert {(agent["description"], agent["version"]) for agent in found} == {(order[-1], 4)}


def test_an_edit_during_an_apply_waits_and_is_not_lost(staging, any_production, monkeypatch):
    staging.configure("assistant", instructions="Tuned")
    carry_out, pool = service.carry_out, ThreadPoolExecutor(1)
    stale = any_production.get("agent", "assistant") | {"description": "Hotfix"}
    edits = []

    def with_an_edit_waiting(*arguments, **details):
        kind = any_production.core.registry.kinds["agent"]
        edits.append(
            pool.submit(
                any_production.core.definitions.replace, any_production.admin, kind, "assistant", stale
            )
        )
        with pytest.raises(TimeoutError):
            edits[0].result(0.3)
        return carry_out(*arguments, **details)

    monkeypatch.setattr(service, "carry_out", with_an_edit_waiting)
    any_production.deploy(staging.export())
    assert edits[0].exception(60).code == "stale_version"
