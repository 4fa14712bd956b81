"""Agents that work for one another, in tests."""

from copydesk.testing import call
from support.site import kind_named

CONTENT = ["content-read", "content-write"]


def add_agent(site, alias, scopes=CONTENT, subagents=(), config=None, **fields):
    """Its instructions are "You are ALIAS.", so that a request shows whose it is. Return its id."""
    own = {"instructions": f"You are {alias}.", "allowedToolScopeIds": scopes, "subagentIds": list(subagents)}
    return site.define("agent", alias, config={"$type": "standard", **own, **(config or {})}, **fields)


def configure(site, alias, **config):
    document = site.core.definitions.get(site.admin, kind_named("agent"), alias).document()
    site.change("agent", alias, config=document["config"] | config)


def delegate(agent, task="Do it."):
    return call("delegate", agent=agent, task=task)


def requests_of(site, alias):
    return [request for request in site.model.requests if f"You are {alias}." in request.messages[0].text]


def tools_of(site, alias):
    return {tool.name for tool in requests_of(site, alias)[-1].tools}


def heard_by(site, alias):
    """The latest message that reached the agent's model."""
    return requests_of(site, alias)[-1].messages[-1].text
