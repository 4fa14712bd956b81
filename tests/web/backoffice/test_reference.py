import html
import json
import re
import shlex

import pytest


@pytest.fixture
def read_page(client_for):
    return lambda: re.search(r"<main.*</main>", client_for("admin").get("/api-reference").text, re.DOTALL)[0]


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def test_a_stranger_is_sent_to_sign_in(app):
    assert app.test_client().get("/api-reference").headers["Location"].startswith("/sign-in?next=/api-ref")


def test_every_operation_is_listed_under_a_heading_that_the_contents_link_to(api, read_page):
    page, paths = read_page(), api("GET", "openapi.json")["paths"]
    text = words(page)
    for path, item in paths.items():
        for method in item.keys() - {"parameters"}:
            assert f"{method.upper()} {path} " in text
    assert re.findall(r'href="#([^"]+)"', page) == re.findall(r'<section id="([^"]+)"', page)
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert not re.search(r'<style|style=|(?:src|href)="(?:https?:)?//', page)


def test_the_curl_line_works(read_page, api):
    line = re.search(r'id="post-api-v1-agents".*?<pre[^>]*>(.*?)</pre>', read_page(), re.DOTALL)[1]
    *command, body = shlex.split(html.unescape(line).replace("\\\n", ""))
    address = "http://localhost/api/v1/agents"
    assert command == ["curl", "-X", "POST", address, "-H", "Authorization: Bearer $TOKEN", "--json"]
    api("POST", "agents", json.loads(body), 201)


def test_fields_show_their_nesting_limits_and_defaults(app, read_page):
    node = {"$ref": "#/components/schemas/Node"}
    properties = {
        "label": {"type": "string", "maxLength": 2000, "default": "", "description": "A `<b>` stays text."},
        "size": {"type": ["integer", "null"], "minimum": 1, "maximum": 9},
        "tones": {"type": "array", "maxItems": 3, "items": {"enum": ["dry", "warm"]}},
        "place": {"anyOf": [{"type": "object", "properties": {"x": {"type": "number"}}}, {"type": "null"}]},
        "parts": {"type": "array", "items": node},
    }
    operation = {
        "parameters": [{"name": "q", "in": "query", "required": True, "schema": {"type": "string"}}],
        "requestBody": {"content": {"application/json": {"schema": node}}},
        "responses": {"200": {"content": {"text/event-stream": {}}}},
    }
    app.view_functions["openapi"] = lambda: {
        "info": {"version": "1"},
        "paths": {"/nodes/{key}": {"post": operation}},
        "components": {
            "schemas": {"Node": {"type": "object", "properties": properties, "required": ["size"]}}
        },
    }
    assert words(read_page()).endswith(
        "POST /nodes/{key} curl -X POST 'http://localhost/nodes/KEY?q=Q' \\ --json '{\"size\": 1}'"
        " Parameters q string, in the query required"
        ' Body object label string A <b> stays text. at most 2,000 characters default ""'
        " size integer or null required 1 to 9"
        " tones list of choice at most 3 items each one of dry warm"
        " place object or null 1 field x number"
        " parts list of object"
        " Answer 200 text/event-stream"
    )
