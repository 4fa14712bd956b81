import pytest

from copydesk.plugins.loader import load_plugins
from support.site import write_tree

GOOD = '''
from copydesk import Surface, hookimpl, tool

@tool(scope="style")
def count_words(text: str) -> int:
    """Count the words in a text."""
    return len(text.split())

@hookimpl
def register_tools():
    return [count_words]

@hookimpl
def register_surfaces():
    yield Surface(id="kiosk")
'''


def test_built_ins_come_through_entry_points(tmp_path):
    registry = load_plugins(tmp_path)
    assert registry.problems == []
    assert {"set_field", "rename_term"} <= registry.tools.keys()
    cloud = {"anthropic", "azure-openai", "gemini", "google", "microsoft-foundry", "openai"}
    assert registry.providers.keys() == cloud | {"embedded", "ollama", "lm-studio"}
    assert registry.databases.keys() == {"sqlite", "postgres"}


@pytest.mark.parametrize(
    "files", [{"words.py": GOOD}, {"words/__init__.py": "from .a import *", "words/a.py": GOOD}]
)
def test_a_dropped_in_file_or_package_is_loaded(tmp_path, files):
    registry = load_plugins(write_tree(tmp_path, files | {"_private.py": "1 / 0"}))
    assert (registry.problems, registry.tools["count_words"]("a b"), "kiosk" in registry.surfaces) == (
        [],
        2,
        True,
    )


def test_an_installed_package_is_loaded(tmp_path, monkeypatch):
    installed = {
        "wordy_plugin.py": GOOD,
        "wordy-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: wordy\nVersion: 1\n",
        "wordy-1.dist-info/entry_points.txt": "[copydesk]\nwordy = wordy_plugin\n",
    }
    monkeypatch.syspath_prepend(write_tree(tmp_path / "packages", installed))
    assert "count_words" in load_plugins(tmp_path).tools


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("def (", "SyntaxError"),
        ("\nimport not_installed", "ModuleNotFoundError at line 2"),
        ("raise SystemExit(3)", "SystemExit"),
        (GOOD.replace("register_tools", "register_tols"), "unknown hook 'register_tols'"),
        (GOOD.replace('@tool(scope="style")', ""), "must return a list of Tool"),
        (GOOD.replace("count_words", "set_field"), "'set_field' is already among the tools"),
        (GOOD.replace('yield Surface(id="kiosk")', "raise KeyError('late')"), "KeyError"),
    ],
)
def test_a_broken_plugin_is_reported_and_adds_nothing(tmp_path, source, reason):
    other = GOOD.replace("count_words", "tally").replace("kiosk", "desk")
    registry = load_plugins(write_tree(tmp_path, {"broken.py": source, "working.py": other}))
    (problem,) = registry.problems
    assert "broken.py" in problem
    assert reason in problem
    assert ("tally" in registry.tools, "count_words" in registry.tools, "kiosk" in registry.surfaces) == (
        True,
        False,
        False,
    )
