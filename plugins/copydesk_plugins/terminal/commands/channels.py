"""The commands of channels. They go only over the local socket, and their secrets are never shown."""

import difflib
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from copydesk import CopydeskError
from copydesk_plugins.terminal.dialogs.form import Field, Form, Values
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.server import Json

if TYPE_CHECKING:
    from copydesk_plugins.terminal.app import Terminal

SET = "config set"


@dataclass(frozen=True)
class Reading:
    public: str
    """The start of the line that is sure to hold no secret."""
    lacks_secret: bool = False


async def carry_out(app: "Terminal", key: str, line: str) -> None:
    channel = app.site.channels[key]
    is_help = line.lower() == "help"
    reading = Reading("help") if is_help else read(channel, line)
    shown = f"/{key} {reading.public}".strip()
    app.history.add(shown)
    has_more = len(reading.public.split()) < len(line.split())
    app.transcript.note(f"{shown} ••••" if has_more else shown, "command")

    async def send(whole: str) -> None:
        if text := (await app.server.ask("channel", id=key, line=whole))["text"]:
            app.transcript.note(text)

    async def send_with_secret(values: Values) -> None:
        await send(f"{line} {values['secret']}")

    if is_help:
        app.transcript.table([(usage(key, each), each["summary"]) for each in channel["commands"]])
    elif "\n" in line:
        raise CopydeskError(tr("Give one command at a time."))
    elif reading.lacks_secret:
        await app.dialog(Form(shown, [Field("secret", line.split()[-1], is_secret=True)], send_with_secret))
    else:
        await send(line)


def read(channel: Json, line: str) -> Reading:
    """Whatever is not understood counts as secret."""
    words = line.partition("\n")[0].split()
    for command in sorted(channel["commands"], key=lambda each: -len(each["name"])):
        name = command["name"].split()
        if [each.casefold() for each in words[: len(name)]] != name:
            continue
        rest = words[len(name) :]
        if command["name"] == SET and rest:
            key = _setting(channel, rest[0])
            if key is None:
                return Reading(SET)
            if key in channel["secrets"]:
                return Reading(f"{SET} {key}", lacks_secret=len(rest) == 1)
        if command["isSecret"] or not command["argument"]:
            return Reading(command["name"], lacks_secret=command["isSecret"] and not rest)
        return Reading(" ".join(words))
    return Reading("")


def meant_by(text: str, channels: Json) -> str | None:
    """The channel, if this is a command with a secret, but for a slip in its name or its slash."""
    words = re.findall(r"[\w-]+", text[:200].casefold())
    named = difflib.get_close_matches(words[0], channels, 1) if len(words) > 2 else []
    for key in named:
        secret = [each["name"] for each in channels[key]["commands"] if each["isSecret"]]
        is_setting = _resembles(words[1], ["config"]) and _resembles(
            words[2], ["set", *channels[key]["secrets"]]
        )
        if is_setting or _resembles(words[1], secret) or _resembles(" ".join(words[1:3]), secret):
            return str(key)
    if setting := re.match(r"\W*(?:\S+ +)?\S*config +set +([\w-]+)\W+\w", text[:200], re.IGNORECASE):
        return next(
            (key for key, each in channels.items() if _setting(each, setting[1]) in each["secrets"]), None
        )
    return None


def usage(key: str, command: Json) -> str:
    return f"/{key} {command['name']} {command['argument']}".strip()


def _setting(channel: Json, typed: str) -> str | None:
    """As the server reads it: in any case, and with any hyphens or underscores."""
    wanted = re.sub("[-_]", "", typed).casefold()
    return next((each for each in channel["settings"] if each.casefold() == wanted), None)


def _resembles(word: str, others: list[str]) -> bool:
    return bool(difflib.get_close_matches(word, others, 1, 0.8))
