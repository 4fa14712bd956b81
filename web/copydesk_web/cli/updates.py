"""Saying that there is a newer release."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from copydesk_web.cli.base import Command, given_config
from copydesk_web.cli.output import show

if TYPE_CHECKING:
    from copydesk.config import Config

no_update_option = click.option("--no-update", is_flag=True, help="Do not look for a newer release.")


@click.command("check-update", cls=Command)
def check_update() -> None:
    """Ask the address in update_url for a newer release. Installs nothing."""
    from copydesk.errors import InvalidInput
    from copydesk.monitoring import updates

    config = given_config()
    if not config.checks_for_updates:
        raise InvalidInput("There is nowhere to ask. Set update_url to your package index or git repository.")
    show(updates.notice(config.update_url) or "This is the newest release.")


def look_in_background(config: "Config", report: Callable[[str], object]) -> None:
    def look() -> None:
        from copydesk.errors import CopydeskError
        from copydesk.monitoring import updates

        try:
            notice = updates.notice(config.update_url)
        except CopydeskError as error:
            notice = f"The check for a newer release failed. {error.message}"
        if notice:
            report(notice)

    if config.checks_for_updates:
        threading.Thread(target=look, name="update check", daemon=True).start()
