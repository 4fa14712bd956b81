"""Calling tools as an agent does, and looking at what they leave in the workspace."""

import json

from copydesk.testing import call


def workspace_of(site, actor=None):
    return site.core.workbench(actor or site.admin).workspace


def use(site, tool, /, *, actor=None, **arguments):
    """One call by an agent that is granted the tool. Returns what the model is told, errors too."""
    alias = f"uses-{tool.replace('_', '-')}"
    if not site.core.workbench(site.admin).definitions.find("agent", alias):
        site.add_agent(alias, allowedToolIds=[tool])
    site.model.script(call(tool, **arguments), "Done.")
    run = site.finish(site.start(alias, "Do it.", actor))
    assert run["status"] == "completed", run
    return site.model.requests[-1].messages[-1].text


def use_for_json(site, tool, /, **arguments):
    text = use(site, tool, **arguments)
    assert not text.startswith("Error"), text
    return json.loads(text)
