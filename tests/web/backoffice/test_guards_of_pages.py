"""Walks every route of the backoffice as users who lack the right, so that a new one cannot be left open."""

import re

import pytest

from support.walking import FITS_ALL, filled, furnish

SECRETS = re.compile("Wages|/hr/pay|hush")
ADMINS_ONLY = re.compile(
    r"/(welcome(?!/skip)|users|groups|plugins|sources|indexing|webhook|deployments|audit|evals|budgets/"
    r"|content/(import|export))"
)
# What any user may send: it concerns only themselves.
OWN = re.compile(
    r"/(account|sign-out|register|reset|sign-in|tokens/new|welcome/skip|memory|apps/(books|schedules)/new)"
)


@pytest.fixture
def ids(site):
    return furnish(site)


def requests(app, ids):
    for rule in app.url_map.iter_rules():
        if "/api/v1" not in rule.rule and not OWN.match(rule.rule):
            yield from ((method, filled(rule, ids)) for method in rule.methods & {"GET", "POST"})


def state(site, ids):
    change_set = site.sets.get(site.admin, ids["set_id"])
    return len(site.audited("change")), site.pages(), change_set


@pytest.mark.parametrize(
    "user",
    [{"role": "viewer"}, {"role": "member"}, {"content_roots": ["/news"]}],
    ids=["viewer", "member", "elsewhere"],
)
def test_no_page_lets_a_user_change_or_see_what_they_may_not(site, app, client_for, ids, user):
    site.add_user("ann", **user)
    ann, before = client_for("ann"), state(site, ids)
    for method, url in requests(app, ids):
        form = FITS_ALL | {"id": ids["item_id"]} if method == "POST" else None
        with ann.open(f"{url}?q=pay", method=method, data=form) as answer:
            lacks_plugin = answer.status_code == 501 and url.startswith(
                ("/v1/audio/", "/v1/voice/", "/v1/sip/")
            )
            assert answer.status_code < 500 or lacks_plugin, (method, url)
            if ADMINS_ONLY.match(url) and url != "/welcome/run":
                assert answer.status_code in (403, 404), (method, url)
            if user.get("role") != "viewer":
                assert not SECRETS.search(answer.text), (method, url)
        if url == "/content/new" and user.get("role") == "member":  # That is a page in their private space.
            before = (state(site, ids)[0], *before[1:])
        assert state(site, ids) == before, (method, url)


def test_the_walk_reaches_real_pages(app, client_for, ids):
    admin = client_for("admin")
    bodies = (admin.get(url).data for method, url in requests(app, ids) if method == "GET")
    telling = [body for body in bodies if SECRETS.search(body.decode(errors="replace"))]
    assert len(telling) > 10
