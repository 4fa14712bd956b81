"""Naming the remote sites that deploy commands reach."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from copydesk_web.cli.base import Group, open_site
from copydesk_web.cli.output import show_table, tell

if TYPE_CHECKING:
    from copydesk_deploy.remote.client import RemoteDeploys
    from copydesk_deploy.remote.environments import Environment, Environments
    from copydesk_deploy.service import Deploys


@click.group("env", cls=Group)
def environments() -> None:
    """Name remote sites."""


@environments.command()
@click.argument("name")
@click.argument("url")
def add(name: str, url: str) -> None:
    """Store a site's URL, and a token for it, which is asked for or read from standard input."""
    from copydesk_deploy.remote.environments import new_environment

    token = click.prompt("Token", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
    environment = new_environment(name, url, token)
    _remote(environment).history(0, 0)  # A wrong URL or token shows now, and not on the day of a hotfix.
    _stored().add(environment)
    tell(f"Added {environment.name}.")


@environments.command("list")
def list_environments() -> None:
    """List them."""
    show_table(list(_stored().urls().items()), "There are none. Add one with `copydesk deploy env add`.")


@environments.command()
@click.argument("name")
def remove(name: str) -> None:
    """Forget one. Its token stays valid until it is revoked there."""
    _stored().remove(name)
    tell(f"Removed {name}.")


def reach(name: str | None) -> "Deploys | RemoteDeploys":
    from copydesk_deploy.remote.environments import LOCAL

    if name is not None and name.lower() != LOCAL:
        return _remote(_stored().get(name))
    from copydesk_deploy.service import Deploys

    return Deploys(*open_site())


def site_home() -> Path:
    from copydesk.config import load_config

    return load_config(click.get_current_context().meta.get("home")).home


def _stored() -> "Environments":
    from copydesk_deploy.remote.environments import Environments

    return Environments(site_home())


def _remote(environment: "Environment") -> "RemoteDeploys":
    from copydesk_deploy.remote.client import RemoteDeploys

    remote = RemoteDeploys(environment)
    if remote.is_in_the_clear:
        tell(f"Warning: {environment.url} is not HTTPS, so its token can be read on the way.")
    return remote
