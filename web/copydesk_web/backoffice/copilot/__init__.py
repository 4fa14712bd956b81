"""The copilot, beside any page and on its own."""

from copydesk_web.backoffice.copilot import conversations, files, talking

BLUEPRINTS = (conversations.pages, talking.pages, files.pages)
