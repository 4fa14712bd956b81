"""Reviewing change sets."""

from copydesk_web.backoffice.review import views

BLUEPRINTS = (views.pages,)
