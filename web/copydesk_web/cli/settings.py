"""Showing the settings that are in effect."""

import click

from copydesk_web.cli import overrides
from copydesk_web.cli.base import Command
from copydesk_web.cli.output import print_json, show, show_table


@click.command(cls=Command)
@click.argument("name", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print each as {value, source}.")
def settings(name: str | None, as_json: bool) -> None:
    """Show the settings and where each comes from, or the value of one. Secrets are masked."""
    import os

    from copydesk.config import SETTINGS, load_with_sources, setting_named
    from copydesk.config_file import shown

    context = click.get_current_context()
    config, sources = load_with_sources(context.meta.get("home"), **overrides.given(context))
    if "home" in context.meta or os.environ.get("COPYDESK_HOME"):
        sources["home"] = "command line" if "home" in context.meta else "COPYDESK_HOME"
    names = ["home", *SETTINGS] if name is None else [name if name == "home" else setting_named(name)]
    found = {each: {"value": shown(config, each), "source": sources.get(each, "default")} for each in names}
    if as_json:
        print_json(found)
    elif name:
        show(_as_text(found[names[0]]["value"]))
    else:
        show_table([[key, each["source"], _as_text(each["value"])] for key, each in found.items()], "")


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return ",".join(value) if isinstance(value, tuple) else "" if value is None else str(value)
