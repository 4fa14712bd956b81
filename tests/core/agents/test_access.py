from uuid import UUID

import pytest

from copydesk import Forbidden, Surface, schemas, tool
from copydesk.accounts.actor import Actor
from copydesk.accounts.users import Group, Role, User
from copydesk.agents.access import Place, decide_agent, decide_tool
from copydesk.agents.agent import Agent
from copydesk.plugins.registry import Registry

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
    decision = decide_tool(holder, tool(scope="photo")(crop), editor(*groups))
    assert reason in decision.reason
    assert decision.allowed is (" grants it" in reason)
    assert decide_tool(holder, tool(scope="photo", system=True)(crop), editor(*groups)).allowed


def test_the_server_enforces_surface_and_switch(site):
    site.change("agent", "assistant", scope={"allowRules": [CONTENT]})
    assert site.start("assistant", "Hi", surfaceId="copilot", section="content").status == "queued"
    with pytest.raises(Forbidden, match="No allow rule matches"):
        site.start("assistant", "Hi", surfaceId="copilot", section="media")
    site.change("agent", "assistant", isActive=False)
    with pytest.raises(Forbidden, match="switched off"):
        site.start("assistant", "Hi")
