import time
from datetime import timedelta

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from copydesk.accounts import credentials
from copydesk.errors import InvalidInput
from copydesk.values import now
from copydesk_web.backoffice import single_sign_on
from copydesk_web.single_sign_on import calling
from support.browser import link, serious_faults
from support.identity_provider import CLIENT_ID, IdentityProvider, new_key

ANN = ("ann", "editor")


def test_the_button_leads_back_to_the_page_that_was_wanted(configure, open_browser, provider, monkeypatch):
    root = "https://example.org/desk"
    browser = open_browser(configure(public_url=root))
    start = f"{root}/sign-in/oidc?next=/jobs"
    assert f'href="{start}">Sign in with Newsroom ID' in browser.client.get("/sign-in?next=/jobs").text
    first, second = browser.begin(start), browser.begin(f"{root}/sign-in/oidc?next=//other.test")
    assert provider.asked[0]["redirect_uri"] == f"{root}/sign-in/oidc/callback"
    assert [browser.client.get(tab).location for tab in (first, second)] == ["/desk/jobs", "/desk/"]

    for hours, status in (11, 200), (13, 302):
        monkeypatch.setattr(credentials, "now", lambda hours=hours: now() + timedelta(hours=hours))
        assert browser.client.get(f"{root}/jobs").status_code == status


def test_an_answer_counts_once_in_the_browser_that_asked(open_browser, monkeypatch):
    browser, other = open_browser(), open_browser()
    answer = browser.begin()
    assert "another browser" in other.refusal(answer)
    # Its code with another browser's state lacks the proof that goes with it.
    stolen = f"{browser.begin().partition('&state')[0]}&state{other.begin().partition('&state')[2]}"
    assert "invalid_grant" in other.refusal(stolen)
    assert "another provider" in other.refusal(f"{other.begin()}&iss=https://other.test")
    assert "access_denied" in other.refusal(other.begin().replace("code=", "error=access_denied&x="))
    assert (browser.refusal(answer), browser.me(), other.me()) == (None, ANN, False)
    assert "expired" in browser.refusal(answer)
    monkeypatch.setattr(single_sign_on, "ATTEMPT_SECONDS", -1)
    assert "expired" in other.sign_in()


def test_an_id_token_must_be_for_us_and_for_now(site, open_browser):
    browser, moment = open_browser(), int(time.time())
    for claims, reason in [
        ({"iss": "https://other.test"}, "oidc_issuer"),
        ({"aud": "other"}, "oidc_client_id"),
        ({"aud": [CLIENT_ID, "other"]}, "another application"),
        ({"azp": "other"}, "another application"),
        ({"exp": moment - 120}, "clocks"),
        ({"iat": moment + 3600}, "clocks"),
        ({"exp": None}, '"exp"'),
        ({"nonce": "other"}, "this attempt"),
        ({"nonce": None}, "this attempt"),
        ({"sub": None}, '"sub"'),
        ({"sub": ""}, "`sub`"),
        ({"sub": "7\0"}, "`sub`"),
        ({"groups": 5}, "oidc_groups_claim"),
        ({"groups": None, "_claim_names": {"groups": "src1"}}, "only refers"),
    ]:
        assert reason in browser.sign_in(**claims), claims
    assert (browser.me(), site.core.accounts.users.listing(site.admin).total) == (False, 1)
    assert browser.sign_in(aud=[CLIENT_ID, "other"], azp=CLIENT_ID) is None


def test_only_the_providers_present_keys_sign(open_browser, provider):
    browser, old_key, old_id = open_browser(), provider.key, provider.key_id
    assert browser.sign_in() is None
    provider.rotate()
    assert browser.sign_in() is None
    provider.key, provider.algorithm = rsa.generate_private_key(65537, 2048), "RS256"
    assert browser.sign_in() is None
    provider.sign = lambda claims: jwt.encode(claims, provider.key, "PS256")  # It names no key.
    assert browser.sign_in() is None

    provider.rotate()
    for key, algorithm, key_id, reason in [
        (old_key, "ES256", old_id, "None of the provider's keys"),
        (new_key(), "ES256", provider.key_id, "None of the provider's keys"),
        (None, "none", provider.key_id, "signed with 'none'"),
        ("k" * 32, "HS256", provider.key_id, "signed with 'HS256'"),
    ]:
        provider.sign = lambda claims, how=(key, algorithm, {"kid": key_id}): jwt.encode(claims, *how)
        assert reason in open_browser().sign_in()
    provider.sign = lambda claims: "not.a.token"
    assert "ID token was refused" in open_browser().sign_in()


