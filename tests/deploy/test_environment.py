"""What belongs to an environment stays there."""

import json
import re
from pathlib import Path

import pytest

from copydesk import schemas
from copydesk.config import Config
from copydesk.errors import Forbidden
from copydesk.providers.connections import CONNECTION
from copydesk.providers.profiles import PROFILE
from copydesk.site import Site
from copydesk_deploy.artifacts.folders import read_folder
from copydesk_deploy.plan import Selection
from copydesk_deploy.service import Deploys
from support.deploying import ENDPOINT, KEY, actions, by_hand, codes, edited
from support.site import kind_named, write_tree

OTHER = "http://127.0.0.1:10/v1"


def overrides(name="live", **fields):
    return {
        f"overrides.{name}.json": json.dumps({key.replace("_", "."): value for key, value in fields.items()})
    }


def test_a_stored_secret_is_asked_for_once_and_then_kept(staging, production):
    staging.add_model()
    assert codes(production.deploy(staging.export()).warnings) == ["missing_secret"]
    assert production.key() is None
    production.set_settings(apiKey="the target's own")
    staging.set_settings(apiKey="rotated", silenceTimeout=5)
    plan = production.deploy(staging.export(), strict=True)
    assert (actions(plan), production.key()) == (["update connection.llm"], "the target's own")


def test_a_targets_own_reference_is_no_drift(staging, production, monkeypatch):
    staging.add_model()
    production.add_model("$Live:Key")
    monkeypatch.setenv("COPYDESK_SECRET_LIVE_KEY", "live")
    assert production.deploy(staging.export(), strict=True).changes == []
    assert production.key() == "live"


def test_a_reference_travels_and_can_be_withdrawn(staging, production, joined):
    assert production.key() == "from the file"
    for value, kept in (
        ("$Other:Key", "$Other:Key"),
        (None, None),
        ("$Llm:Key", "$Llm:Key"),
        (KEY, "$Llm:Key"),
    ):
        staging.set_settings(apiKey=value)
        production.deploy(staging.export())
        assert production.get("connection", "llm")["settings"]["apiKey"] == kept


def test_a_reference_replaces_a_stored_secret_only_if_told_to(staging, production):
    staging.add_model(None)
    production.deploy(staging.export())
    production.set_settings(apiKey=KEY)
    staging.set_settings(apiKey="$Llm:Key")
    (conflict,) = production.deploy(staging.export(), "conflicted").conflicts
    assert (conflict.path, conflict.target) == ("settings.apiKey", "********")
    production.deploy(staging.export(), prefer="source")
    production.roll_back()
    assert production.key() == KEY


def test_a_key_never_follows_its_connection_to_another_endpoint(staging, production):
    staging.add_model()
    production.add_model("the target's own")
    production.deploy(staging.export())
    staging.set_settings(endpoint=OTHER, apiKey=KEY)
    plan = production.deploy(staging.export())
    assert "loses its stored apiKey" in plan.warnings[0].message
    assert OTHER in plan.changes[0].widens[0]
    assert production.key() is None
    production.set_settings(apiKey="for the other")
    production.roll_back()
    assert (production.get("connection", "llm")["settings"]["endpoint"], production.key()) == (
        ENDPOINT,
        "the target's own",
    )


@pytest.mark.parametrize("provider", ["openai", "not-installed"])
def test_a_secret_in_a_file_fills_a_gap_and_is_shown_nowhere(production, provider):
    files = by_hand("connection", "llm", providerId=provider, settings={"apiKey": KEY})
    plan = production.deploy(files)
    assert "plain_secret" in codes(plan.warnings)
    assert KEY not in repr(
        [schemas.dump(plan), production.snapshot(), production.export(), production.audited("change")]
    )
    other = edited(files, "connection.llm.json", settings={"apiKey": "another"})
    production.deploy(other, "stale", fingerprint=production.plan(files).fingerprint)
    again = production.deploy(other)
    assert (again.changes, production.key()) == ([], KEY)
    assert "lost_secret" in codes(production.roll_back().warnings)


