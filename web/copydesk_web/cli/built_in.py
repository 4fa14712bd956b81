"""Where each of our own commands is. A server would otherwise keep all of them in memory."""

import importlib

import click

BUILT_IN = {
    "agents": "agents",
    "audit": "audit",
    "backup": "backups",
    "bin": "pages",
    "changes": "changes",
    "channel": "channels",
    "check-update": "updates",
    "content": "content",
    "deploy": "deploy",
    "doctor": "doctor",
    "eval": "evals",
    "groups": "groups",
    "index": "search",
    "init": "setup",
    "links": "links",
    "mcp": "mcp",
    "models": "models",
    "plugins": "plugins",
    "rename": "runs",
    "restore": "backups",
    "resume": "backups",
    "run": "runs",
    "runs": "runs",
    "serve": "setup",
    "settings": "settings",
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
