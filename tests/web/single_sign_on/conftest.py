import dataclasses
import html
import re

import pytest
import urllib3

from copydesk.accounts.users import Group
from copydesk_web.app import create_app
from support.identity_provider import CLIENT_ID, CLIENT_SECRET, IdentityProvider


@pytest.fixture
def provider():
    with IdentityProvider() as started:
        yield started


@pytest.fixture
def configure(site, provider):
    """Gives an app with these settings beside the usual ones."""

    def make(**settings):
        usual = {
            "oidc_issuer": provider.issuer,
            "oidc_client_id": CLIENT_ID,
            "oidc_client_secret": CLIENT_SECRET,
            "oidc_name": "Newsroom ID",
            "oidc_roles": ("it=admin", "staff=editor", "cn=board,dc=org=Viewer"),
        }
        site.core.config = dataclasses.replace(site.core.config, **usual | settings)
        return create_app(site.core)

    return make


@pytest.fixture
def app(configure):
    return configure()


@pytest.fixture
def add_group(site):
    return lambda alias, **fields: site.core.accounts.groups.create(
        site.admin, Group(alias=alias, name=alias, **fields)
    )


class Browser:
    def __init__(self, app, provider):
        self.client, self._provider = app.test_client(), provider

    def at_provider(self, address, **claims):
        """Where the provider sends the browser back to."""
        self._provider.person = {"sub": "7", "preferred_username": "ann", "groups": ["staff"]} | claims
        return urllib3.request("GET", address, redirect=False).headers["Location"]

    def begin(self, start="/sign-in/oidc", **claims):
        return self.at_provider(self.client.get(start).location, **claims)

    def sign_in(self, **claims):
        """Why it was refused, or None."""
        return self.refusal(self.begin(**claims))

    def link(self, **claims):
        address = self.post("/account/identity").headers["Refresh"].partition("url=")[2]
        return self.refusal(self.at_provider(address, **claims))

    def refusal(self, address):
        page = self.client.get(address, follow_redirects=True)
        said = re.search(r'class="notice bad" role="\w+">(.*?)</p>', page.text)
        assert said or page.status_code == 200
        return said and html.unescape(said[1])

    def post(self, path, **form):
        token = re.search(r'name="csrf-token" content="([^"]+)"', self.client.get("/sign-in").text)[1]
        return self.client.post(path, data=form | {"csrf_token": token})

    def me(self):
        user = self.client.get("/api/v1/me").json
        return "username" in user and (user["username"], user["role"], *(g["alias"] for g in user["groups"]))


@pytest.fixture
def open_browser(provider, request):
    return lambda app=None: Browser(app or request.getfixturevalue("app"), provider)
