"""Plugins that are dropped into the home, changed or removed while the site is open."""

import pytest

from copydesk.testing import call

PLUGIN = """
from copydesk import hookimpl, tool

@tool(scope="greeting", destructive=DESTRUCTIVE)
def greet() -> str:
    'Greet.'
    return WORD

@hookimpl
def register_tools():
    return [greet]
"""
WORKFLOW = """
from copydesk import Workflow

@hookimpl
def register_workflows():
    return [Workflow(id="greeter", name="Greeter", run=lambda flow: "Hi")]
"""


@pytest.fixture
def folder(site):
    site.add_agent("host", allowedToolScopeIds=["greeting"])
    return site.core.config.home / "plugins"


def drop(file, word, *, destructive=False, more=""):
    file.write_text(PLUGIN.replace("WORD", word).replace("DESTRUCTIVE", str(destructive)) + more)


def greeting(site):
    site.model.script(call("greet"), "Done.")
    site.run("host", "Greet.")
    return site.model.requests[-1].messages[-1].text


def test_a_tool_comes_changes_and_goes_without_a_restart(site, folder):
    assert "no tool" in greeting(site)
    for word in ("hello", "howdy"):  # Of one size, within a second: stale bytecode would pass for it.
        drop(folder / "greeter.py", repr(word))
        assert greeting(site) == word
    (folder / "greeter.py").rename(folder / "renamed.py")
    assert greeting(site) == "howdy"
    (folder / "renamed.py").unlink()
    assert "no tool" in greeting(site)
    assert site.core.registry.problems == []


def test_a_packages_other_modules_are_read_again(site, folder):
    (package := folder / "greeter").mkdir()
    drop(package / "__init__.py", "SAID", more="from .words import SAID")
    for word in ("hello", "howdy"):
        (package / "words.py").write_text(f"SAID = {word!r}")
        assert greeting(site) == word


def test_a_run_keeps_the_version_that_it_began_with(site, folder):
    drop(folder / "greeter.py", "'old'", destructive=True)
    site.model.script(call("greet"))
    waiting = site.run("host", "Greet.")
    drop(folder / "greeter.py", "'new'")
    assert greeting(site) == "new"
    site.model.script("Done.")
    site.answer(waiting, "approve")
    assert site.model.requests[-1].messages[-1].text == "old"


def test_a_broken_update_is_reported_and_the_last_good_one_stays(site, folder):
    drop(folder / "greeter.py", "'old'")
    greeting(site)
    drop(folder / "greeter.py", "'half")
    assert greeting(site) == "old"
    [problem] = site.core.registry.problems
    assert "stays as it was: SyntaxError" in problem
    drop(folder / "greeter.py", "'new'")
    assert (greeting(site), site.core.registry.problems) == ("new", [])


def test_a_built_in_office_tool_gives_way_to_one_plugin_and_comes_back(site, folder):
    registry, own = (
        site.core.registry,
        PLUGIN.replace("greet()", "send_mail()").replace("[greet]", "[send_mail]"),
    )
    for name in ("first.py", "second.py"):
        (folder / name).write_text(own.replace("DESTRUCTIVE", "False"))
    registry.catch_up()
    assert (registry.tools["send_mail"].scope, len(registry.problems)) == ("greeting", 1)
    (folder / "first.py").unlink()
    registry.catch_up()
    assert (registry.tools["send_mail"].scope, registry.problems) == ("greeting", [])
    (folder / "second.py").unlink()
    registry.catch_up()
    assert (registry.tools["send_mail"].scope, registry.problems) == ("mail-send", [])


def test_it_cannot_take_the_place_of_a_content_tool(site, folder):
    built_in = site.core.registry.tools["get_content"]
    (folder / "thief.py").write_text(PLUGIN.replace("greet", "get_content").replace("DESTRUCTIVE", "False"))
    site.core.registry.catch_up()
    assert site.core.registry.tools["get_content"] is built_in
    assert "already among the tools" in site.core.registry.problems[0]


def test_its_workflows_say_that_they_need_a_restart(site, folder):
    drop(folder / "greeter.py", "'hello'", more=WORKFLOW)
    assert greeting(site) == "hello"
    [notice] = site.core.registry.restarts.values()
    assert notice.endswith("Restart the server for its workflows.")
    site.add_agent("flow", workflowId="greeter")
    assert "need a restart" in site.run("flow")["error"]["message"]
