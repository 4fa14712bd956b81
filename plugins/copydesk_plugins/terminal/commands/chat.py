"""Sending a message, and beginning or ending a conversation."""

from typing import TYPE_CHECKING

from copydesk import CopydeskError
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.turn import Turn
from copydesk_plugins.terminal.welcome import welcome

if TYPE_CHECKING:
    from copydesk_plugins.terminal.app import Terminal


def send(app: "Terminal", text: str) -> None:
    _begin(app, text, app.conversation.attachments)
    app.conversation.attachments = {}


async def retry(app: "Terminal", _: str) -> None:
    if not app.conversation.last_asked:
        raise CopydeskError(tr("No message has been sent yet."))
    _begin(app, *app.conversation.last_asked)


async def new(app: "Terminal", _: str) -> None:
    await app.work.stop()
    await app.conversation.end()
    await _wipe(app)


async def clear(app: "Terminal", _: str) -> None:
    await app.work.stop()
    await app.conversation.clear()
    await _wipe(app)


async def leave(app: "Terminal", _: str) -> None:
    app.exit()


def _begin(app: "Terminal", text: str, files: dict[str, str]) -> None:
    if app.conversation.waiting_run_id:
        raise CopydeskError(tr("The last reply waits for you. Use /answer, or stop it with Ctrl+C."))
    turn = Turn(app)
    app.work.occupy(lambda: turn.ask(text, files), turn)


async def _wipe(app: "Terminal") -> None:
    await app.transcript.remove_children()
    app.transcript.note(welcome(app.server))