def test_a_reference_to_what_init_made_means_the_targets_own(tmp_path, production):
    config = Config(home=tmp_path / "hosted", model_url=ENDPOINT, model="m", model_key=KEY)
    with Site(config, create=True) as hosted:
        admin = hosted.accounts.local_admin()
        link, profile = (
            str(hosted.definitions.get(admin, kind, "default").id) for kind in (CONNECTION, PROFILE)
        )
        second = {
            "capability": "Chat",
            "connectionId": link,
            "model": {"providerId": "openai", "modelId": "big"},
        }
        hosted.definitions.create(admin, PROFILE, {"alias": "big", "name": "Big"} | second)
        hosted.definitions.create(
            admin, kind_named("agent"), {"alias": "sub", "name": "Sub", "profileId": profile}
        )
        files = Deploys(hosted, admin).export(Selection(agents=["sub"])).files
        assert sorted(files) == ["agent.sub.json", "artifact.jsonschema"]
        files = Deploys(hosted, admin).export(Selection()).files
    before = production.get("profile", "default")
    assert codes(production.deploy(files).warnings) == ["other_provider"]
    assert production.get("profile", "big")["connectionId"] == production.get("connection", "embedded")["id"]
    assert production.get("profile", "default") == before
    assert production.export()["profile.big.json"] == files["profile.big.json"]
    production.model.script("Hi")
    assert production.run("sub", "Hello")["output"] == "Hi"


def test_what_init_made_is_never_overwritten(production):
    model = {"providerId": "openai", "modelId": "other"}
    files = by_hand("profile", "default", capability="Chat", connectionId="scripted", model=model)
    plan = production.deploy(files | by_hand("agent", "sub", profileId="default"), prefer="source")
    assert (actions(plan), codes(plan.warnings)) == (["create agent.sub"], ["own"])


def test_overrides_apply_to_their_environment_and_stay_there(staging, production, joined):
    files = staging.export()
    live = overrides(
        connection_llm={"Settings": {"Endpoint": OTHER}}, profile_fast={"model": {"modelId": "big"}}
    )
    test = overrides("test", profile_fast={"model": {"modelId": "tiny"}})
    assert codes(production.plan(files | live).warnings) == ["no_environment"]
    assert production.deploy(files | live | test, known_as="Live", strict=True).changes
    assert production.get("connection", "llm")["settings"]["endpoint"] == OTHER
    assert production.get("profile", "fast")["model"] == {"providerId": "openai", "modelId": "big"}
    assert production.export(agents=["sub"]) == staging.export(agents=["sub"])

    staging.change("profile", "fast", model={"providerId": "openai", "modelId": "medium"})
    assert production.deploy(staging.export()).changes == [], "Forgetting the file must not undo it."
    production.deploy(staging.export() | overrides(), environment="live")
    assert production.get("profile", "fast")["model"]["modelId"] == "medium"


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"connection_llm": {"settings": {"apiKey": KEY}}}, "holds a secret"),
        ({"connection_llm": {"settings": {"endpont": OTHER}}}, "Did you mean 'endpoint'"),
        ({"profile_fast": {"model": {"modelID": 5}}}, "model.modelId"),
        ({"profile_fast": {"model": {"modlId": "big"}}}, "has model.modlId, which is no field"),
        ({"agent_sub": {"profileId": None}}, "what it refers to"),
        ({"agent_sub": {"profileId": "default"}}, "what it refers to"),
        ({"profile_fats": {}}, "Did you mean 'profile.fast'"),
        ({"llm": {}}, "Did you mean 'connection.llm'"),
        ({"agent_sub": {}, "Agent_Sub": {}}, "is there twice"),
        ({"agent_sub": "big"}, "must hold fields"),
    ],
)
def test_a_faulty_override_is_a_problem(staging, production, joined, fields, words):
    (problem,) = production.deploy(
        staging.export() | overrides(**fields), "blocked", environment="live"
    ).problems
    assert (problem.file, words in problem.message, KEY in problem.message) == (
        "overrides.live.json",
        True,
        False,
    )