def test_userinfo_fills_in_what_the_token_lacks(configure, open_browser, provider):
    browser = open_browser(configure(oidc_groups_claim="realm.roles"))
    provider.userinfo = {"sub": "8", "realm": {"roles": ["it"]}}
    assert "someone else" in browser.sign_in()
    provider.userinfo = {"realm": {"roles": ["staff"]}, "email": "ann o'neil@example.org", "name": " Ann\nO "}
    assert (browser.sign_in(preferred_username=None), browser.me()[0]) == (None, "ann-o-neil@example.org")
    assert browser.client.get("/api/v1/me").json["authorName"] == "Ann O"
    assert (browser.sign_in(**{"realm.roles": "it"}), browser.me()[1]) == (None, "admin")


def test_each_way_for_the_client_to_prove_itself(configure, open_browser, provider, monkeypatch):
    refusal = open_browser(configure(oidc_client_secret="hush")).sign_in()
    assert ("oidc_client_secret" in refusal, "hush" in refusal) == (True, False)
    provider.configuration = {"token_endpoint_auth_methods_supported": ["client_secret_post", "none"]}
    monkeypatch.setenv("COPYDESK_SECRET_OIDC_SECRET", provider.secret)
    assert open_browser(configure(oidc_client_secret="$Oidc:Secret")).sign_in() is None
    provider.secret = ""
    assert open_browser(configure(oidc_client_secret="")).sign_in() is None


def test_a_broken_provider_is_explained_and_passwords_still_work(site, configure, open_browser, provider):
    browser = open_browser()
    for configuration, reason in [
        ({"issuer": f"{provider.issuer}/"}, "make oidc_issuer exactly that"),
        ({"token_endpoint": "ftp://127.0.0.1/token"}, "no https address as its token_endpoint"),
        ({"padding": "x" * calling.MAX_ANSWER_BYTES}, "over 1 MB"),
    ]:
        provider.configuration = configuration
        assert reason in browser.refusal("/sign-in/oidc")
    assert "answered 404" in open_browser(configure(oidc_issuer=f"{provider.issuer}/a")).refusal(
        "/sign-in/oidc"
    )

    with IdentityProvider() as stopped:
        browser = open_browser(configure(oidc_issuer=stopped.issuer))
    assert "cannot be reached" in browser.refusal("/sign-in/oidc")
    site.add_user("ed", password="correct horse")
    browser.post("/sign-in", username="ed", password="correct horse")
    assert browser.me() == ("ed", "editor")


def test_bad_settings_stop_the_server(configure):
    for name, value in [
        ("oidc_issuer", "http://id.example.org"),
        ("oidc_client_id", ""),
        ("oidc_roles", ()),
        ("oidc_roles", ("staff=boss",)),
        ("oidc_groups", ("news",)),
    ]:
        with pytest.raises(InvalidInput, match=name):
            configure(**{name: value})
    client = configure(oidc_issuer="").test_client()
    assert (client.get("/sign-in/oidc").status_code, "Sign in with" in client.get("/sign-in").text) == (
        404,
        False,
    )


def test_linking_and_signing_in_in_a_browser(site, visit, provider):
    site.add_user("ed")
    provider.person = {"sub": "7", "preferred_username": "edward", "groups": ["staff"]}
    page = visit("/account", "ed")
    page.get_by_role("button", name="Link to Newsroom ID").click()
    page.get_by_text("From now on, sign in with Newsroom ID.").wait_for()
    page.context.clear_cookies()
    page.goto("/account")
    assert serious_faults(page) == []
    link(page, "Sign in with Newsroom ID").click()
    page.get_by_text("ed · Editor").wait_for()
