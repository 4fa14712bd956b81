from dataclasses import replace
from uuid import UUID

import pytest

from copydesk import Forbidden, NotFound, Surface, schemas, tool
from copydesk.accounts.actor import Actor
from copydesk.accounts.users import Group, Role, User
from copydesk.agents.access import Place, decide_agent, decide_tool
from copydesk.agents.agent import AGENT, Agent
from copydesk.plugins.registry import Registry
from copydesk.testing import call
from support.site import Desk, offering

NEWS, LEGAL = UUID(int=1), UUID(int=2)
CONTENT = {"sections": ["content"]}


def editor(*group_ids):
    groups = [Group(id=each, alias=str(each), name="Group") for each in group_ids]
    return Actor(User(id=UUID(int=9), username="ed", role=Role.EDITOR, groups=groups))


def agent(**document):
    return schemas.load(Agent, document, "The agent")


@pytest.mark.parametrize(
    ("scope", "surface", "section", "entity_type", "available"),
    [
        (None, "copilot", None, None, True),
        (None, "elsewhere", None, None, False),
        ({"denyRules": [{}]}, None, None, None, True),
        ({"denyRules": [{}]}, "copilot", None, None, False),
        ({"allowRules": [CONTENT]}, "copilot", "Content", None, True),
        ({"allowRules": [CONTENT]}, "copilot", "contents", None, False),
        ({"allowRules": [CONTENT]}, "copilot", None, None, False),
        ({"denyRules": [CONTENT]}, "copilot", None, None, True),
        (
            {"allowRules": [CONTENT], "denyRules": [{"entityTypes": ["form"]}]},
            "copilot",
            "content",
            "form",
            False,
        ),
        ({"allowRules": [CONTENT | {"entityTypes": ["post"]}]}, "copilot", "content", "form", False),
        ({"allowRules": [CONTENT]}, "automations", "media", None, True),
        ({"denyRules": [CONTENT]}, "unregistered", "media", None, False),
        ({"allowRules": [{"entityTypes": ["post"]}]}, "hyphenated", None, "form", False),
    ],
)
def test_scope_rules(scope, surface, section, entity_type, available):
    registry = Registry()
    registry.surfaces["hyphenated"] = Surface(id="hyphenated", supported_scope_dimensions=("entity-type",))
    scoped = agent(scope=scope, surfaceIds=["Copilot", "automations", "unregistered", "hyphenated"])
    place = Place(surface_id=surface, section=section, entity_type=entity_type)
    assert decide_agent(scoped, editor(), place, registry).allowed is available


@pytest.mark.parametrize(
    ("own", "news", "groups", "reason"),
    [
        ({}, {}, [NEWS], "Nothing grants"),
        ({"allowedToolIds": ["CROP"]}, {}, [], "The agent grants it"),
        ({"allowedToolScopeIds": ["Photo"]}, {}, [], "The agent grants its scope"),
        ({"allowedToolIds": ["photo"], "allowedToolScopeIds": ["crop", "*"]}, {}, [], "Nothing grants"),
        ({}, {"allowedToolIds": ["crop"]}, [NEWS], f"The group '{NEWS}' grants it"),
        ({}, {"allowedToolIds": ["crop"]}, [LEGAL], "Nothing grants"),
        ({"allowedToolIds": ["crop"]}, {"deniedToolScopeIds": ["photo"]}, [NEWS], "denies its scope"),
        ({}, {"allowedToolIds": ["crop"], "deniedToolIDs": ["crop"]}, [NEWS], "denies it"),
    ],
)
def test_tools_are_grants_less_denials(own, news, groups, reason):
    def crop() -> None: ...

    holder = agent(config={"$type": "standard", **own, "userGroupPermissions": {str(NEWS): news}})
    decision = decide_tool(holder, tool(scope="photo")(crop), editor(*groups), {})
    assert reason in decision.reason
    assert decision.allowed is (" grants it" in reason)
    assert decide_tool(holder, tool(scope="photo", system=True)(crop), editor(*groups), {}).allowed


def test_the_server_enforces_surface_and_switch(site):
    site.change("agent", "assistant", scope={"allowRules": [CONTENT]})
    assert site.start("assistant", "Hi", surfaceId="copilot", section="content").status == "queued"
    with pytest.raises(Forbidden, match="No allow rule matches"):
        site.start("assistant", "Hi", surfaceId="copilot", section="media")
    site.change("agent", "assistant", isActive=False)
    with pytest.raises(Forbidden, match="switched off"):
        site.start("assistant", "Hi")


def test_an_agent_limited_to_groups_refuses_others_even_halfway(site):
    news, other = site.add_user("news", content_roots=["/"]), site.add_user("other")
    site.change("agent", "assistant", groupIds=[str(news.group_ids[0])])
    with pytest.raises(Forbidden, match="limited to groups that other is not in"):
        site.start("assistant", "Hi", other)
    access = site.core.agents.access(site.admin, "assistant", Place(), "news")
    assert (access.available, "open to the group 'news'" in access.reason) == (True, True)
    queued = site.start("assistant", "Hi", news)
    site.change("agent", "assistant", groupIds=[str(LEGAL)])
    assert (site.finish(queued)["error"]["code"], site.model.requests) == ("forbidden", [])


