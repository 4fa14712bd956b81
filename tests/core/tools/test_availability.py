import dataclasses
from uuid import uuid4

import pytest

from copydesk import Message, tool
from copydesk.agents.access import Place
from copydesk.agents.agent import GroupPermissions, StandardConfig
from copydesk.agents.tool_widenings import gained_tools
from copydesk.runs.run import RunRequest, Turn
from copydesk.testing import call


def made(name, availability, scope="kit"):
    def function() -> str:
        """Do it."""
        return f"{name} ran"

    function.__name__ = name
    return tool(scope=scope, scope_aliases=["KitTool"], availability=availability)(function)


@pytest.fixture
def site(site):
    site.add_tools(made("base", "core"), made("usual", "on"), made("rare", "off"))
    site.add_agent("clerk", allowedToolScopeIds=["kit"])
    return site


def offered(site, agent="clerk", **turn):
    site.model.script("Done.")
    request = RunRequest(agent=agent, prompt="Hi")
    site.core.turns.carry_out(
        site.core.turns.begin(site.admin, request, Turn(messages=[Message("user", "Hi")], **turn))
    )
    return {spec.name for spec in site.model.requests[-1].tools}


def stored(site):
    return site.core.workbench(site.admin).definitions.find("policy", "policy")["tools"]


@pytest.mark.parametrize(
    ("switches", "tools"),
    [
        ({}, {"base", "usual"}),
        ({"rare": True, "usual": False}, {"base", "rare"}),
        ({"base": False}, {"usual"}),
        ({"kittool": True}, {"base", "usual", "rare"}),
        ({"kit": False, "rare": True}, {"rare"}),
    ],
    ids=range(5),
)
def test_each_class_has_its_default_and_an_explicit_setting_wins(site, switches, tools):
    site.set_policy(tools=switches)
    assert offered(site) == tools
    access = site.core.agents.access(site.admin, "clerk", Place())
    assert {each.id for each in access.tools if each.allowed} & {"base", "usual", "rare"} == tools


def test_the_policy_keeps_only_deviations(site):
    site.set_policy(tools={"base": True, "usual": False, "rare": False, "uninstalled": False})
    assert stored(site) == {"usual": False, "uninstalled": False}


def test_switching_a_tool_on_grants_it_to_nobody(site):
    site.set_policy(tools={"rare": True})
    assert "rare" not in offered(site, "assistant")


def test_switching_one_off_stops_a_run_that_was_offered_it(site):
    def reply(request):
        if request.messages[-1].role == "tool":
            return request.messages[-1].text
        site.set_policy(tools={"usual": False})
        return call("usual")

    site.model.respond(reply)
    assert "switches 'usual' off" in site.run("clerk", "Go.")["output"]


def test_a_list_of_tools_narrows_to_those_and_the_core_ones(site):
    site.add_tools(made("other", "on"))
    assert offered(site, only_tools=["usual", "rare", "set_field", "unknown"]) == {"base", "usual"}
    assert offered(site, only_tools=["KitTool"]) == {"base", "usual", "other"}
    assert offered(site, only_tools=[]) == set()


def test_all_files_follows_what_is_installed_and_on(site):
    assert offered(site, "all-files") >= {"base", "usual", "set_field", "read_file"}
    site.add_tools(made("newcomer", "on", "fresh"))
    site.set_policy(tools={"usual": False})
    assert offered(site, "all-files") & {"newcomer", "usual", "rare"} == {"newcomer"}


def test_a_star_is_no_wildcard(site):
    site.add_agent("starry", allowedToolIds=["*"], allowedToolScopeIds=["*"])
    assert offered(site, "starry") == set()


def test_an_mcp_client_does_not_get_what_is_off(site):
    site.set_policy(tools={"get_content": False})
    assert "get_content" not in [each.id for each in site.core.direct_tools.offered(site.admin)]


@pytest.mark.parametrize(("granted", "denied"), [("copydesk:all", "crm"), ("crm", "copydesk:all")])
def test_a_deploy_calls_out_a_lifted_denial_that_every_scope_may_meet(site, granted, denied):
    new = StandardConfig(allowed_tool_scope_ids=[granted])
    denial = {uuid4(): GroupPermissions(denied_tool_scope_ids=[denied])}
    old = dataclasses.replace(new, user_group_permissions=denial)
    assert list(gained_tools(old, new, site.core.registry, lambda _: "sales")) == [
        f"It no longer denies the tool scope {denied!r} to the group 'sales'."
    ]
