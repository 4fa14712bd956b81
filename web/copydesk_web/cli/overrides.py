"""The options that every command takes: which home, and what to set for this once."""

import re
from pathlib import Path
from typing import Any

import click

_SECTION_AND_KEY = re.compile(r"--([A-Za-z]\w*(?::\w+)+)(=.*)?", re.DOTALL)


def add_options(command: click.Command) -> None:
    """A plugin's command keeps any of these names that it uses itself."""
    taken = {name for each in command.params for name in each.opts}
    offered = [
        click.Option(
            ["--home"],
            type=click.Path(path_type=Path),
            callback=_take_home,
            expose_value=False,
            help="The site's folder. Default: COPYDESK_HOME, else the user data folder.",
        ),
        click.Option(
            ["--setting", "overridden"],
            metavar="NAME=VALUE",
            multiple=True,
            callback=_take_settings,
            expose_value=False,
            help="Override a setting. Also --Section:Key VALUE. See `copydesk settings`.",
        ),
        click.Option(
            ["--dev"],
            is_flag=True,
            callback=_take_dev,
            expose_value=False,
            help="Use the development instance, which has its own home and ports.",
        ),
    ]
    command.params.extend(each for each in offered if each.opts[0] not in taken)


def spelled_out(command: click.Command, args: list[str]) -> list[str]:
    """With `--setting` in place of each `--Section:Key value` that is among the command's own options."""
    options = (each for each in command.params if isinstance(each, click.Option))
    takes_value = {name for each in options if not (each.is_flag or each.count) for name in each.opts}
    words, rest = [], list(args)
    while rest and rest[0] != "--" and (rest[0].startswith("-") or not isinstance(command, click.Group)):
        word = rest.pop(0)
        if found := _SECTION_AND_KEY.fullmatch(word):
            value = found[2] or (f"={rest.pop(0)}" if rest and not rest[0].startswith("--") else "")
            words += ["--setting", found[1] + value]
        else:
            words += [word, rest.pop(0)] if word in takes_value and rest else [word]
    return words + rest


def given(context: click.Context) -> dict[str, Any]:
    """The settings that the command line has, by name."""
    settings: dict[str, Any] = context.meta.setdefault("settings", {})
    return settings


def as_arguments(context: click.Context) -> list[str]:
    """What passes them on to another `copydesk`."""
    return [f"--setting={each}" for each in context.meta.get("settings as given", ())]


def override(context: click.Context, entry: str) -> None:
    from copydesk.config import convert, setting_named, usual_home
    from copydesk.errors import InvalidInput

    spelling, equals, text = entry.partition("=")
    try:
        if not equals:  # It may be a secret without its name, so it is not repeated.
            raise InvalidInput("Give a setting as --setting NAME=VALUE, or as --Section:Key VALUE.")
        name = setting_named(spelling)
        given(context)[name] = convert(name, text, name)
    except InvalidInput as error:
        raise click.UsageError(error.message, context) from error
    context.meta.setdefault("settings as given", []).append(entry)
    if name == "dev":  # For the commands that look only for the home.
        context.meta.setdefault("home", usual_home(is_dev=given(context)["dev"]))


def _take_home(context: click.Context, _: click.Parameter, home: Path | None) -> None:
    if home:
        context.meta["home"] = home


def _take_settings(context: click.Context, _: click.Parameter, entries: tuple[str, ...]) -> None:
    for entry in entries:
        override(context, entry)


def _take_dev(context: click.Context, _: click.Parameter, is_dev: bool) -> None:
    if is_dev:
        override(context, "dev=on")
