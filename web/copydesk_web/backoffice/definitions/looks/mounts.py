"""MCP servers."""

from urllib.parse import urlsplit

from copydesk.definitions.definition import Document
from copydesk.errors import InvalidInput
from copydesk.mounts.addresses import programs
from copydesk.mounts.catalog import Offer
from copydesk.mounts.names import scope_of
from copydesk_web.backoffice.definitions.look import Hints, Look, Section
from copydesk_web.backoffice.forms import Hint, Option
from copydesk_web.context import actor, site


def _hints(document: Document) -> Hints:
    names, about_programs = _programs()
    chosen = (document.get("settings") or {}).get("program")
    scope = scope_of(document.get("alias") or "")
    offers = [
        tool.offer for each in site().mounts.known(actor()) if each.scope == scope for tool in each.tools
    ]
    return {
        "settings.url": Hint(label="Address", widget="text", placeholder="https://example.org/mcp"),
        "settings.headers": Hint(label="Other headers", folded=True),
        "settings.program": Hint(
            label="Or a program on this machine",
            help=about_programs,
            options=[Option(name, name) for name in names],
            placeholder="None",
            when=lambda _: bool(names or chosen),
        ),
        "timeoutSeconds": Hint(label="Seconds to wait for a call", help=""),
        "safeTools": Hint(
            label="Run without asking",
            help="Every other tool waits for approval each time. Tick only those that can do no harm."
            if offers
            else "Every tool waits for approval. Save and test the server, then choose among its tools here.",
            options=[_option(each) for each in sorted(offers, key=lambda each: not each.claims_read_only)],
        ),
        "countsAsOutsideText": Hint(
            label="Strangers may have written its results",
            help="After reading one, an agent waits for approval as it does after the web or mail.",
        ),
        "isActive": Hint(help="While it is off, agents lack its tools."),
    }


def _programs() -> tuple[list[str], str]:
    """A fault in the file must not keep an admin from the form, where a server is switched off."""
    try:
        return programs(site().config.home), "The machine's owner lists these in mcp.toml."
    except InvalidInput as error:
        return [], error.message


def _option(offer: Offer) -> Option:
    group = "The server says that these only read" if offer.claims_read_only else "These may change things"
    return Option(offer.name, offer.name, group=group)


def _where(document: Document) -> str:
    settings = document["settings"]
    return str(settings["program"] or urlsplit(settings["url"]).netloc or settings["url"])


MCP_SERVER = Look(
    noun="MCP server",
    plural="MCP servers",
    about="Another system's tools, which agents can be granted like any others.",
    group="Models",
    template="definitions/mcp_server.html",
    columns={"Where": _where, "Scope": lambda each: scope_of(each["alias"])},
    sections=[
        Section("Server", ["settings"]),
        Section("Calls", ["safeTools", "countsAsOutsideText", "timeoutSeconds"]),
    ],
    hints=_hints,
)
