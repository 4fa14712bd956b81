"""Every kind of definition. The pages are generic, and `looks` says how each kind is shown on them."""

from copydesk_web.backoffice.definitions import anonymising, history, mounting, probing, views
from copydesk_web.backoffice.definitions.agents import views as agent_views

BLUEPRINTS = (views.pages, history.pages, probing.pages, anonymising.pages, mounting.pages, agent_views.pages)
