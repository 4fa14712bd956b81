import re
from datetime import timedelta

import pytest

from copydesk.accounts.token import NewToken
from copydesk.accounts.users import Group
from copydesk.values import now
from support.browser import form_data


@pytest.fixture
def site(any_site):
    return any_site


@pytest.fixture
def admin(client_for):
    return client_for("admin")


def submit(client, address, **typed):
    return client.post(address, data=form_data(client.get(address).text) | typed, follow_redirects=True)


def press(client, address, **sent):
    return client.post(address, data=sent, follow_redirects=True).text


def secret_of(answer):
    """It is in the page, and in nothing that a browser keeps."""
    secret = re.search(r'<code id="secret">(.*?)<', answer.text)[1]
    assert not answer.history
    assert answer.headers["Cache-Control"] == "no-store"
    assert secret.rpartition("/")[2] not in str(answer.headers)
    return secret


def user(site, name):
    return site.core.accounts.users.get(site.admin, name)


def test_a_new_user_gets_a_link_to_choose_a_password(site, app, admin):
    news = site.core.accounts.groups.create(site.admin, Group(alias="news", name="News"))
    budget = {"budget": "on", "budget.tokens": "5000", "budget.period": "day"}
    made = submit(admin, "/users/new", username="ann", role="viewer", groups=str(news.id), **budget)
    assert "ann" in app.test_client().get(secret_of(made)).text
    ann = user(site, "ann")
    assert (ann.role, ann.groups, ann.budget.tokens) == ("viewer", [news], 5000)
    assert "5,000 tokens a day" in admin.get("/users?q=AN").text
    assert "Nobody has that name" in admin.get("/users?q=zz").text


def test_a_sign_in_link_signs_in_once(site, app, admin):
    link = secret_of(admin.post(f"/users/{site.add_user('ann').id}/link", data={"purpose": "sign-in"}))
    assert [app.test_client().get(link).status_code for _ in range(2)] == [303, 401]


@pytest.mark.parametrize(
    ("address", "field", "text"),
    [
        ("/users/new", "username", "ADMIN"),
        ("/users/new", "username", "two words"),
        ("/groups/new", "alias", "ann"),
        ("/groups/new", "contentRoots", "/a/../b"),
        ("/tokens/new", "username", "nobody"),
    ],
)
def test_a_fault_is_beside_its_field_and_nothing_typed_is_lost(site, admin, address, field, text):
    site.add_user("ann", content_roots=["/a"])
    refused = submit(admin, address, **{"name": "Kept", "authorName": "Kept", "alias": "b", field: text})
    kept = form_data(refused.text)
    assert (refused.status_code, kept[field], ["Kept"] in kept.values()) == (400, [text], True)
    assert re.search(rf'name="{field}"[^>]* aria-invalid', refused.text)


def test_saving_a_user_keeps_what_the_form_does_not_show(site, admin):
    address = f"/users/{site.add_user('ann', password='long enough', content_roots=['/a']).id}"
    sent = form_data(admin.get(address).text)
    assert "ann is switched off" in press(admin, f"{address}/switch", to="off")
    assert "Saved ann." in press(admin, address, **sent | {"authorName": "Ann Lee"})
    ann = user(site, "ann")
    assert (ann.author_name, ann.is_active, len(ann.groups)) == ("Ann Lee", False, 1)
    press(admin, f"{address}/switch", to="on")
    assert site.core.accounts.sign_in.with_password("ann", "long enough", "here")
    assert "now reaches the whole site" in submit(admin, address, groups=[]).text
    assert user(site, "ann").groups == []


def test_a_user_can_be_deleted_but_not_the_admin(site, admin):
    assert "Deleted ann." in press(admin, f"/users/{site.add_user('ann').id}/delete")
    assert "Switch off" not in admin.get(f"/users/{site.admin.id}").text
    assert "cannot be deleted" in press(admin, f"/users/{site.admin.id}/delete")
    assert [each.username for each in site.core.accounts.users.listing(site.admin).items] == ["admin"]


def test_an_admin_cannot_lock_themselves_out(site, client_for):
    address, own = f"/users/{site.add_user('ann', 'admin').id}", client_for("ann")
    assert "Saved ann." in submit(own, address, role="viewer", authorName="Ann Lee").text
    for button in "switch", "delete":
        assert "Ask another admin." in press(own, f"{address}/{button}", to="off")
    ann = user(site, "ann")
    assert (ann.role, ann.is_active, ann.author_name) == ("admin", True, "Ann Lee")
    submit(client_for("admin"), address, role="viewer")
    assert user(site, "ann").role == "viewer"


