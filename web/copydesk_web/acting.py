"""What a plugin does alike in a request, for its user, and in a command, for `admin`."""

import dataclasses
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from uuid import UUID

from flask import has_request_context

from copydesk.accounts.actor import Actor
from copydesk.errors import NotFound
from copydesk.runs.run import Counts
from copydesk.site import Site
from copydesk.workbench.bench import Workbench
from copydesk_web import context

Json = dict[str, Any]


def workbench() -> Workbench:
    """What may be done for the user who is asking. A command acts as `admin`."""
    if has_request_context():
        return context.workbench()
    site, admin = _place()
    return site.workbench(admin)


def artifacts(kind: str, aliases: Sequence[str]) -> dict[str, Json]:
    """Definitions as a deploy exports them, and so without secrets, by their aliases. It takes an admin."""
    from copydesk_deploy.plan import Selection
    from copydesk_deploy.service import Deploys

    site, actor = _place()
    if kind not in site.registry.kinds:
        raise NotFound(f"There is no kind of definition named {kind!r}.")
    files = Deploys(site, actor).export(Selection()).files
    wanted = [site.definitions.get(actor, site.registry.kinds[kind], alias).alias for alias in aliases]
    found = {each["alias"]: each for each in map(json.loads, files.values()) if each.get("kind") == kind}
    return {alias: found[alias] for alias in wanted if alias in found}


def see_through(
    run: Mapping[str, Any], *, on_event: Callable[[Json], None], report: Callable[[], None], asks: bool = True
) -> None:
    """In a command, follow a run until it ends or waits, carrying it out unless a server does.

    On a terminal it `asks` the run's questions. It then calls `report`, says what can be done next, and exits
    1 if the run failed or Ctrl-C cancelled it.
    """
    from copydesk_web.cli.following import Narrator
    from copydesk_web.cli.following import see_through as follow

    site, admin = _place()
    found = site.runs.get(admin, UUID(run["id"]))
    if run["status"] == "queued":  # A server may have begun on it since, and none of that must be missed.
        queued = site.runs.events(admin, found.id, ["run.queued"], 0)[-1]
        found = dataclasses.replace(found, last_event=queued.number, items=Counts(**run["items"]))
    follow(site, admin, found, not asks, Narrator(on_event, report))


def _place() -> tuple[Site, Actor]:
    if has_request_context():
        return context.site(), context.actor()
    import click

    from copydesk_web.cli.base import open_site

    meta = click.get_current_context().meta
    if "site" not in meta:
        meta["site"] = open_site()
    place: tuple[Site, Actor] = meta["site"]
    return place
