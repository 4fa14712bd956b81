"""Walks every page under a prefix, so that no address can be written without it."""

import re
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import pytest

import copydesk_plugins
import copydesk_web
from copydesk_web.app import create_app
from support.site import Desk
from support.walking import FITS_ALL, filled, furnish

ROOT = "https://example.org/my.desk"
PREFIX = urlsplit(ROOT).path
ADDRESSES = ("href", "src", "action", "formaction", "poster")


class Addresses(HTMLParser):
    """Those that a browser follows, and any other attribute that names one of the routes."""

    def __init__(self, html, routed):
        super().__init__()
        self.found, self._routed = set(), routed
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        for name, value in attributes:
            is_data = name.startswith("data-") or (name == "value" and ("type", "hidden") in attributes)
            if value and (name in ADDRESSES or (is_data and self._routed.match(value))):
                self.found.add(value)


def first_parts(app):
    return "|".join({re.escape(rule.rule.split("/")[1]) for rule in app.url_map.iter_rules()} - {""})


def test_every_page_and_redirect_stays_under_the_prefix(tmp_path):
    with Desk(tmp_path / "home", public_url=ROOT) as site:
        app, ids = create_app(site.core), furnish(site)
        site.edit("/hr/pay", body="See [the others](/hr).")
        routed = re.compile(rf"({re.escape(PREFIX)})?/({first_parts(app)})\b")
        client = app.test_client()
        headers = {"Authorization": f"Bearer {site.core.accounts.create_token(site.admin, 'admin')}"}
        rules = [rule for rule in app.url_map.iter_rules() if "/api/v1" not in rule.rule]
        waiting = [ROOT + filled(rule, ids) for rule in rules if "GET" in rule.methods]
        seen, pages, redirects, streams = set(), set(), set(), set()

        def check(url, method, **options):
            with client.open(url, method=method, headers=headers | {"Prefer": "wait=0"}, **options) as answer:
                is_page = answer.mimetype == "text/html" and answer.status_code < 400 and not answer.location
                found = Addresses(answer.text, routed).found if is_page else {answer.location} - {None}
            if answer.mimetype == "text/event-stream":
                streams.add(answer.headers.get("X-Accel-Buffering"))
            (pages if is_page else redirects).update([url] if found else [])
            inside = [each for each in (urljoin(url, it) for it in found) if "//example.org/" in each]
            assert [each for each in inside if not each.startswith(f"{ROOT}/")] == [], (method, url)
            return inside

        while waiting:
            url = waiting.pop(0)
            shape = re.sub(r"[0-9a-f-]{36}|=[^&]*|#.*", "", url)
            if shape not in seen and "/api/v1" not in url and "/static/" not in url:
                seen.add(shape)
                waiting += check(url, "GET")
        last = re.compile("delete|remove|discard|switch")  # They would leave less for the others to answer.
        for rule in sorted(rules, key=lambda each: bool(last.search(each.rule))):
            if "POST" in rule.methods and not rule.rule.startswith(("/v1/", "/api/", "/welcome")):
                check(ROOT + filled(rule, ids), "POST", data=FITS_ALL | {"id": ids["item_id"]})
    assert (len(pages) > 100, len(redirects) > 20) == (True, True)
    assert streams == {"no"}
    assert {url.split("/")[5] for url in pages if "/apps/" in url} >= {"books", "teams", "schedules"}


@pytest.mark.parametrize("package", [copydesk_web, copydesk_plugins], ids=["web", "plugins"])
def test_no_script_style_or_template_spells_a_route_from_the_root(app, package):
    """The walk cannot reach every state of a page, nor what scripts fetch."""
    spelled = {
        ".js": rf"""(?<!endsWith\()["'`]/({first_parts(app)})\b|(fetch|EventSource|import)\(["'`]/""",
        ".css": r"""(url\(|@import )["']?/""",
        ".html": r"""\b(href|src|action|formaction)=["']/""",
        ".webmanifest": r'": "/',
    }
    files = [
        file
        for file in Path(package.__file__).parent.rglob("*")
        if file.suffix in spelled and {"backoffice", "web"} & set(file.relative_to(package.__path__[0]).parts)
    ]
    assert len(files) > 20
    assert [str(file) for file in files if re.search(spelled[file.suffix], file.read_text())] == []
