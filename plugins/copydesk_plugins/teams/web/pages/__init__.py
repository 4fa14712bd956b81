"""The pages at /apps/teams. Each module adds its views to the one blueprint."""

from copydesk_plugins.teams.web.pages import plan, session, teams
from copydesk_plugins.teams.web.pages.blueprint import pages

__all__ = ["pages", "plan", "session", "teams"]
