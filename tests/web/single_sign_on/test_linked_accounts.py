from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from copydesk.accounts.identity import Identity, Person
from copydesk.accounts.mapping import GroupMapping
from copydesk.accounts.token import NewToken
from copydesk.errors import Conflict

DESKS = ("news-desk=news", "sport-desk=Sport", "chiefs=all", "interns=no-publish")


@pytest.fixture
def desks(configure, add_group):
    for alias, root in ("news", "/news"), ("sport", "/sport"), ("all", "/"):
        add_group(alias, content_roots=[root])
    add_group("no-publish", denied_rights=["publish"])
    return configure(oidc_groups=DESKS)


def actions(site):
    return [
        entry.action.removeprefix("user.") for entry in site.audited("change") if "subject" in entry.details
    ]


def test_an_account_is_made_once_and_follows_the_providers_groups(site, desks, open_browser, add_group):
    def as_member_of(*groups, **claims):
        browser = open_browser(desks)
        return browser.sign_in(groups=groups, **claims) or browser.me()

    assert as_member_of("staff", "news-desk", "unknown") == ("ann", "editor", "news")
    add_group("by-hand")
    site.core.accounts.users.change(site.admin, "ann", {"groups": ["news", "by-hand"], "role": "admin"})
    assert as_member_of("staff", "sport-desk", preferred_username="anne") == (
        "ann",
        "editor",
        "by-hand",
        "sport",
    )
    assert as_member_of("staff", "it") == ("ann", "admin", "by-hand")
    assert as_member_of("cn=board,dc=org", "chiefs") == ("ann", "viewer", "all", "by-hand")
    assert actions(site) == ["register", "sign_in", *["map", "sign_in"] * 3]


def test_leaving_a_group_takes_rights_away_and_never_adds_any(site, desks, open_browser):
    site.add_page("/news/a", title="A")
    first, second, program = open_browser(desks), open_browser(desks), desks.test_client()
    assert "has a part of this site" in first.sign_in(groups=["staff"])
    first.sign_in(groups=["staff", "news-desk", "interns"])
    program.environ_base["HTTP_AUTHORIZATION"] = (
        f"Bearer {site.core.accounts.create_token(site.admin, 'ann')}"
    )

    for groups, reason in (["staff"], "has a part of this site"), (["news-desk"], "in no group that may"):
        assert first.sign_in(groups=["staff", "news-desk"]) is None
        assert first.me() == ("ann", "editor", "news", "no-publish")
        assert program.get("/api/v1/content").json["total"] == 1
        assert reason in second.sign_in(groups=groups)
        assert (first.me(), second.me(), program.get("/api/v1/content").json["total"]) == (False, False, 0)

    first.sign_in(groups=["staff", "news-desk"])
    assert "in no group that may" in first.sign_in(groups=None)  # In the very browser that is signed in.
    assert first.me() is False


def test_strangers_are_refused_unless_everyone_has_a_role(site, configure, open_browser, client_for):
    assert "in no group that may" in open_browser().sign_in(groups=["Staff"], preferred_username="admin")
    [entry] = [each for each in site.audited("change") if each.action == "user.refuse"]
    assert (entry.status, entry.user_name) == ("Blocked", "admin (no account)")
    assert (entry.details["subject"], entry.details["theirGroups"]) == ("7", ["Staff"])
    admin = client_for("admin")
    assert "was refused a sign-in" in admin.get("/audit").text
    assert "in no group that may" in admin.get(f"/audit/{entry.id}").text

    browser = open_browser(configure(oidc_roles=("*=member", "staff=editor")))
    assert (browser.sign_in(groups=None), browser.me()) == (None, ("ann", "member"))


def test_a_missing_group_keeps_all_but_admins_out_and_changes_nobody(site, configure, open_browser):
    before = open_browser()
    before.sign_in()
    browser = open_browser(configure(oidc_groups=("interns=no-publish",)))
    assert "'no-publish', which does not exist" in browser.sign_in()
    assert before.me() == ("ann", "editor")
    assert browser.sign_in(groups=["it"]) is None


def test_a_user_who_is_switched_off_is_refused_and_a_deleted_one_starts_afresh(site, open_browser, api):
    browser = open_browser()
    browser.sign_in()
    old = api("PUT", "users/ann", {"isActive": False})
    assert "switched off" in browser.sign_in(groups=["it"])
    assert (browser.me(), api("GET", "users/ann")) == (False, old)
    api("DELETE", "users/ann", status=204)
    assert (browser.sign_in(), api("GET", "users/ann")["id"] != old["id"]) == (None, True)


