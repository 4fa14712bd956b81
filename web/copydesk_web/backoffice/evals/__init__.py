"""Tests of agents and prompts, against their baselines."""

from copydesk_web.backoffice.evals import views

BLUEPRINTS = (views.pages,)
