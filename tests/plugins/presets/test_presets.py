import json

import pytest

from copydesk import estimate_tokens
from copydesk_plugins.presets import register_agents

PRESETS = {agent["alias"]: agent["config"]["allowedToolScopeIds"] for agent in register_agents()}


def offered(site, alias):
    site.model.script("Hello.")
    site.run(alias, "Hi")
    return site.model.requests[-1].tools


@pytest.mark.parametrize("alias", sorted(PRESETS.keys() - {"all-files"}))
def test_a_preset_has_the_core_tools_and_its_own_within_4000_tokens(site, alias):
    site.set_policy(tools={"office": True})
    specs, installed = offered(site, alias), site.core.registry.tools
    core = {tool.id for tool in installed.values() if tool.availability == "core"}
    assert {spec.name for spec in specs} >= core >= {"read_file", "restore_version", "set_schedule"}
    assert {installed[spec.name].scope for spec in specs} == set(PRESETS[alias])
    sent = json.dumps([{"type": "function", "function": vars(spec)} for spec in specs])
    assert estimate_tokens(sent) < 4000


def test_the_office_tool_is_off_until_the_policy_switches_it_on(site):
    for alias in ("office-files", "all-files"):
        assert "office_edit" not in [spec.name for spec in offered(site, alias)]
    site.set_policy(tools={"OfficeTool": True})
    for alias in ("office-files", "all-files"):
        assert "office_edit" in [spec.name for spec in offered(site, alias)]
