"""The JSON routes at `/api/teams`."""

from copydesk_plugins.teams.web.api import sessions, teams

ROUTES = [teams.routes, sessions.routes]
