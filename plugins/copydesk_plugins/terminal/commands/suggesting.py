"""What the palette offers for the text before the cursor."""

import contextlib
import itertools
import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from copydesk_plugins.terminal import disk
from copydesk_plugins.terminal.commands import catalog, channels
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.server import Json
from copydesk_plugins.terminal.text import size
from copydesk_plugins.terminal.widgets.composer import Suggestion

if TYPE_CHECKING:
    from copydesk_plugins.terminal.app import Terminal

MAX_LISTED_FILES = 5000
_MENTION = re.compile(r"(?<!\S)@((?:\\ |[^\s@]){0,500})\Z")
_TAKES_FILE = re.compile(r"(/attach |/files add )([^\n]{0,500})")


def suggest(app: "Terminal", typed: str) -> list[Suggestion]:
    if taking := _TAKES_FILE.fullmatch(typed):
        return [
            Suggestion(path, note, taking[1] + path, "" if path.endswith("/") else taking[1] + path)
            for path, note in _files(app, taking[2], with_uploads=taking[1] == "/attach ")
        ]
    first = typed[1:].partition(" ")[0].lower()
    is_command = " " not in typed or catalog.named(first) or first in app.site.channels
    if typed.startswith("/") and is_command:
        return _commands(app, typed) if len(typed) < 200 else []
    if mention := _MENTION.search(typed, max(0, len(typed) - 1100)):
        before = typed[: mention.start()]
        return [
            Suggestion(
                path,
                note,
                completed=f"{before}@" + path.replace(" ", "\\ "),
                command="" if path.endswith("/") else f"/attach {path}",
                remaining=before,
            )
            for path, note in _files(app, mention[1].replace("\\ ", " "), with_uploads=True)
        ]
    return []


def _commands(app: "Terminal", typed: str) -> list[Suggestion]:
    """The exact one first, then those that begin so, then those that hold it."""
    wanted = typed.lower()
    offered = list(_arguments(app, wanted) if " " in wanted else _names(app, wanted))
    lines = [(each.completed.lower(), each) for each in offered]
    found = [
        (line, each)
        for line, each in lines
        if line.startswith(wanted) or (" " not in wanted and wanted[1:] in line)
    ]
    found.sort(key=lambda pair: (pair[0].strip() != wanted.strip(), not pair[0].startswith(wanted)))
    return [each for _, each in found]


def _names(app: "Terminal", wanted: str) -> Iterator[Suggestion]:
    commands = sorted(catalog.commands(), key=lambda each: each.name)
    yield from (_named(command, command.name) for command in commands)
    for key, channel in app.site.channels.items():
        yield Suggestion(f"/{key} …", channel["name"], f"/{key} ", f"/{key}")
    if wanted != "/":
        yield from (_named(command, alias) for command in commands for alias in command.aliases)


def _named(command: catalog.Command, name: str) -> Suggestion:
    label, completed = f"/{name} {command.argument}".strip(), f"/{name}" + " " * bool(command.argument)
    return Suggestion(label, command.summary, completed, f"/{name}")


def _arguments(app: "Terminal", wanted: str) -> Iterator[Suggestion]:
    name, conversation = wanted[1:].partition(" ")[0], app.conversation
    if name == "agent":
        yield from (_whole(f"/agent {each['id']}", each["description"] or "") for each in conversation.agents)
    elif name == "model":
        yield from (
            _whole(f"/model {each['provider']}", each["model_name"]) for each in conversation.providers
        )
    elif name == "files":
        yield Suggestion("/files add", "", "/files add ")
        yield from (
            _whole(f"/files rm {each['filename']}", "") for each in app.site.uploads if "rm " in wanted
        )
    elif channel := app.site.channels.get(name):
        yield from _of_channel(name, channel, wanted)


def _of_channel(key: str, channel: Json, wanted: str) -> Iterator[Suggestion]:
    setting = f"/{key} {channels.SET} "
    if wanted.startswith(setting):
        for name in channel["settings"]:
            is_secret = name in channel["secrets"]
            note = tr("asked for unseen") if is_secret else ""
            yield Suggestion(name, note, f"{setting}{name} ", setting + name if is_secret else "")
        return
    for command in channel["commands"]:
        line, takes_more = f"/{key} {command['name']}", bool(command["argument"])
        runs = line if command["isSecret"] or not takes_more else ""
        yield Suggestion(channels.usage(key, command), command["summary"], line + " " * takes_more, runs)


def _whole(line: str, note: str) -> Suggestion:
    return Suggestion(line, note, line, line)


def _files(app: "Terminal", typed: str, *, with_uploads: bool) -> list[tuple[str, str]]:
    """Paths with a remark on each. A folder's ends with a slash."""
    folder, slash, part = typed.rpartition("/")
    found = {}
    if with_uploads and not slash:
        found = {each["filename"]: tr("uploaded") for each in app.site.uploads}
    with contextlib.suppress(OSError, ValueError), os.scandir(disk.typed_path(folder + slash)) as entries:
        for entry in itertools.islice(entries, MAX_LISTED_FILES):
            if part.casefold() in entry.name.casefold() and (part[:1] == "." or entry.name[0] != "."):
                with contextlib.suppress(OSError):  # Such as a link to nothing.
                    found |= (
                        {f"{entry.name}/": ""} if entry.is_dir() else {entry.name: size(entry.stat().st_size)}
                    )
    names = [name for name in found if part.casefold() in name.casefold()]
    names.sort(key=lambda name: (not name.casefold().startswith(part.casefold()), name.casefold()))
    return [(folder + slash + name, found[name]) for name in names]