@pytest.mark.parametrize(
    ("files", "name", "words"),
    [
        (overrides(context_unrelated={}), "live", "is unused"),
        (overrides(profile_default={"tags": []}), "live", "the target's own"),
        (overrides("production"), "prod", "Did you mean 'production'"),
    ],
)
def test_an_override_that_does_nothing_is_a_warning(staging, production, joined, files, name, words):
    (warning,) = production.plan(staging.export() | files, environment=name).warnings
    assert words in warning.message


@pytest.mark.parametrize("name", ["overrides.json", "live.overrides.json", "overrides.live.json.txt"])
def test_overrides_under_another_name_are_not_passed_over(production, tmp_path, name):
    source = read_folder(write_tree(tmp_path / "in", by_hand("agent", "overrides") | {name: "{}"}))
    assert [problem.file for problem in production.plan(source.files).problems] == [name]


def test_a_rename_does_not_lose_an_override(staging, production, joined):
    live = overrides(connection_llm={"settings": {"endpoint": OTHER}})
    production.deploy(staging.export() | live, environment="live")
    assert production.deploy(by_hand("agent", "unrelated") | live, environment="live").warnings == []
    staging.change("connection", "llm", alias="main")
    (problem,) = production.deploy(staging.export() | live, "blocked", environment="live").problems
    assert "Call it connection.main here" in problem.message
    production.deploy(staging.export())
    (problem,) = production.deploy(staging.export() | live, "blocked", environment="live").problems
    assert "Did you mean 'connection.main'" in problem.message


def test_an_override_that_only_adopts_a_hotfix_is_a_deployment(staging, production, joined):
    production.set_settings(endpoint=OTHER)
    live = overrides(connection_llm={"settings": {"endpoint": OTHER}})
    assert [production.deploy(staging.export() | live, environment="live").deployment for _ in "ab"] == [
        2,
        None,
    ]


def test_an_override_of_parts_or_of_a_key_settles(staging, production, monkeypatch):
    monkeypatch.setenv("COPYDESK_SECRET_LIVE_KEY", "live")
    staging.add_model()
    staging.define("context", "voice")
    resources = [{"resourceTypeId": "text", "name": "Here"}]
    files = staging.export() | overrides(
        context_voice={"resources": resources}, connection_llm={"settings": {"apiKey": "$Live:Key"}}
    )
    production.deploy(files, environment="live", strict=True)
    assert (production.plan(files, environment="live").changes, production.key()) == ([], "live")
    production.change("context", "voice", resources=resources)  # Only its id is new.
    assert production.export() == staging.export()


def test_a_locked_site_takes_only_deploys_and_what_is_its_own(staging, production, joined):
    production.set_policy(deployOnly=True, personalEndpoints=[ENDPOINT])
    for attempt in (
        lambda: production.define("agent", "new"),
        lambda: production.change("agent", "sub", description="Hotfix"),
        lambda: production.delete("agent", "sub"),
        lambda: production.set_settings(endpoint=OTHER, apiKey=KEY),
        lambda: production.core.definitions.roll_back(production.admin, kind_named("agent"), "sub", 1),
    ):
        with pytest.raises(Forbidden, match="Only a deploy"):
            attempt()
    production.set_settings(apiKey=KEY)
    production.change("profile", "default", tags=["own"])
    production.define(
        "connection", "mine", personal=True, providerId="openai", settings={"endpoint": ENDPOINT}
    )
    staging.change("agent", "sub", description="Second")
    assert actions(production.deploy(staging.export())) == ["update agent.sub"]
    production.roll_back()
    production.set_policy(deployOnly=False)
    production.delete("agent", "sub")


def test_the_manuals_artifact_and_overrides_deploy(staging, production, joined):
    docs = Path(__file__).parents[2] / "docs"
    artifact, override = (
        re.search(r"```json\n(.*?)```", (docs / page).read_text(), re.DOTALL)[1]
        for page in ("artifacts.md", "deploy.md")
    )
    files = staging.export() | {"agent.editor.json": artifact, "overrides.production.json": override}
    production.deploy(files, environment="production", strict=True)
    assert (
        production.get("agent", "editor")["config"]["instructions"] == "Tighten the copy.\nKeep every link."
    )
    assert production.get("profile", "fast")["model"]["modelId"] == "large"
