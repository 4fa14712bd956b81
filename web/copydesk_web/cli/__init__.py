"""The command line. Commands import what they need when they run, so that `--help` is instant."""

import click

from copydesk_web.cli.plugin_commands import MainGroup


@click.group(
    cls=MainGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="copydesk")
def main() -> None:
    """Content agents whose edits wait for review and can be undone.

    Exit status: 0 done, 1 failed, 2 wrong usage, 3 conflict.
    """
