"""Setting a mailbox up, through the routes and in Chromium."""

import pytest
from playwright.sync_api import expect

from copydesk.accounts.token import NewToken
from copydesk_plugins.mail.account import account_of
from copydesk_web.app import create_app
from support.browser import Visitor, button, chromium, link, serious_faults
from support.mail import HOST, PASSWORDS, allow_ports, mailbox_settings

ACCOUNT = "/api/mail/account"
USUAL = {
    "address": "ann@example.org",
    "password": "hunter2-of-ann",
    "imap": {"host": "imap.example.org"},
    "smtp": {"host": "smtp.example.org", "security": "starttls"},
}


@pytest.fixture
def caller(site):
    app = create_app(site.core)

    def client_of(username="admin", **narrowing):
        client, token = (
            app.test_client(),
            site.core.accounts.tokens.create(site.admin, NewToken(username=username, **narrowing)).secret,
        )
        client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
        return client

    return client_of


def stored(site):
    return account_of(site.core.workbench(site.admin))


def test_a_mailbox_is_saved_tested_and_removed(site, caller, imap, smtp):
    client = caller()
    allow_ports(site, imap.tls_port, smtp.port)
    assert client.get(ACCOUNT).status_code == 404

    saved = client.put(ACCOUNT, json=mailbox_settings(imap, smtp)).json

    assert client.get(ACCOUNT).json == saved
    assert (saved["username"], "password" in saved) == ("ann", False)
    assert [each["ok"] for each in client.post(f"{ACCOUNT}/test").json.values()] == [True, True]
    assert client.delete(ACCOUNT).status_code == 204
    assert client.post(f"{ACCOUNT}/test").status_code == 404
    assert site.core.workbench(site.admin).secrets.get("mail/passwords") is None


def test_the_usual_ports_and_user_name_need_not_be_given(site, caller, tmp_path):
    caller().put(ACCOUNT, json=USUAL)
    account = stored(site)
    assert (account.imap.port, account.smtp.port, account.smtp.username) == (993, 587, "ann@example.org")
    assert "hunter2" not in repr(account)
    assert not any(b"hunter2" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


def test_a_stored_password_cannot_be_redirected(site, caller):
    caller().put(ACCOUNT, json=USUAL)
    narrowed, without_password = caller(scopes=["content"]), USUAL | {"password": None}

    for change in [
        {"imap": {"host": "other.example"}},
        {"imap": {"host": "imap.example.org", "port": 9993}},
        {"smtp": {"host": "other.example", "security": "starttls"}},
        {"smtp": {"host": "other.example"}, "smtpSignIn": "none"},
        {"address": "other@example.org", "username": "ann@example.org"},
    ]:
        answer = narrowed.put(ACCOUNT, json=without_password | change)
        assert (answer.status_code, list(answer.json["errors"])) == (400, ["password"]), change

    assert narrowed.put(ACCOUNT, json=without_password | {"name": "Ann Lee"}).json["name"] == "Ann Lee"
    assert (stored(site).smtp.host, stored(site).smtp.password) == ("smtp.example.org", "hunter2-of-ann")


def test_a_mailbox_is_its_users_alone(site, caller):
    caller().put(ACCOUNT, json=USUAL)
    site.add_user("bob", "admin")
    site.add_user("vic", "viewer")

    assert caller("bob").get(ACCOUNT).status_code == 404
    caller("bob").delete(ACCOUNT)
    assert stored(site).settings.address == "ann@example.org"
    assert caller("vic").put(ACCOUNT, json=USUAL).status_code == 403
    assert caller(scopes=["chat"]).get(ACCOUNT).status_code == 403


def test_bad_settings_name_their_field(caller):
    client = caller()
    for field, change in {
        "address": {"address": "ann"},
        "name": {"name": "Ann\r\nBcc: x"},
        "password": {"password": "hunter2\r\nA1 LOGOUT"},
        "smtpPassword": {"smtpSignIn": "own"},
        "imap.host": {"imap": {"host": "imaps://imap.example.org:993"}},
        "smtp.port": {"smtp": {"host": "smtp.example.org", "port": 0}},
    }.items():
        answer = client.put(ACCOUNT, json=USUAL | change)
        assert (answer.status_code, list(answer.json["errors"])) == (400, [field])
        assert "hunter2" not in answer.text


def test_the_page_sets_tests_and_removes_a_mailbox(site, imap, smtp):
    allow_ports(site, imap.tls_port, smtp.port)
    with chromium() as browser, Visitor(site.core, create_app(site.core), browser) as visit:
        visit.allow("status of 400")
        page = visit("/")
        link(page, "Mailbox").click()
        reading, sending = (page.get_by_role("region", name=name) for name in ("Reading", "Sending"))
        password = page.get_by_label("Password", exact=True)
        page.get_by_label("Address").fill("ann")
        page.get_by_label("User name", exact=True).fill("ann")
        password.fill("hunter2")
        for section, port in (reading, imap.tls_port), (sending, smtp.port):
            section.get_by_label("server").fill(HOST)
            section.get_by_label("Port").fill(str(port))
        sending.get_by_label("Security").select_option(label="STARTTLS")
        expect(page.get_by_label("SMTP password")).to_be_hidden()
        page.get_by_label("With another user name").check()
        page.get_by_label("SMTP password").fill("hunter2")
        button(page, "Save and test").click()

        expect(page.get_by_role("alert")).to_contain_text("Write it as ann@example.org.")
        assert "hunter2" not in page.content()
        assert serious_faults(page) == []

        page.get_by_label("Address").fill("ann@example.org")
        password.fill(PASSWORDS["ann"])
        page.get_by_label("SMTP password").fill("wrong")
        button(page, "Save and test").click()
        expect(page.get_by_text("Reading works.")).to_be_visible()
        expect(page.get_by_text("Sending does not work.")).to_be_visible()
        expect(password).to_have_value("")
        assert serious_faults(page) == []

        page.get_by_label("SMTP user name").fill("bob")
        password.fill(PASSWORDS["ann"])
        page.get_by_label("SMTP password").fill(PASSWORDS["bob"])
        button(page, "Save and test").click()
        expect(page.get_by_text("Sending works.")).to_be_visible()

        button(page, "Remove").click()
        expect(page.get_by_label("Address")).to_have_value("")
    assert visit.errors == []
