"""Deciding whether what was typed is a message or a command, and how much of it may be shown and kept."""

import difflib
from typing import TYPE_CHECKING

from copydesk import CopydeskError
from copydesk_plugins.terminal.commands import catalog, channels, chat
from copydesk_plugins.terminal.language import tr

if TYPE_CHECKING:
    from copydesk_plugins.terminal.app import Terminal


async def take(app: "Terminal", text: str) -> None:
    app.transcript.anchor()
    name, argument = _split(text)
    is_command = text.startswith("/") and not text.startswith("//")
    if is_command and (command := catalog.named(name)):
        line = f"/{name} {argument if command.argument else ''}".strip()
        app.history.add(line)
        app.transcript.note(line, "command")
        await command.run(app, argument)
    elif is_command and name.lower() in app.site.channels:
        await channels.carry_out(app, name.lower(), argument)
    elif meant := channels.meant_by(text, app.site.channels):
        raise CopydeskError(tr("That looks like /{name} mistyped, so it was not sent or kept.", name=meant))
    elif is_command and "/" not in name:  # With another slash, it is a page's path.
        app.composer.give_back(text)
        raise CopydeskError(_unknown(app, name))
    else:
        try:
            chat.send(app, text[1:] if text.startswith("//") else text)
        except CopydeskError:
            app.composer.give_back(text)
            raise
        app.history.add(text)


async def carry_out(app: "Terminal", line: str) -> None:
    """One of the UI's own commands, from a key, a menu or a click."""
    name, argument = _split(line)
    if command := catalog.named(name):
        app.transcript.anchor()
        await command.run(app, argument)


def _split(text: str) -> tuple[str, str]:
    name, *rest = text.split(None, 1)
    return name.removeprefix("/"), "".join(rest).strip()


def _unknown(app: "Terminal", name: str) -> str:
    """It does not repeat the line, which may hold a secret."""
    known = [*(each.name for each in catalog.commands()), *app.site.channels]
    nearest = difflib.get_close_matches(name.lower()[:50], known, 1)
    cure = (
        tr("Did you mean /{name}?", name=nearest[0])
        if nearest
        else tr("To send it as a message, begin with //.")
    )
    return f"{tr('There is no such command.')} {cure}"
