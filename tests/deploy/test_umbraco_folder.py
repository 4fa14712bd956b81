import json
import re
from pathlib import Path

from copydesk_deploy.artifacts.folders import read_folder, write_folder
from copydesk_deploy.plan import Request, Selection
from support.deploying import KEY, codes
from support.site import read_tree, write_tree

SAMPLES = Path(__file__).with_name("uda") / "samples"


def named(text):
    return json.loads(text.removeprefix("\ufeff"))["Udi"].removeprefix("umb://").replace("/", "__") + ".uda"


def test_a_revision_folder_goes_in_and_comes_out_byte_for_byte(staging, production, tmp_path):
    staging.add_everything()
    files = staging.export(format="uda")
    files = {name: text.replace('"17.0.0"', f'"17.{n}.1"') for n, (name, text) in enumerate(files.items())}
    files = {
        name: "\ufeff" + text.replace("\n", "\r\n") if "agent" in name else text
        for name, text in files.items()
    }
    others = {"document-type__1.uda": '{"__type": "Umbraco.Deploy.Infrastructure"}', "media-type__2.uda": "{"}
    folder = write_tree(tmp_path / "Revision", files | others)
    production.add_model()  # Matched by alias, so with other ids.
    plan = production.deploys.apply(Request(**vars(read_folder(folder)), prefer="source"))
    assert (plan.outcome, plan.notes[0]) == (
        "applied",
        f"Took {len(files)} artifacts, and left 2 other files.",
    )
    assert write_folder(folder, production.deploys.export(Selection(format="uda"))).changed == []

    production.change("agent", "sub", description="Edited")
    (name,) = write_folder(folder, production.deploys.export(Selection(format="uda"))).changed
    assert read_tree(folder)[name] == files[name].replace('"First"', '"Edited"')


def test_each_sample_survives_a_site(staging, tmp_path):
    for number, file in enumerate(sorted(SAMPLES.iterdir())):
        text = file.read_text()
        with type(staging)(tmp_path / str(number)) as site:
            for problem in site.plan({named(text): text}).problems:
                add_missing(site, problem)
            site.deploy({named(text): text}, prefer="source")
            assert site.export(format="uda")[named(text)] == text


def add_missing(site, problem):
    kind, wanted = problem.code.removeprefix("missing_"), re.search(r"[0-9a-f-]{36}", problem.message)[0]
    model = {
        "connectionId": site.get("connection", "scripted")["id"],
        "model": {"providerId": "a", "modelId": "b"},
    }
    fields = {
        "connection": {"providerId": "openai"},
        "profile": {"capability": "Chat", **model},
        "guardrail": {},
    }
    site.define(kind, f"n{wanted[:8]}", id=wanted, **fields[kind])


def test_an_encrypted_key_is_reported_and_the_targets_own_is_kept(production):
    text = (SAMPLES / "connection.uda").read_text().replace("$Harbour:Key", "ENC:CfDJ8unreadable")
    assert codes(production.deploy({named(text): text}).warnings) == ["unusable", "missing_secret"]
    production.set_settings("harbour", apiKey=KEY)
    assert (production.deploy({named(text): text}).changes, production.key("harbour")) == ([], KEY)
    assert "apiKey" not in production.export(format="uda")[named(text)]


def test_a_beta1_agent_finds_its_groups_by_alias(production):
    text = (SAMPLES / "beta1_agent.uda").read_text().replace("ProfileUdi", "Unused")
    writers = production.add_group("writers")
    warnings = production.deploy({named(text): text}).warnings
    assert writers in production.get("agent", "proofreader")["config"]["userGroupPermissions"]
    assert any("the group 'interns'" in warning.message for warning in warnings)


def test_what_the_format_lacks_is_said_and_never_pruned(staging, production):
    staging.add_everything()
    left_out, dangling = staging.deploys.export(Selection(format="uda")).warnings
    assert left_out == "Left out 1 test: .uda has no such kind."
    assert dangling.endswith("the profile 'default'.")
    production.add_group("interns")
    production.deploy(staging.export())
    assert "delete" not in {
        each.action for each in production.plan(staging.export(format="uda"), prune=True).changes
    }
