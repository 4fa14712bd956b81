"""Every command of the UI's own, by menu. Those of channels come from the server."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from copydesk_plugins.terminal.commands import about, chat, deciding, files, settings, speech
from copydesk_plugins.terminal.language import tr

if TYPE_CHECKING:
    from copydesk_plugins.terminal.app import Terminal


@dataclass(frozen=True)
class Command:
    name: str
    summary: str
    run: Callable[["Terminal", str], Awaitable[None]]
    argument: str = ""
    aliases: tuple[str, ...] = ()

    @property
    def usage(self) -> str:
        return f"/{self.name} {self.argument}".strip()


@dataclass(frozen=True)
class MenuOfCommands:
    title: str
    commands: list[Command]


def menus() -> list[MenuOfCommands]:
    chatting = [
        Command("new", tr("Begin a new session"), chat.new, aliases=("reset",)),
        Command("clear", tr("Empty the conversation, keep the session"), chat.clear),
        Command("retry", tr("Send the last message again"), chat.retry),
        Command("voice", tr("Dictate a message"), speech.dictate, "[lang]"),
        Command("tts", tr("Read a text or the last reply aloud"), speech.read_aloud, "[text]"),
        Command("exit", tr("Exit"), chat.leave, aliases=("quit",)),
    ]
    working = [
        Command("review", tr("Review the latest edits"), deciding.review),
        Command("changes", tr("List the change sets"), deciding.changes),
        Command("answer", tr("Answer a run that waits"), deciding.answer),
        Command("attach", tr("Attach a file to the next message"), files.attach, "[file]"),
        Command("files", tr("List, add or remove uploads"), files.manage, "[add|rm file]"),
        Command("save", tr("Save the agent's files"), files.save, "[folder]"),
        Command("web", tr("Open the chat in a browser"), about.web),
        Command("officemanager", tr("Open the office view"), about.office),
    ]
    choosing = [
        Command("agent", tr("Choose the agent"), settings.agent, "[name]"),
        Command("model", tr("Choose the provider"), settings.model, "[name]"),
        Command("tools", tr("Choose the tools"), settings.tools),
        Command("features", tr("List or switch the session's features"), settings.features, "[name on|off]"),
        Command("setup", tr("Set up providers, mail and documents"), settings.setup, aliases=("modelsetup",)),
    ]
    helping = [
        Command("help", tr("List the commands"), _help),
        Command("shortcuts", tr("List the keys"), about.shortcuts, aliases=("keys",)),
        Command("status", tr("Show the session's state"), about.status),
        Command("health", tr("Check the server"), about.health),
        Command("docs", tr("Open the API reference"), about.docs),
    ]
    return [
        MenuOfCommands(tr("Chat"), chatting),
        MenuOfCommands(tr("Work"), working),
        MenuOfCommands(tr("Settings"), choosing),
        MenuOfCommands(tr("Help"), helping),
    ]


def commands() -> list[Command]:
    return [command for menu in menus() for command in menu.commands]


def named(name: str) -> Command | None:
    return next((each for each in commands() if name.lower() in (each.name, *each.aliases)), None)


async def _help(app: "Terminal", _: str) -> None:
    rows = [(", /".join([each.usage, *each.aliases]), each.summary) for each in commands()]
    rows += [(f"/{key} …", channel["name"]) for key, channel in app.site.channels.items()]
    app.transcript.table([*rows, ("//…", tr("Send a message that begins with /"))])
