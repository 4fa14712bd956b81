import pytest
from flask import Blueprint

from copydesk import FixedRoutes
from copydesk.accounts.token import NewToken
from copydesk_web import kit
from copydesk_web.app import create_app
from support.site import Desk, offering


def routes_at(*rules, name="standard"):
    def blueprint():
        made = Blueprint("standard", __name__)
        for rule in rules:
            made.add_url_rule(rule, rule, lambda: kit.actor().user.username)
        return made

    return FixedRoutes(id=name, blueprint=blueprint, scopes=["chat"])


def get(site, app, path, scopes=None):
    token = site.core.accounts.tokens.create(site.admin, NewToken(scopes=scopes)).secret
    return app.test_client().get(path, headers={"Authorization": f"Bearer {token}"})


def test_each_needs_a_user_and_a_fitting_token(tmp_path):
    with Desk(tmp_path, plugins=[offering(routes=[routes_at("/v1/whoami")])]) as site:
        app = create_app(site.core)
        assert get(site, app, "/v1/whoami", ["chat"]).text == "admin"
        assert get(site, app, "/v1/whoami", ["deploy"]).status_code == 403
        assert app.test_client().get("/v1/whoami").status_code == 401


@pytest.mark.parametrize(
    ("routes", "cause"),
    [
        (routes_at("/v1/whoami", "/health"), "/health is taken"),
        (routes_at("/v1/whoami", name="copilot"), "already registered"),
        (FixedRoutes(id="standard", blueprint=lambda: "text"), "must return a Flask Blueprint"),
    ],
)
def test_those_that_cannot_be_mounted_are_reported_and_add_nothing(tmp_path, routes, cause):
    with Desk(tmp_path, plugins=[offering(routes=[routes])]) as site:
        app = create_app(site.core)
        [problem] = site.core.registry.problems
        assert cause in problem
        assert get(site, app, "/v1/whoami").status_code == 404
