"""What every command shares: the home, the open site, and errors without tracebacks."""

import gc
import io
import logging
import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any
from uuid import UUID

import click

from copydesk_web.cli import overrides
from copydesk_web.cli.output import print_json, tell

if TYPE_CHECKING:
    from copydesk.accounts.actor import Actor
    from copydesk.config import Config
    from copydesk.errors import CopydeskError
    from copydesk.site import Site

FAILED, CONFLICT = 1, 3
MAX_LISTED = 1_000_000

filter_option = click.option("--filter", "text", default="", help="Part of a name, in any case.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print what the matching route returns.")
port_option = click.option(
    "--port", type=click.IntRange(1, 65535), help="Link straight to the server at this port."
)


class Command(click.Command):
    young_objects = 100_000
    """How many may be made before Python looks for garbage."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        overrides.add_options(self)

    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(context, overrides.spelled_out(self, args))

    def invoke(self, context: click.Context) -> Any:
        _collect_seldom(context, self.young_objects)
        if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows cannot carry every character.
            sys.stdout.reconfigure(errors="backslashreplace")
        from copydesk.errors import Conflict, CopydeskError

        if os.environ.get("NO_COLOR") or os.environ.get("FORCE_COLOR"):
            context.color = not os.environ.get("NO_COLOR")
        try:
            return super().invoke(context)
        except CopydeskError as error:
            if context.params.get("as_json"):
                print_json(self.failure(error))
            tell(" ".join(["Error:", error.message, *getattr(error, "__notes__", ())]))
            for clash in error.clashes if isinstance(error, Conflict) else ():
                tell(f"  {clash}" + (f" (change {clash.change_id})" if clash.change_id else ""))
            context.exit(CONFLICT if isinstance(error, Conflict) else FAILED)
        except BrokenPipeError:
            raise  # Click ends quietly when `head` stops reading.
        except OSError as error:
            tell(f"Error: {error.filename or 'A file'} cannot be used: {error.strerror or error}.")
            context.exit(FAILED)
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except Exception:
            if context.meta.get("is logging"):
                logging.getLogger(__name__).exception("The command %s failed.", self.name)
            raise

    def failure(self, error: "CopydeskError") -> dict[str, Any]:
        """What `--json` prints."""
        from copydesk_web.documents import problem

        return problem(error)


def _collect_seldom(context: click.Context, young_objects: int) -> None:
    """Imports and plans make many objects and little garbage. Looking for it took a fifth of a command."""
    gc.set_threshold(young_objects)
    context.call_on_close(gc.freeze)  # Nor need Python look as it exits.


class Group(click.Group):
    command_class = Command
    group_class = type

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        overrides.add_options(self)

    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(context, overrides.spelled_out(self, args))


def given_config(**flags: Any) -> "Config":
    """A flag that is None was not given. One that was beats `--setting`."""
    from copydesk.config import load_config

    context = click.get_current_context()
    flags = {name: value for name, value in flags.items() if value is not None}
    return load_config(context.meta.get("home"), **overrides.given(context) | flags)


def read_config(*, logs_to_console: bool = False, **flags: Any) -> "Config":
    """Until the command ends, logs, crash reports and traces then follow it."""
    from copydesk.monitoring import logs, tracing

    context, config = click.get_current_context(), given_config(**flags)
    if not context.meta.get("is logging"):
        context.with_resource(logs.logging_for(config, to_console=logs_to_console))
        context.with_resource(tracing.sending(config))
        context.meta["is logging"] = True
    return config


def open_site(*, create: bool = False) -> tuple["Site", "Actor"]:
    """The site, open until the command ends, and `admin`, as whom local commands act."""
    from copydesk.site import Site

    site = click.get_current_context().with_resource(Site(read_config(), create=create))
    report_plugins(site)
    return site, site.accounts.local_admin()


def report_plugins(site: "Site") -> None:
    for problem in site.registry.problems:
        tell(f"Warning: {problem}")


def origin(site: "Site", port: int | None = None) -> str:
    """What a printed link begins with. With a port, it leads past any proxy, straight to the server."""
    import dataclasses

    from copydesk.public_address import public_root

    return dataclasses.replace(site.config, port=port).origin if port else public_root(site.config)


def pick_id(given: str, known: Iterable[UUID], what: str, hint: str = "") -> UUID:
    """A whole id, or the one known id that starts with what was given."""
    from copydesk.definitions.references import as_id
    from copydesk.errors import NotFound

    if whole := as_id(given):
        return whole
    matches = [each for each in known if len(given) >= 4 and str(each).startswith(given.lower())]
    if len(matches) != 1:
        raise NotFound(f"{given!r} names {'more than one' if matches else 'no'} {what}. Give its id{hint}.")
    return matches[0]
