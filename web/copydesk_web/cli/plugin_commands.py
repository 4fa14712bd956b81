"""Finding the commands that plugins add, without slowing down the others."""

import contextlib
import functools
from typing import TYPE_CHECKING

import click

from copydesk_web.cli import overrides
from copydesk_web.cli.base import Group, given_config
from copydesk_web.cli.built_in import BUILT_IN, built_in
from copydesk_web.cli.output import tell

if TYPE_CHECKING:
    from copydesk.plugins.pages import Subcommand


class MainGroup(Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return sorted({*BUILT_IN, *_listed()})

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        """Of a plugin's, only the summary, which is all that `--help` needs."""
        if name in BUILT_IN:
            return built_in(name)
        return click.Command(name, help=_listed()[name].summary) if name in _listed() else None

    def resolve_command(
        self, context: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name not in BUILT_IN:
            if offer := _listed().get(name) or _offered(args).get(name):
                command = _made(offer)
                overrides.add_options(command)  # It may be a plain one of Click's.
                return name, command, overrides.spelled_out(command, args[1:])
            self.commands = {
                each: built_in(each) for each in BUILT_IN
            }  # Click suggests the nearest of these.
        return super().resolve_command(context, args)


@functools.cache
def _listed() -> dict[str, "Subcommand"]:
    """Loading every plugin takes too long for `--help`, so those with commands name themselves."""
    import importlib.metadata

    found: dict[str, Subcommand] = {}
    # As in loading plugins, a stranger's cannot take the name of one of ours.
    for entry in sorted(
        importlib.metadata.entry_points(group="copydesk.commands"),
        key=lambda entry: (not entry.value.startswith("copydesk_plugins."), entry.name),
    ):
        with contextlib.suppress(Exception, SystemExit):  # `copydesk plugins list` says what is wrong.
            found = {offer.id: offer for offer in entry.load().register_commands()} | found
    return found


def _offered(args: list[str]) -> dict[str, "Subcommand"]:
    from pathlib import Path

    from copydesk.errors import CopydeskError
    from copydesk.plugins.loader import load_plugins

    meta = click.get_current_context().meta
    words = [word for arg in args for word in (arg.split("=", 1) if arg.startswith("--home=") else [arg])]
    if "--home" in words[:-1]:  # It may follow the command, whose options are not known yet.
        meta["home"] = Path(words[words.index("--home") + 1])
    if "--dev" in words:
        overrides.override(click.get_current_context(), "dev=on")
    try:
        registry = load_plugins(given_config().home / "plugins")
    except CopydeskError as error:
        raise click.ClickException(error.message) from error
    for problem in () if args[0] in registry.commands else registry.problems:
        tell(f"Warning: {problem}")
    return registry.commands


def _made(offer: "Subcommand") -> click.Command:
    try:
        command = offer.command()
        if not isinstance(command, click.Command):
            raise TypeError(f"command must return a kit.Command or kit.Group, not {command!r}")
    except Exception as error:
        cause = f"{type(error).__name__}: {str(error).rstrip('.')}"
        raise click.ClickException(f"{offer.id} cannot be run: {cause}. Mend its plugin.") from error
    return command


def installed(name: str) -> click.Command:
    if name not in _listed():
        raise click.ClickException(f"No plugin adds `copydesk {name}`. See `copydesk plugins list`.")
    return _made(_listed()[name])
