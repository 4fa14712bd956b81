"""Where each of our own commands is. A server would otherwise keep all of them in memory."""

import importlib

import click

BUILT_IN = {
    "agents": "agents",
    "audit": "audit",
    "bin": "pages",
    "changes": "changes",
    "channel": "channels",
    "content": "content",
    "deploy": "deploy",
    "eval": "evals",
    "groups": "groups",
    "index": "search",
    "init": "setup",
    "links": "links",
    "mcp": "mcp",
    "models": "models",
    "plugins": "plugins",
    "rename": "runs",
    "run": "runs",
    "runs": "runs",
    "serve": "setup",
    "sign-in": "setup",
    "sources": "sources",
    "token": "tokens",
    "usage": "audit",
    "users": "users",
    "webhooks": "webhooks",
    "worker": "setup",
}


def built_in(name: str) -> click.Command:
    members = vars(importlib.import_module(f"{__package__}.{BUILT_IN[name]}")).values()
    [command] = (each for each in members if isinstance(each, click.Command) and each.name == name)
    return command
