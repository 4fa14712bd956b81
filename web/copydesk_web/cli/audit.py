"""What happened, and what it cost."""

import re
from typing import TYPE_CHECKING, Any, Literal
from uuid import UUID

import click

from copydesk_web.cli.base import Command, json_option, open_site, pick_id
from copydesk_web.cli.output import print_json, show, show_table, tell

if TYPE_CHECKING:
    from copydesk.accounts.actor import Actor
    from copydesk.audit.entries import AuditEntry
    from copydesk.audit.usage import Dimension, Sums
    from copydesk.site import Site

user_option = click.option("--user", help="Only this user's: a name or an id.")
agent_option = click.option("--agent", help="Only this agent's: an alias or an id.")
model_option = click.option("--model", "model_id", help="Only this model's.")


@click.command(cls=Command)
@click.argument("entry_id", metavar="[ID]", type=click.UUID, required=False)
@click.option("--kind", type=click.Choice(["model", "tool", "change"]))
@click.option("--action", help="Such as changeset.apply, or a tool's id.")
@click.option("--status", help="Running, Succeeded, Failed, Cancelled or Blocked.")
@user_option
@agent_option
@model_option
@click.option("--run", help="Only this run's. The first few characters of its id are enough.")
@click.option("--search", "search_text", help="Part of the action, agent, model or error.")
@click.option("--from", "from_date", metavar="TIME", help="Such as 2026-03-01 or 2026-03-01T09:30, in UTC.")
@click.option("--to", "to_date", metavar="TIME", help="A date counts in full.")
@click.option("--take", type=click.IntRange(1, 10_000), default=100, show_default=True)
@json_option
def audit(entry_id: UUID | None, run: str | None, take: int, as_json: bool, **options: str | None) -> None:
    """List model calls, tool calls and changes, newest first. With an ID, show that entry in full."""
    from copydesk import schemas
    from copydesk.audit.queries import AuditQuery
    from copydesk.audit.views import AuditDetail, AuditItem
    from copydesk_web.documents import listed

    site, admin = open_site()
    if entry_id:
        _show_entry(schemas.dump(site.audit.get(admin, entry_id), AuditDetail), as_json)
        return
    filters = _filters(site, admin, options)
    if run:
        filters["runId"] = pick_id(run, (each.id for each in site.runs.listing(admin, 0, 1000).items), "run")
    entries = site.audit.listing(admin, schemas.load(AuditQuery, filters, "The filter"), take=take)
    if as_json:
        print_json(listed(entries, AuditItem))
        return
    show_table([_entry_row(entry) for entry in entries.items], "No entry matches.")
    if entries.total > take:
        tell(f"These are the newest {take:,} of {entries.total:,}. Raise --take for more.")


@click.command(cls=Command)
@click.option(
    "--by",
    type=click.Choice(["agent", "user", "model", "profile", "provider", "day"]),
    default="agent",
    show_default=True,
)
@user_option
@agent_option
@model_option
@click.option("--from", metavar="TIME", help="Such as 2026-03-01, in UTC. Default: 30 days before --to.")
@click.option("--to", metavar="TIME", help="A date counts in full. Default: now.")
@json_option
def usage(by: "Dimension | Literal['day']", as_json: bool, **options: str | None) -> None:
    """Sum up model calls, tokens and cost."""
    from copydesk import schemas
    from copydesk.audit.queries import UsageQuery

    site, admin = open_site()
    analytics = site.audit.analytics
    query = schemas.load(UsageQuery, _filters(site, admin, options), "The filter")
    lines: list[tuple[str, Sums]]
    if by == "day":
        lines = [(f"{day.timestamp:%Y-%m-%d}", day) for day in analytics.time_series(admin, query, "Daily")]
    else:
        lines = [(share.dimension_name, share) for share in analytics.breakdown(admin, query, by)]
    if as_json:
        print_json([schemas.dump(sums) for _, sums in lines])
        return
    total = analytics.summary(admin, query)
    heading = (by.title(), "Calls", "Failed", "Tokens in", "Tokens out", f"Cost ({total.currency})")
    rows = [heading, *(_usage_row(*line) for line in lines), _usage_row("Total", total)]
    show_table(rows if lines else [], "No model was called in that time.")


def _filters(site: "Site", admin: "Actor", options: dict[str, str | None]) -> dict[str, Any]:
    """The options as the route's query. An id is taken on trust, since the log outlives what it names."""
    from copydesk.agents.agent import AGENT
    from copydesk.definitions.references import as_id
    from copydesk.schemas import camel

    filters: dict[str, Any] = {camel(name): value for name, value in options.items()}
    for end in ("to", "toDate"):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", filters.get(end) or ""):
            filters[end] += "T23:59:59.999999"
    if user := filters.pop("user"):
        filters["userId"] = as_id(user) or site.accounts.users.get(admin, user).id
    if agent := filters.pop("agent"):
        filters["featureId"] = as_id(agent) or site.definitions.get(admin, AGENT, agent).id
    return filters


def _show_entry(document: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(document)
        return
    for key, value in document.items():
        if value:
            show(f"{key}: {value}")


def _entry_row(entry: "AuditEntry") -> tuple[str, ...]:
    subject = entry.feature_alias or entry.details.get("alias") or entry.entity_id or ""
    tokens = f"{entry.total_tokens:,} tokens" if entry.kind == "model" else ""
    cells = (entry.id, f"{entry.start_time:%Y-%m-%d %H:%M:%S}", entry.user_name, entry.action, subject)
    # A model chooses a tool's name, and could forge a line with it.
    return tuple(" ".join(str(cell).split()) for cell in (*cells, entry.status, tokens))


def _usage_row(name: str, sums: "Sums") -> tuple[str, ...]:
    counts = sums.request_count, sums.failure_count, sums.input_tokens, sums.output_tokens
    return (name, *(f"{count:,}" for count in counts), f"{sums.cost:,.4f}")