def test_a_matching_name_or_subject_leads_into_no_account(site, configure, open_browser, provider):
    accounts, ed, browser = site.core.accounts, site.add_user("ed@example.org"), open_browser()
    accounts.identities.link(site.admin, ed.id, Identity(issuer="https://earlier.test", subject="7"))
    for claims in (
        {"preferred_username": "ADMIN"},
        {"preferred_username": str(site.admin.id)},
        {"preferred_username": None, "email": "ed@example.org", "email_verified": True},
    ):
        assert "already a user" in browser.sign_in(groups=["it"], **claims)
    assert (browser.me(), accounts.users.listing(site.admin).total) == (False, 2)


def test_a_user_links_their_own_account_and_loses_its_password(site, open_browser, provider):
    site.add_user("ed", "viewer", password="correct horse")
    open_browser().sign_in(sub="taken")
    browser, elsewhere = open_browser(), open_browser()
    for each in browser, elsewhere:
        each.post("/sign-in", username="ed", password="correct horse")
    assert browser.client.post("/account/identity").status_code == 400
    assert "belongs to another user" in browser.link(sub="taken")
    assert "in no group" in browser.link(groups=[])
    assert elsewhere.me() == ("ed", "viewer")

    assert (browser.link(), provider.asked[-1]["prompt"]) == (None, "login")
    assert (browser.me(), elsewhere.me()) == (("ed", "editor"), False)
    assert elsewhere.post("/sign-in", username="ed", password="correct horse").status_code == 401
    assert browser.post("/account", password="a new password", again="a new password").status_code == 403
    assert "linked to someone else" in browser.link(sub="8")
    assert (elsewhere.sign_in(), elsewhere.me()) == (None, ("ed", "editor"))


def test_an_admin_links_and_unlinks_anyone_but_admin(site, app, open_browser, api, client_for, provider):
    ed, browser, admin = site.add_user("ed"), open_browser(), client_for("admin")
    api("GET", "users/ed/identity", status=404)
    api("PUT", "users/ed/identity", {"subject": ""}, 400)
    assert api("PUT", "users/ed/identity", {"subject": "7"}) == {"subject": "7", "issuer": provider.issuer}
    assert (browser.sign_in(), browser.me()) == (None, ("ed", "editor"))
    assert "Linked to <code>7</code>" in admin.get(f"/users/{ed.id}").text
    assert client_for("ed").delete("/api/v1/users/ed/identity").status_code == 403
    api("DELETE", "users/ed/identity", status=204)
    assert browser.me() is False
    admin.post(f"/users/{ed.id}/identity", data={"subject": " 8 "})
    assert api("GET", "users/ed/identity")["subject"] == "8"
    admin.post(f"/users/{ed.id}/identity/delete")
    assert actions(site) == ["connect", "sign_in", "disconnect", "connect", "disconnect"]

    narrowed = site.core.accounts.tokens.create(site.admin, NewToken(scopes=["admin"])).secret
    headers = {"Authorization": f"Bearer {narrowed}"}
    assert (
        app.test_client().put("/api/v1/users/ed/identity", json={"subject": "7"}, headers=headers).status_code
        == 403
    )
    assert "cannot be linked" in api("PUT", "users/admin/identity", {"subject": "7"}, 400)["detail"]
    browser.client.get(f"/sign-in/{site.core.accounts.create_sign_in_link(site.admin, 'admin')}")
    assert ("cannot be linked" in browser.link(), browser.me()) == (True, ("admin", "admin"))


def test_first_sign_ins_at_one_moment_make_one_user(any_site):
    accounts, mapping = any_site.core.accounts, GroupMapping.parse(["*=editor"], [])
    identity = Identity(issuer="https://id.example.org", subject="7")

    def sign_in(name):
        person = Person(identity=identity, username=name, full_name=None, groups=frozenset())
        return accounts.sign_in.by_session(
            accounts.identities.sign_in(person, mapping, timedelta(hours=1))
        ).id

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(sign_in, "abcd"))) == 1
    with pytest.raises(Conflict):
        accounts.identities.link(any_site.admin, any_site.add_user("ed").id, identity)
