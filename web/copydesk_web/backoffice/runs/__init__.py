"""Runs, and the audit log."""

from copydesk_web.backoffice.runs import audit, steering, views

BLUEPRINTS = (views.pages, steering.pages, audit.pages)
