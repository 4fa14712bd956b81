import dataclasses
import re

import pytest
from flask import request

from copydesk.errors import InvalidInput
from copydesk_web import security
from copydesk_web.app import create_app

PUBLIC = "https://example.org:8443/desk"
DIRECT = "http://127.0.0.1:5290"


@pytest.fixture
def app_with(site):
    def make(**settings):
        site.core.config = dataclasses.replace(site.core.config, **settings)
        app = create_app(site.core)
        seen = security.anonymous(lambda: {"root": request.root_url, "client": security.client_address()})
        app.add_url_rule("/seen", "seen", seen)
        return app

    return make


def forwarded(**values):
    return {f"X-Forwarded-{name.title()}": value for name, value in values.items()}


def seen(app, path="/seen", peer="127.0.0.1", host="127.0.0.1:5290", **values):
    headers = forwarded(**values) | {"Host": host}
    answer = app.test_client().get(path, headers=headers, environ_base={"REMOTE_ADDR": peer})
    return answer.json or answer.status_code


def root(app, *arguments, **options):
    return seen(app, *arguments, **options)["root"].rstrip("/")


def csrf(client, url):
    return re.search(r'name="csrf-token" content="([^"]+)"', client.get(url).text)[1]


def test_only_trusted_proxies_are_believed(app_with):
    app = app_with(trusted_proxies=("10.0.0.0/8", "2001:db8::1"), allowed_hosts=("example.org",))
    claims = {"proto": "https", "host": "example.org", "prefix": "/desk", "for": "192.0.2.7"}

    def ask(peer, **changes):
        headers = forwarded(**claims | changes)
        return tuple(
            app.test_client()
            .get(f"{DIRECT}/seen", headers=headers, environ_base={"REMOTE_ADDR": peer})
            .json.values()
        )

    for peer in ("10.1.2.3", "::ffff:10.1.2.3", "2001:db8::1"):
        assert ask(peer) == ("https://example.org/desk/", "192.0.2.7")
    for peer in ("192.0.2.1", "127.0.0.1"):
        assert ask(peer) == (f"{DIRECT}/", peer)

    chain = {"for": "203.0.113.9, 192.0.2.7:4711, 10.0.0.9", "proto": "http, https, http"}
    assert ask("10.0.0.1", **chain) == ("https://example.org/desk/", "192.0.2.7")
    assert ask("10.0.0.1", **{"for": "192.0.2.7, unknown"})[1] == "10.0.0.1"
    for prefix in ("//other.test", "/a b", '/"', "/..", "desk"):
        assert ask("10.0.0.1", prefix=prefix, host="other.test", proto="gopher")[0] == f"{DIRECT}/"


def test_the_public_address_holds_however_the_proxy_passes_a_request_on(app_with):
    app = app_with(public_url="HTTPS://Example.org:8443/desk/", allowed_hosts=("intranet",))
    client = {"for": "192.0.2.7"}
    for path in ("/seen", "/desk/seen"):
        assert root(app, path, **client) == PUBLIC
        assert root(app, path, peer="10.0.0.1", host="example.org") == PUBLIC
        assert root(app, path, host="example.org:8443", proto="http", prefix="/other") == PUBLIC
        assert root(app, path, host="intranet", proto="https") == "https://intranet/desk"
    assert root(app) == DIRECT
    assert root(app, host="example.org:5290") == "http://example.org:5290"
    assert root(app, "/desk/seen") == f"{DIRECT}/desk"
    assert seen(app, "/desktop/seen", **client) == 404
    assert app.test_client().get(PUBLIC).location == "/desk/sign-in?next=/?"


def test_a_prefix_that_begins_a_route_is_left_to_the_proxy(app_with):
    client = app_with(public_url="https://example.org/content").test_client()
    assert client.get("https://example.org/content").location == "/content/sign-in?next=/content?"


def test_a_forwarded_host_does_not_excuse_an_unknown_name(app_with):
    client = app_with(public_url=PUBLIC).test_client()
    assert client.get(f"{PUBLIC}/sign-in").status_code == 200
    for headers in ({}, forwarded(host="localhost"), forwarded(proto="https")):
        answer = client.get("http://other.test/sign-in", headers=headers)
        assert (answer.status_code, "allowed_hosts" in answer.text) == (403, True)


@pytest.mark.parametrize(
    "settings",
    [
        *(
            {"public_url": url}
            for url in ("example.org", "https://a:b@example.org", "https://example.org/?a")
        ),
        {"public_url": "https://example.org:99999"},
        {"trusted_proxies": ("nginx",)},
    ],
)
def test_a_bad_setting_stops_the_server(app_with, settings):
    with pytest.raises(InvalidInput, match=next(iter(settings))):
        app_with(**settings)


def test_signing_in_under_a_prefix(site, app_with):
    site.add_user("ed", password="correct horse")
    client = app_with(public_url=PUBLIC).test_client()
    page = client.get(f"{PUBLIC}/account?a=b").location
    assert page == "/desk/sign-in?next=/account?a%3Db"

    def sign_in(query, **headers):
        form = {
            "username": "ed",
            "password": "correct horse",
            "csrf_token": csrf(client, f"{PUBLIC}/sign-in"),
        }
        return client.post(f"{PUBLIC}/sign-in?{query}", data=form, headers=headers)

    answer = sign_in(page.partition("?")[2], Origin="https://example.org:8443")
    assert answer.location == "/desk/account?a=b"
    assert {"Secure", "HttpOnly", "Path=/desk"} <= set(answer.headers["Set-Cookie"].split("; "))
    assert sign_in("next=/%252e%252e/other").location == "/desk/"  # A script sends no Origin.
    for header, other in ("Origin", "https://example.org"), ("Referer", "https://example.org:84430/desk/"):
        assert sign_in("", **{header: other}).status_code == 403
    assert client.post(f"{PUBLIC}/sign-out").status_code == 400


def test_each_address_has_a_cookie_of_its_own_and_takes_an_earlier_releases(site, app_with):
    app = app_with()
    places = [("http://localhost", ""), ("http://localhost:1", ""), ("http://localhost:1", "/a")]

    def sign_in(client, origin, prefix):
        secret = site.core.accounts.create_sign_in_link(site.admin, "admin")
        answer = client.get(f"{origin}/sign-in/{secret}", headers=forwarded(prefix=prefix))
        assert "Secure" not in answer.headers["Set-Cookie"]
        return answer.headers["Set-Cookie"].partition("=")[0]

    names = [sign_in(app.test_client(), *place) for place in places]
    assert (len(set(names)), names[0]) == (3, f"copydesk_{site.core.vault.derive('cookie name').hex()[:8]}")

    client = app.test_client()
    sign_in(client, *places[0])
    assert client.get("http://localhost:1/account").status_code == 200
    client.post(
        "http://localhost:1/sign-out", data={"csrf_token": csrf(client, "http://localhost:1/account")}
    )
    assert client.get("http://localhost:1/account").status_code == 302
    assert sign_in(app_with(dev=True).test_client(), *places[0]) == f"{names[0]}_dev"
