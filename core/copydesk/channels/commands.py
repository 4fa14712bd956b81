"""A channel's commands as words, which the command line and the terminal UI share."""

import json
from collections.abc import Mapping
from typing import Any

from copydesk.channels import settings
from copydesk.channels.channel import Channel, ChannelCommand
from copydesk.channels.desk import ChannelDesk
from copydesk.errors import InvalidInput

SET = "config set"


def commands_of(channel: Channel[Any]) -> list[ChannelCommand]:
    return [*_COMMON, *channel.commands]


def parsed(channel: Channel[Any], line: str) -> tuple[ChannelCommand, str]:
    """The command and its argument. An error does not repeat the line, which may hold a secret."""
    for command in sorted(commands_of(channel), key=lambda each: -len(each.name)):
        name = command.name.split()
        words = (line.strip() or "status").split(None, len(name))
        argument = "".join(words[len(name) :])
        if [each.casefold() for each in words[: len(name)]] == name and (command.argument or not argument):
            return command, argument
    usages = ", ".join(f"{each.name} {each.argument}".strip() for each in commands_of(channel))
    raise InvalidInput(f"{channel.name} has no such command. Give one of: {usages}.")


def lacks_secret(channel: Channel[Any], line: str) -> bool:
    """Whether it stops where a secret would follow."""
    command, argument = parsed(channel, line)
    if command.name == SET and len(argument.split()) == 1:
        return settings.spelled(channel, argument) in settings.secret_keys(channel)
    return command.is_secret and not argument


def carry_out(desk: ChannelDesk, line: str) -> str:
    command, argument = parsed(desk.channel, line)
    if command.argument and not argument:
        raise InvalidInput(f"Something is missing. Write: {command.name} {command.argument}")
    return command.run(desk, argument)


def _set(desk: ChannelDesk, argument: str) -> str:
    key, *rest = argument.split(None, 1)
    key, value = settings.spelled(desk.channel, key), "".join(rest)
    if not rest:
        raise InvalidInput(f'Give {key} a value, or "" for its default.')
    desk.configure({key: None if value == '""' else value})
    return _lines({key: desk.settings()[key]})


def _reload(desk: ChannelDesk, _: str) -> str:
    desk.reload()
    return f"{desk.channel.name} begins anew, if it is switched on."


def _unlock(desk: ChannelDesk, _: str) -> str:
    desk.unlock()
    return "The PIN is accepted again."


def _status(desk: ChannelDesk, _: str) -> str:
    return _lines({key: value for key, value in desk.status().items() if value not in (None, "", [])})


def _lines(values: Mapping[str, Any]) -> str:
    return "\n".join(f"{key}: {_text(value)}".rstrip() for key, value in values.items())


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


_COMMON = (
    ChannelCommand(name="status", summary="Say how it is doing.", run=_status),
    ChannelCommand(name="config", summary="List its settings.", run=lambda desk, _: _lines(desk.settings())),
    ChannelCommand(name=SET, summary="Change a setting.", argument="KEY VALUE", run=_set),
    ChannelCommand(name="config reload", summary="Start it anew.", run=_reload),
    ChannelCommand(name="unlock", summary="End the lockout after wrong PINs.", run=_unlock),
)
