from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from copydesk import InvalidInput, NotFound
from copydesk.accounts import sign_in
from copydesk.accounts.users import NewPassword
from copydesk.errors import Throttled
from copydesk_persistence.tables.accounts import tallies
from support.site import Desk

RIGHT, NEW = "correct horse", NewPassword(password="battery staple")


@pytest.fixture
def accounts(any_site):
    any_site.add_user("ed", password=RIGHT)
    return any_site.core.accounts


@pytest.fixture
def attempt(accounts, monkeypatch):
    """Tries to sign in, without the cost of a hash, and says how it went."""
    monkeypatch.setattr(sign_in, "password_matches", lambda stored, given: bool(stored) and given == RIGHT)

    def outcome(username="ed", password="wrong", address="here", via=accounts):
        try:
            return "in" if via.sign_in.with_password(username, password, address) else "wrong"
        except Throttled as error:
            return error.retry_after

    return outcome


def test_each_secret_serves_only_its_purpose(any_site, accounts):
    link = accounts.create_sign_in_link(any_site.admin, "ed")
    reset = accounts.sign_in.create_reset_link(any_site.admin, "ed").secret
    session, token = (
        accounts.sign_in.with_password(" Ed", RIGHT, "here"),
        accounts.create_token(any_site.admin, "ed"),
    )
    for use, fitting in [
        (accounts.tokens.holder, token),
        (accounts.sign_in.by_session, session),
        (accounts.sign_in.with_link, link),
    ]:
        assert [secret for secret in (link, reset, session, token) if use(secret)] == [fitting]
    assert accounts.sign_in.with_link(link) is None


def test_links_last_a_day_and_sessions_thirty(any_site, accounts, wait):
    link = accounts.create_sign_in_link(any_site.admin, "ed")
    reset = accounts.sign_in.create_reset_link(any_site.admin, "ed").secret
    session = accounts.sign_in.begin_session(any_site.admin)
    wait(days=1)
    assert (accounts.sign_in.with_link(link), accounts.sign_in.by_session(session)) == (None, any_site.admin)
    with pytest.raises(NotFound):
        accounts.sign_in.reset_password(reset, NEW)
    wait(days=29)
    assert accounts.sign_in.by_session(session) is None


def test_switching_a_user_off_shuts_every_way_in(any_site, accounts):
    admin, ways = any_site.admin, accounts.sign_in
    link, reset = accounts.create_sign_in_link(admin, "ed"), ways.create_reset_link(admin, "ed").secret
    session, token = ways.with_password("ed", RIGHT, "here"), accounts.create_token(admin, "ed")
    accounts.users.change(admin, "ed", {"isActive": False})
    assert accounts.tokens.holder(token) is ways.by_session(session) is ways.with_link(link) is None
    assert ways.with_password("ed", RIGHT, "here") is None
    with pytest.raises(NotFound):
        ways.resetting(reset)
    with pytest.raises(InvalidInput, match="switched off"):
        accounts.create_token(admin, "ed")

    accounts.users.change(admin, "ed", {"isActive": True})
    assert (accounts.tokens.holder(token).user.username, ways.by_session(session)) == ("ed", None)


def test_a_reset_link_works_once_and_ends_older_sessions_and_links(any_site, accounts):
    ways = accounts.sign_in
    old = ways.with_password("ed", RIGHT, "here")
    replaced, link = (ways.create_reset_link(any_site.admin, "ed").secret for _ in range(2))
    with pytest.raises(NotFound):
        ways.resetting(replaced)
    new = ways.reset_password(link, NEW)
    assert (ways.by_session(old), ways.by_session(new).user.username) == (None, "ed")
    assert [bool(ways.with_password("ed", each, "here")) for each in (RIGHT, NEW.password)] == [False, True]
    with pytest.raises(NotFound):
        ways.reset_password(link, NEW)


def test_a_password_that_is_replaced_while_it_is_checked_opens_nothing(any_site, accounts, monkeypatch):
    def replace(*_):
        return accounts.users.change(any_site.admin, "ed", {"password": NEW.password})

    monkeypatch.setattr(sign_in, "password_matches", replace)
    assert accounts.sign_in.with_password("ed", RIGHT, "here") is None


def test_guesses_are_limited_alike_for_known_and_unknown_users(attempt, wait):
    for username in "ed", "nobody", "\0\ud800":
        assert [attempt(username) for _ in range(6)] == ["wrong"] * 5 + [300]
    wait(minutes=4)
    assert (attempt("ED", RIGHT), attempt("ed", RIGHT, "elsewhere")) == (60, "in")
    wait(minutes=1)
    assert [attempt("ed", RIGHT) for _ in range(7)] == ["in"] * 7


def test_processes_share_the_count_and_parallel_guesses_gain_nothing(any_site, database_url, attempt):
    with Desk(any_site.core.config.home, database_url=database_url) as other, ThreadPoolExecutor(12) as pool:
        both = [any_site.core.accounts, other.core.accounts] * 12
        assert list(pool.map(lambda via: attempt(via=via), both)).count("wrong") == 5


def test_strangers_cannot_lock_a_user_out_of_a_familiar_address(attempt, wait):
    assert attempt(password=RIGHT, address="home") == "in"
    assert [attempt(address=str(number)) for number in range(21)] == ["wrong"] * 20 + [300]
    assert [attempt(password=RIGHT, address=each) for each in ("home", "hotel")] == ["in", 300]


def test_one_address_cannot_try_many_names_or_fill_the_table(any_site, attempt, wait):
    def rows():
        with any_site.core.database.transaction(writing=False) as connection:
            return connection.scalar(sa.select(sa.func.count()).select_from(tallies))

    assert [attempt(f"user{number}") for number in range(40)] == ["wrong"] * 30 + [300] * 10
    assert rows() == 61
    wait(minutes=5)
    assert (attempt(), rows()) == ("wrong", 3)