def test_umbracos_tool_ids_grant_and_deny_ours(site):
    site.add_page("/a", body="Hello.")
    denial = {str(NEWS): {"deniedToolIds": ["search_umbraco"]}}
    granted = ["GET_UMBRACO_CONTENT", "semantic_search", "set_value", "fetch_webpage"]
    site.add_agent("imported", allowedToolIds=granted, userGroupPermissions=denial)
    site.model.script(call("get_umbraco_content", path="/a"), "Read.")
    site.run("imported", "Go")
    assert sorted(spec.name for spec in site.model.requests[0].tools) == [
        "get_content",
        "search_content",
        "set_field",
    ]
    assert "Hello." in site.model.requests[1].messages[-1].text
    tools = {
        each.id: each for each in site.core.agents.access(site.admin, "imported", Place(), None, [NEWS]).tools
    }
    assert tools["search_content"].reason.endswith("denies it as 'search_umbraco'.")


def test_an_alias_gives_way_to_a_tool_of_that_name(tmp_path):
    def set_value() -> None: ...

    with Desk(tmp_path, plugins=[offering(tools=[tool()(set_value)])]) as site:
        site.add_agent("setter", allowedToolIds=["set_value"])
        allowed = {
            each.id: each.allowed for each in site.core.agents.access(site.admin, "setter", Place()).tools
        }
    assert (allowed["set_value"], allowed["set_field"]) == (True, False)


def test_a_member_has_only_their_private_space_open_agents_and_a_budget(site):
    site.add_page("/secret", body="zebra42")
    member = site.add_user("mo", "member")
    open_to_them = " ".join(each["alias"] for each in site.core.definitions.listing(member, AGENT).items)
    assert open_to_them == "assistant book book-checker book-editor book-planner book-writer"
    with pytest.raises(NotFound):
        site.start("describer", actor=member)
    for space in "site", None:
        reads = (
            call("get_content", path="/secret"),
            call("search_content", query="zebra42"),
            call("list_content"),
        )
        site.model.script(*reads, call("create_content", path="/diary", body="Mine."), "Done.")
        run = site.finish(site.start("assistant", "Go", member, space=space))
        results = [message.text for message in site.model.requests[-1].messages if message.role == "tool"]
        assert ("zebra42" in str(results), bool(run["changeSetId"])) == (False, space is None)
    site.sets.apply(member, UUID(run["changeSetId"]))
    assert site.core.content.find(member, "/diary", "private").fields["body"] == "Mine."
    assert list(site.pages()) == ["/secret"]
    site.set_policy(memberBudget={"tokens": 10})
    assert site.finish(site.start("assistant", "More", member))["waiting"]["reason"] == "budget"


def test_a_run_is_hidden_from_a_user_who_has_lost_what_it_could_read(any_site):
    site, runs = any_site, any_site.core.runs
    wide = site.add_user("ed", content_roots=["/news", "/hr"])
    (group,) = wide.user.groups
    narrow = Actor(replace(wide.user, groups=[replace(group, content_roots=["/news"])]))
    old, widened, own = (site.start("assistant", "Hi", actor) for actor in (wide, narrow, narrow))
    site.model.script("Hello.")
    site.finish(widened)  # It runs with the rights that are stored, which are the wide ones.
    assert [run.id for run in runs.listing(narrow).items] == [own.id]
    assert runs.listing(wide).total == runs.listing(site.admin).total == 3
    for hidden in old, widened:
        with pytest.raises(NotFound):
            runs.follow(narrow, hidden.id)


def test_umbracos_scope_for_writing_grants_and_denies_ours(site):
    denial = {str(NEWS): {"deniedToolScopeIds": ["entity-write"]}}
    site.add_agent("by-id", allowedToolIds=["set_value"], userGroupPermissions=denial)
    site.add_agent("by-scope", allowedToolScopeIds=["entity-write"])
    for alias, allowed in ("by-id", False), ("by-scope", True):
        tools = site.core.agents.access(site.admin, alias, Place(), None, [NEWS]).tools
        assert next(tool.allowed for tool in tools if tool.id == "set_field") is allowed


def test_narrowed_roots_hold_from_the_next_tool_call(site):
    site.add_page("/hr/pay", body="zebra42")
    ed = site.add_user("ed", content_roots=["/news", "/hr"])

    def narrow(request):
        site.core.accounts.groups.change(site.admin, "ed", {"contentRoots": ["/news"]})
        return call("get_content", path="/hr/pay") if len(site.model.requests) < 3 else "Done."

    site.model.script(call("get_content", path="/hr/pay"))
    site.model.respond(narrow)
    site.finish(site.start("assistant", "Go", ed))
    results = [message.text for message in site.model.requests[-1].messages if message.role == "tool"]
    assert ["zebra42" in result for result in results] == [True, False]


@pytest.mark.parametrize("whom", ["user", "agent"])
def test_a_workflow_stops_when_its_user_or_agent_is_switched_off(site, monkeypatch, whom):
    monkeypatch.setattr("copydesk.runs.context.RECHECK_SECONDS", 0)
    for name in "abc":
        site.add_page(f"/{name}", body="Words.")

    def switch_off(request):
        if whom == "user":
            site.core.accounts.users.change(site.admin, "ed", {"isActive": False})
        else:
            site.change("agent", "describer", isActive=False)
        return "A page."

    site.model.respond(switch_off)
    run = site.finish(site.start("describer", actor=site.add_user("ed"), concurrency=1))
    assert (run["items"]["done"], "switched off" in run["error"]["message"]) == (1, True)
