"""The routes of a kind that a plugin adds."""

import dataclasses
import warnings

import pytest

from copydesk import DefinitionKind
from copydesk.plugins.kinds import RESERVED_NAMES
from copydesk_web.api.routing import Routes
from copydesk_web.app import create_app
from support.site import Desk, offering


def kind(name, field):
    """Its classes are named like those of the other kinds, and like some of ours."""
    part = dataclasses.make_dataclass("RunRequest", [(field, int)])
    body = dataclasses.make_dataclass("Agent", [(field, str), ("part", part | None, None)])
    return DefinitionKind(name=name, body=body)


@pytest.fixture
def site(tmp_path):
    plugins = [offering(kinds=[kind("house-term", "meaning")]), offering(kinds=[kind("taboo", "word")])]
    with Desk(tmp_path / "home", plugins=plugins) as opened:
        yield opened


def test_it_has_routes_and_history(site, api, client_for):
    term = {"alias": "em", "name": "Em", "meaning": "A width."}
    term_id = api("POST", "house-terms", term, 201)
    api("PUT", "house-terms/em", term | {"meaning": "A dash."})
    assert [(item["id"], item["meaning"]) for item in api("GET", "house-terms")["items"]] == [
        (term_id, "A dash.")
    ]
    assert "meaning" in api("POST", "house-terms", {"alias": "en", "name": "En"}, 400)["errors"]
    api("POST", "versions/house-term/em/1/rollback", status=204)
    assert api("GET", "versions/house-term/em")["total"] == 3

    site.add_user("eve")
    editor = client_for("eve")
    assert editor.get("/api/v1/house-terms/em").json["meaning"] == "A width."
    assert editor.delete("/api/v1/house-terms/em").status_code == 403
    api("DELETE", "house-terms/em")
    api("GET", "house-terms/em", status=404)


def test_classes_of_one_name_each_get_a_schema_and_leave_ours_alone(site, tmp_path):
    def described(core):
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            return create_app(core).view_functions["openapi"]()

    document = described(site.core)
    shapes = document["components"]["schemas"]
    for path, field in (("house-terms", "meaning"), ("taboos", "word")):
        body = document["paths"][f"/api/v1/{path}"]["post"]["requestBody"]["content"]["application/json"]
        assert set(shapes[body["schema"]["$ref"].rpartition("/")[2]]["required"]) == {"alias", "name", field}
    with Desk(tmp_path / "plain") as plain:
        assert described(plain.core)["components"]["schemas"].items() <= shapes.items()


def test_no_kind_can_take_the_name_of_a_route(tmp_path):
    with Desk(tmp_path / "plain") as plain:
        app, kinds = create_app(plain.core), plain.core.registry.kinds
    rules = (rule.rule.split("/") for rule in app.url_map.iter_rules() if rule.rule.startswith("/api/v1/"))
    # The backoffice's own groups of pages may share a kind's name.
    groups = (name for name, group in app.blueprints.items() if isinstance(group, Routes))
    names = {name for name in (*(parts[3] for parts in rules), *groups) if not set(name) & set("_:")}
    plurals = {name for name in names if name.endswith("s")}
    assert plurals - RESERVED_NAMES - {f"{name}s" for name in kinds} == set()
