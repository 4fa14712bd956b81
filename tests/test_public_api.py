"""What is pinned here is promised to users: add to it deliberately, and never take away.

To rewrite the snapshot: PYTHONPATH=tests python tests/test_public_api.py
"""

import dataclasses
import inspect
import re
import types
from pathlib import Path
from uuid import UUID

import pytest
from click.testing import CliRunner

import copydesk
import copydesk.testing
from copydesk.config import Config
from copydesk.plugins.hooks import Hooks
from copydesk_web import kit
from copydesk_web.app import create_app
from copydesk_web.cli import main
from copydesk_web.cli.built_in import BUILT_IN, built_in
from support.site import Desk, write_tree

SNAPSHOT = Path(__file__).with_name("public_api.txt")
DOCS = "".join(page.read_text() for page in (Path(__file__).parent.parent / "docs").glob("*.md"))
EXAMPLES = re.findall(r"```python\n(.*?)```", DOCS, re.DOTALL)
(NEWSROOM,) = (code for code in EXAMPLES if 'id="write-and-review"' in code)
"""A whole plugin. The other examples add up to one."""
MADE_BY_COPYDESK = {
    "Catalog",
    "ConnectionSetup",
    "Defined",
    "DefinitionReader",
    "Draft",
    "Edit",
    "Flow",
    "Hit",
    "Inspection",
    "Intervention",
    "Item",
    "Job",
    "ItemVersion",
    "Link",
    "Member",
    "Model",
    "ModelSetup",
    "Order",
    "Outcome",
    "OwnRuns",
    "PageReader",
    "PastCall",
    "PrivatePages",
    "Push",
    "Records",
    "SearchSetup",
    "Share",
    "SourceSetup",
    "Step",
    "Submission",
    "Tool",
    "ToolContext",
    "ToolUse",
    "Waiting",
    "Workbench",
}


def parameters(function):
    kinds = {inspect.Parameter.KEYWORD_ONLY: "{}:", inspect.Parameter.VAR_KEYWORD: "**{}"}
    listed = [
        kinds.get(p.kind, "*{}" if p.kind is p.VAR_POSITIONAL else "{}").format(p.name)
        + "?" * (p.default is not p.empty)
        for p in inspect.signature(function).parameters.values()
        if p.name != "self"
    ]
    return f"({', '.join(listed)})"


def describe(module):
    for name in module.__all__:
        value, full = getattr(module, name), f"{module.__name__}.{name}"
        if not inspect.isclass(value):
            yield full + (parameters(value) if inspect.isfunction(value) else "")
            continue
        constructed = name not in MADE_BY_COPYDESK and inspect.isfunction(value.__init__)
        yield full + (parameters(value.__init__) if constructed else "")
        members = (
            {field.name: None for field in dataclasses.fields(value)}
            if dataclasses.is_dataclass(value)
            else {}
        )
        for member, held in sorted((members | dict(vars(value))).items()):
            if not member.startswith("_"):
                yield f"{full}.{member}" + (parameters(held) if inspect.isfunction(held) else "")


def public_api():
    return [line for module in (copydesk, copydesk.testing, kit) for line in describe(module)]


def test_the_python_api_is_as_pinned():
    assert public_api() == SNAPSHOT.read_text().splitlines()


def test_every_public_hook_setting_and_command_is_documented():
    hooks = [
        n for n, hook in vars(Hooks).items() if n.startswith("register_") and "Not public" not in hook.__doc__
    ]
    settings = [
        f"(`{setting.name}|COPYDESK_{setting.name.upper()})" for setting in dataclasses.fields(Config)
    ]
    commands = [
        f"copydesk {name} {sub}".strip()
        for name in BUILT_IN
        for sub in getattr(built_in(name), "commands", [""])
    ]
    assert [name for name in [*hooks, *settings, *commands] if not re.search(rf"{name}\b", DOCS)] == []


@pytest.fixture
def guide():
    module = types.ModuleType("guide")
    exec("\n".join(code for code in EXAMPLES if code != NEWSROOM), vars(module))
    return module


def test_the_examples_of_the_plugin_guide_work(tmp_path, guide):
    guide.test_my_plugin(tmp_path, guide)

    with Desk(tmp_path, plugins=[guide]) as site:
        write_tree(tmp_path, {"snippets.json": '{"footer": "Bye"}'})
        site.define("source", "mine", type="snippets", settings={"file": "snippets.json"})
        site.core.sources.pull(site.admin, "mine")
        site.edit("/footer", body="Farewell")
        site.core.sources.push(site.admin, "mine")
        signed_in = {"Authorization": f"Bearer {site.core.accounts.create_token(site.admin, 'admin')}"}
        client = create_app(site.core).test_client()
        assert "Hello, admin" in client.post("/apps/greet/", data={"word": "Hello"}, headers=signed_in).text
        guide.save_note(site.core.workbench(site.admin), "first", "Hi")
        assert client.get("/api/notes", headers=signed_in).json == {"total": 1, "items": [{"text": "Hi"}]}
    assert (tmp_path / "snippets.json").read_text() == '{"footer": "Farewell"}'


def test_the_guides_workflow_collects_orders(site, guide):
    site.add_workflow(guide.collect)

    run = site.finish(site.core.runs.order(site.admin, UUID(site.run("flow")["id"]), "add", "Tea"))

    assert run["waiting"]["text"] == "1 so far. Is that all?"
    assert site.answer(run, "yes")["output"] == ["Tea"]


def test_the_guides_command_counts_agents(site):
    (code,) = (code for code in EXAMPLES if 'id="headcount"' in code)
    home = write_tree(site.core.config.home, {"plugins/count.py": f"from copydesk import hookimpl\n{code}"})

    said = CliRunner().invoke(main, ["headcount", "--home", str(home)]).output

    assert said == f"{len(site.core.registry.agents)} agents\n"


@pytest.mark.parametrize(
    ("reviews", "approved"),
    [
        (["APPROVED"], True),
        (["Say when.", " Approved."], True),
        (["Not approved.", "No.", "Still no."], False),
    ],
    ids=["at once", "sent back", "never"],
)
def test_write_and_review_stages_the_last_draft(tmp_path, reviews, approved):
    rounds = len(reviews)
    with Desk(write_tree(tmp_path, {"plugins/newsroom.py": NEWSROOM})) as site:
        for number, review in enumerate(reviews, 1):
            site.model.script(f"Draft {number}.", review)

        run = site.run("newsroom", "We open at nine.", inputs={"path": "/news/hours", "title": "New hours"})

        assert (run["output"], site.pages()) == ({"approved": approved, "rounds": rounds}, {})
        assert [each.feature_alias for each in site.audited("model")] == ["writer", "reviewer"] * rounds
        asked = [request.messages[-1].text for request in site.model.requests]
        assert all("We open at nine." in text for text in asked)
        assert all(f"Draft {n}." in text for n, text in enumerate(asked[1::2], 1))
        assert all(f"Draft {n}." in text and reviews[n - 1] in text for n, text in enumerate(asked[2::2], 1))
        warnings = [event.data["message"] for event in site.events(run) if event.type == "warning"]
        assert warnings == ([] if approved else ["The reviewer still objects: Still no."])
        site.apply(run)
        assert site.pages() == {"/news/hours": {"title": "New hours", "body": f"Draft {rounds}."}}


if __name__ == "__main__":
    SNAPSHOT.write_text("\n".join([*public_api(), ""]))
