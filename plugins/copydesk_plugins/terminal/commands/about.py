"""Commands that only tell something, or open a page."""

from typing import TYPE_CHECKING

from copydesk_plugins.terminal import browser
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.text import link, muted

if TYPE_CHECKING:
    from copydesk_plugins.terminal.app import Terminal


async def shortcuts(app: "Terminal", _: str) -> None:
    app.transcript.table(
        [
            ("Enter", tr("Send")),
            ("Ctrl+J, Shift+Enter", tr("New line")),
            ("↑ ↓", tr("Walk through the history")),
            ("Ctrl+R", tr("Search the history")),
            ("Ctrl+Y", tr("Send the last message again")),
            ("Ctrl+C", tr("Stop, or copy the selection. Twice exits")),
            ("Tab", tr("Complete")),
            ("Esc", tr("Close")),
            ("PgUp, PgDn", tr("Scroll")),
            ("F1", tr("List the commands")),
            ("F2", tr("Review the latest edits")),
            ("F10", tr("Open the menus")),
        ]
    )


async def status(app: "Terminal", _: str) -> None:
    conversation = app.conversation
    await conversation.steer()
    llm = conversation.llm
    app.transcript.table(
        [
            (tr("Server"), app.server.origin),
            (tr("Site"), app.server.home),
            (tr("Session"), conversation.session_id),
            (tr("Agent"), conversation.agent),
            (tr("Provider"), f"{llm['provider']} · {llm['protocol']} · {llm['model_name']}"),
            (tr("Tools"), f"{len(conversation.ticked)}/{len(conversation.tools)}"),
            (tr("Messages"), llm["history_messages"]),
            (tr("Context window"), f"{llm['history_tokens_estimate']}/{llm['context_window'] or '?'}"),
            *((f"/{name}", _availability(conversation.capabilities[name])) for name in ("tts", "voice")),
            *(
                (f"/{key}", f"{channel['status']['phase']}  {channel['status']['detail'] or ''}")
                for key, channel in app.site.channels.items()
            ),
        ]
    )


async def health(app: "Terminal", _: str) -> None:
    await app.server.get("/health")
    app.transcript.note(tr("{name} answers.", name=app.server.origin), "success")


async def web(app: "Terminal", _: str) -> None:
    await _open(app, "/copilot")


async def office(app: "Terminal", _: str) -> None:
    await _open(app, "/OfficeManager")


async def docs(app: "Terminal", _: str) -> None:
    await _open(app, "/api-reference")


async def _open(app: "Terminal", page: str) -> None:
    browser.launch((await app.server.ask("sign_in", page=page))["link"])
    address = (await app.server.ask("sign_in", page=page))["link"]  # The browser may have used the first up.
    app.transcript.note(
        muted(tr("If no browser opens, this link signs you in, once:")) + "\n" + link(address)
    )


def _availability(capability: dict[str, object]) -> object:
    return capability["engine"] if capability["available"] else capability["detail"]
