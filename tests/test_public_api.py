"""What is pinned here is promised to users: add to it deliberately, and never take away.

To rewrite the snapshot: PYTHONPATH=tests python tests/test_public_api.py
"""

import dataclasses
import inspect
import re
import types
from pathlib import Path

import copydesk
import copydesk.testing
from copydesk.config import Config
from copydesk.plugins.hooks import Hooks
from copydesk_web import kit
from copydesk_web.app import create_app
from copydesk_web.cli import main
from support.site import Desk, write_tree

SNAPSHOT = Path(__file__).with_name("public_api.txt")
DOCS = "".join(page.read_text() for page in (Path(__file__).parent.parent / "docs").glob("*.md"))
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
    settings = [f"COPYDESK_{setting.name.upper()}" for setting in dataclasses.fields(Config)]
    commands = [
        f"copydesk {name} {sub}".strip()
        for name, command in main.commands.items()
        for sub in getattr(command, "commands", [""])
    ]
    assert [name for name in [*hooks, *settings, *commands] if not re.search(rf"{name}\b", DOCS)] == []


def test_the_examples_of_the_plugin_guide_work(tmp_path):
    guide = types.ModuleType("guide")
    exec("\n".join(re.findall(r"```python\n(.*?)```", DOCS, re.DOTALL)), vars(guide))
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


if __name__ == "__main__":
    SNAPSHOT.write_text("\n".join([*public_api(), ""]))
