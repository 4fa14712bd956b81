from datetime import timedelta, timezone

import pytest

from copydesk import Forbidden, InvalidInput, NotFound
from copydesk.accounts import token_service
from copydesk.accounts.token import NewToken
from copydesk.accounts.users import NewPassword, NewUser, Role
from copydesk.values import now


def holder(site, **limits):
    tokens = site.core.accounts.tokens
    return tokens.holder(tokens.create(site.admin, NewToken(**limits)).secret)


def test_a_token_expires_when_it_says_in_any_zone(any_site, wait):
    tokens = any_site.core.accounts.tokens
    expiry = (now() + timedelta(hours=1)).astimezone(timezone(timedelta(hours=9)))
    token = tokens.create(any_site.admin, NewToken(scopes=["chat"], expires_at=expiry))
    assert (tokens.holder(token.secret).scopes, tokens.holder(token.secret + "x")) == ({"chat"}, None)
    wait(minutes=70)
    assert (tokens.holder(token.secret), tokens.listing(any_site.admin).items[0].expires_at) == (None, expiry)
    with pytest.raises(InvalidInput, match="expiresAt"):
        tokens.create(any_site.admin, NewToken(expires_at=expiry))

    wait(days=8)
    fresh = tokens.create(any_site.admin, NewToken())
    assert [each.id for each in tokens.listing(any_site.admin).items] == [fresh.id]


def test_use_is_noted_but_not_on_every_request(any_site, wait):
    tokens = any_site.core.accounts.tokens
    token, noted = tokens.create(any_site.admin, NewToken()), []
    for minutes in 0, 1, 10:
        wait(minutes=minutes)
        tokens.holder(token.secret)
        noted.append(tokens.listing(any_site.admin).items[0].last_used_at - token.created_at)
    assert noted == [timedelta(0), timedelta(0), timedelta(minutes=11)]


def test_users_manage_their_own_and_admins_anyones(any_site):
    tokens, admin, vi = any_site.core.accounts.tokens, any_site.admin, any_site.add_user("vi", "viewer")
    admins, first, second = (tokens.create(each, NewToken()) for each in (admin, vi, vi))
    totals = [tokens.listing(*asked).total for asked in ((vi,), (vi, "VI"), (admin,), (admin, "vi"))]
    assert totals == [2, 2, 3, 2]
    for other in "admin", "nobody":
        with pytest.raises(Forbidden):
            tokens.create(vi, NewToken(username=other))
        with pytest.raises(Forbidden):
            tokens.listing(vi, other)
    with pytest.raises(NotFound):
        tokens.revoke(vi, admins.id)
    tokens.revoke(vi, first.id)
    tokens.revoke(admin, second.id)
    assert [tokens.holder(each.secret) for each in (admins, first, second)] == [admin, None, None]


def test_a_token_makes_none_that_is_wider_or_outlives_it(site):
    tokens, soon = site.core.accounts.tokens, now() + timedelta(days=1)
    limited = holder(site, scopes=["chat", "review"], expires_at=soon)
    for scopes, expiry in [
        (None, soon),
        (["chat", "admin"], soon),
        (["chat"], None),
        (["chat"], soon + timedelta(seconds=1)),
    ]:
        with pytest.raises(Forbidden, match="A token cannot make"):
            tokens.create(limited, NewToken(scopes=scopes, expires_at=expiry))
    child = tokens.create(limited, NewToken(scopes=["chat"], expires_at=soon))
    with pytest.raises(Forbidden, match="too narrow"):
        tokens.revoke(limited, child.id)


@pytest.mark.parametrize("limit", ["scopes", "expires_at"])
def test_a_limited_token_cannot_escape_through_a_password_or_link(site, limit):
    accounts, password = site.core.accounts, "long enough now"
    limited = holder(site, **{limit: ["admin"] if limit == "scopes" else now() + timedelta(days=1)})
    for escape in (
        lambda: accounts.sign_in.change_password(limited, NewPassword(password=password), "here"),
        lambda: accounts.users.change(limited, "admin", {"PASSWORD": password}),
        lambda: accounts.users.create(limited, NewUser(username="a", role=Role.ADMIN, password=password)),
        lambda: accounts.sign_in.create_reset_link(limited, "admin"),
        lambda: accounts.create_sign_in_link(limited, "admin"),
        lambda: accounts.create_token(limited, "admin"),
    ):
        with pytest.raises(Forbidden):
            escape()
    accounts.users.create(limited, NewUser(username="a", role=Role.EDITOR))


def test_a_user_has_only_so_many(site, monkeypatch):
    monkeypatch.setattr(token_service, "MAX_TOKENS", 1)
    holder(site)
    with pytest.raises(InvalidInput, match="Revoke one first"):
        holder(site)
