"""`copydesk team`."""

from copydesk_plugins.teams.cli import defining, reading, running
from copydesk_plugins.teams.cli.common import team

__all__ = ["defining", "reading", "running", "team"]