def test_a_users_page_left_open_undoes_no_restriction(site, admin):
    address, accounts = f"/users/{site.add_user('ann', 'admin').id}", site.core.accounts
    desk, news = (accounts.groups.create(site.admin, Group(alias=n, name=n)) for n in ("desk", "news"))
    stale = form_data(admin.get(address).text) | {"authorName": "Ann Lee", "groups": str(desk.id)}
    accounts.users.change(site.admin, "ann", {"role": "editor", "groups": ["news"], "budget": {"tokens": 5}})
    refused = admin.post(address, data=stale | {"username": "two words"})
    press(admin, address, **form_data(refused.text) | {"username": "ann"})
    ann = user(site, "ann")
    assert (ann.author_name, ann.role, ann.budget.tokens) == ("Ann Lee", "editor", 5)
    assert ann.groups == [desk, news]


@pytest.mark.parametrize(
    ("typed", "meanwhile", "saved"),
    [("/a\n/b", ["/a"], ["/a"]), ("/a\n/b\n/c", ["/a"], ["/a", "/c"]), ("/b", ["/a"], ["/b"])],
)
def test_a_groups_page_left_open_undoes_no_restriction(site, admin, typed, meanwhile, saved):
    groups = site.core.accounts.groups
    made = groups.create(site.admin, Group(alias="news", name="News", content_roots=["/a", "/b"]))
    stale = form_data(admin.get(f"/groups/{made.id}").text) | {"name": "Desk", "contentRoots": typed}
    groups.change(site.admin, "news", {"contentRoots": meanwhile, "deniedRights": ["publish"]})
    press(admin, f"/groups/{made.id}", **stale)
    news = groups.get(site.admin, "news")
    assert (news.name, news.content_roots, news.denied_rights) == ("Desk", saved, ["publish"])


def test_a_group_gains_and_loses_members(site, admin):
    site.add_user("ann", denied_rights=["run"])
    typed = {"name": "News", "alias": "news", "contentRoots": "/news\r\n/sport", "deniedRights": "publish"}
    address = submit(admin, "/groups/new", **typed).request.path
    assert "There is no user" in press(admin, f"{address}/members", username="bob")
    assert "1 member" in press(admin, f"{address}/members", username="ann")
    assert "Saved Desk." in submit(admin, address, name="Desk").text
    _, news = user(site, "ann").groups
    assert (news.content_roots, news.denied_rights) == (["/news", "/sport"], ["publish"])
    assert admin.get("/groups").text.count('<td class="figure">1<') == 2
    assert "is in use" in press(admin, f"{address}/delete")
    assert "now reaches the whole site" in press(admin, f"{address}/members", username="ann", leaves="")
    assert "Deleted Desk." in press(admin, f"{address}/delete")
    assert [group.alias for group in user(site, "ann").groups] == ["ann"]


def test_a_token_is_shown_once_and_works_until_it_is_revoked(site, admin):
    site.add_user("ann")
    made = submit(admin, "/tokens/new", name="CI", username="ann", scopes=["chat", "content"], expires="7")
    secret, tokens = secret_of(made), site.core.accounts.tokens
    holder = tokens.holder(secret)
    assert (holder.user.username, holder.scopes) == ("ann", {"chat", "content"})
    assert timedelta(days=6) < holder.expires_at - now() <= timedelta(days=7)
    assert secret not in admin.get("/tokens").text
    press(admin, f"/tokens/{tokens.listing(site.admin, 'ann').items[0].id}/revoke")
    assert tokens.holder(secret) is None


@pytest.mark.parametrize("role", ["editor", "viewer", "member"])
def test_others_manage_only_their_own_tokens(site, client_for, role):
    site.add_user("ann", role)
    ann, tokens = client_for("ann"), site.core.accounts.tokens
    admins = tokens.create(site.admin, NewToken(name="Production"))
    made = submit(ann, "/tokens/new", name="Mine", username="admin")
    assert tokens.holder(secret_of(made)).user.username == "ann"
    assert ["Mine" in ann.get("/tokens").text, "Production" in ann.get("/tokens").text] == [True, False]
    assert ann.get("/tokens?user=admin").status_code == 403
    assert ann.post(f"/tokens/{admins.id}/revoke").status_code == 404
