import importlib.util
import logging
import time

import pytest
from telethon import errors

from copydesk import Cancellation, Conflict, CopydeskError, InvalidInput
from copydesk_plugins.telegram import login
from support.channels import running
from support.services import until
from support.site import Desk
from support.telegram import BOT, USER, Refusal

OPEN = {"user": "guest", "allowedUsers": "@ann"}


def detail_in(desk, phase):
    return until(lambda: (status := desk.status())["phase"] == phase and status["detail"])


def test_a_user_account_signs_in_with_the_code(site, telegram, command, ann):
    with running(site, "telegram", "code", **USER, **OPEN) as desk:
        with pytest.raises(InvalidInput, match="not the code"):
            command("login-code 11111")
        with pytest.raises(InvalidInput, match="login-code"):
            desk.order("login-code", "")
        assert desk.status()["phase"] == "code"

        assert command("login-code 52 001") == "Signed in as @desk."
        assert (desk.status()["phase"], telegram.codes) == ("on", ["52001"])
        assert ann.asks("Hello") == "Re: Hello"
        for refused in ("login-code 52001", "sign-in"):
            with pytest.raises(Conflict):
                command(refused)


def test_each_step_outlasts_a_restart_with_one_code_and_no_secret_in_the_open(tmp_path, telegram, caplog):
    caplog.set_level(logging.DEBUG)
    telegram.password = "correct horse"
    with Desk(tmp_path) as site, running(site, "telegram", "code", **USER):
        pass
    with Desk(tmp_path) as site, running(site, "telegram", "code") as desk:
        assert "two-step password" in desk.order("login-code", "52001")["text"]
    with Desk(tmp_path) as site, running(site, "telegram", "2fa") as desk:
        with pytest.raises(InvalidInput, match="not the two-step password"):
            desk.order("login-code", "wrong horse")
        desk.order("login-code", "correct horse")
        session = site.core.channels._shifts["telegram"]._channel_context.recall("login")
    with Desk(tmp_path) as site, running(site, "telegram", "on"):
        assert telegram.codes == ["52001"]

    stored = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    for secret in ("correct horse", USER["apiHash"], session.split('"session": "')[1][:60]):
        assert secret not in caplog.text
        assert secret.encode() not in stored
    assert not list(tmp_path.rglob("*.session"))


def test_an_expired_code_is_replaced_only_when_an_admin_asks(site, telegram, command):
    with running(site, "telegram", "code", **USER) as desk:
        telegram.fail("SignIn", Refusal(400, "PHONE_CODE_EXPIRED"))
        with pytest.raises(CopydeskError, match="has expired"):
            command("login-code 52001")
    with running(site, "telegram", "err"):
        assert ("expired" in desk.status()["detail"], telegram.codes) == (True, ["52001"])
        assert "login-code" in command("sign-in")
        assert command("login-code 52002") == "Signed in as @desk."


def test_a_code_request_that_is_cut_off_is_not_repeated(site, telegram):
    telegram.fail("SendCode", Refusal(303, "PHONE_MIGRATE_4"))
    telegram.fail("SendCode", ConnectionResetError(), is_done=True)
    for _ in range(2):
        with running(site, "telegram", "err", **USER) as desk:
            assert "did not say whether" in desk.status()["detail"]
    assert telegram.codes == ["52001"]


def test_a_flood_wait_for_codes_is_kept_across_a_restart(site, telegram, command, monkeypatch):
    telegram.fail("SendCode", Refusal(420, "FLOOD_WAIT_3600"))
    with running(site, "telegram", "err", **USER) as desk:
        assert "takes no more until" in desk.status()["detail"]
    with running(site, "telegram", "err"):
        with pytest.raises(Conflict, match="takes no more until"):
            command("sign-in")
        assert len(telegram.asked("SendCode")) == 1

        real = time.time
        monkeypatch.setattr(time, "time", lambda: real() + 3601)
        assert "login-code" in command("sign-in")


def test_a_flood_wait_for_guesses_keeps_the_code(site, telegram, command):
    with running(site, "telegram", "code", **USER) as desk:
        telegram.fail("SignIn", Refusal(420, "FLOOD_WAIT_300"))
        for _ in range(2):
            with pytest.raises(Conflict, match="too many attempts"):
                command("login-code 11111")
        assert (desk.status()["phase"], len(telegram.asked("SignIn"))) == ("code", 1)


def test_a_bot_sits_out_a_flood_wait_and_then_signs_in_by_itself(site, telegram, monkeypatch):
    telegram.fail("ImportBotAuthorization", Refusal(420, "FLOOD_WAIT_3600"))
    for _ in range(2):
        with running(site, "telegram", "err", **BOT) as desk:
            assert "takes no more until" in detail_in(desk, "err")
    assert len(telegram.asked("ImportBotAuthorization")) == 1

    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() + 3601)
    with running(site, "telegram") as desk:
        assert desk.status()["detail"] == "Signed in as @desk_bot."


@pytest.mark.parametrize(
    ("settings", "cure"),
    [
        ({}, "Set apiId and apiHash"),
        (BOT | {"botToken": ""}, "Set either"),
        (BOT | USER, "Set either"),
        (BOT | {"botToken": "1:wrong"}, "@BotFather"),
        (USER | {"apiId": 1}, "Copy them from my.telegram.org"),
        (USER | {"phoneNumber": "+15550100"}, "country's code"),
    ],
)
def test_settings_that_cannot_work_are_reported_and_not_tried_again(site, telegram, settings, cure):
    for _ in range(2):
        with running(site, "telegram", "err", **settings) as desk:
            assert cure in desk.status()["detail"]
    assert len(telegram.asked("SendCode") + telegram.asked("ImportBotAuthorization")) <= 1


def test_without_the_extra_it_reports_the_cure(site, monkeypatch):
    real = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name, *a: None if name == "telethon" else real(name, *a)
    )
    with running(site, "telegram", "err", **BOT) as desk:
        assert "pip install 'copydesk[telegram]'" in desk.status()["detail"]


def test_it_starts_once_telegram_can_be_reached(site, telegram, desk):
    telegram.is_reachable, stopping = False, Cancellation()
    desk.configure({"enabled": True, **USER})
    site.core.channels.look(stopping)
    try:
        assert "cannot be reached" in detail_in(desk, "err")
        telegram.is_reachable = True
        assert ("login-code" in detail_in(desk, "code"), telegram.codes) == (True, ["52001"])
    finally:
        stopping.request()
        site.core.channels.close()


@pytest.mark.parametrize("noticed", ["at the start", "on sending", "when idle", "by its key"])
def test_a_revoked_session_is_reported_and_no_code_is_requested(
    site, telegram, command, ann, monkeypatch, noticed
):
    monkeypatch.setattr(login, "CHECK_SECONDS", 0.05 if noticed == "when idle" else 600)
    with running(site, "telegram", "code", **USER, **OPEN) as desk:
        command("login-code 52001")
        if noticed == "on sending":
            site.model.respond(lambda request: telegram.signed_in.clear() or "Too late.")
            ann.says("Hello")
            detail_in(desk, "err")
        elif noticed == "when idle":
            telegram.signed_in.clear()
            detail_in(desk, "err")
    telegram.signed_in.clear()
    if noticed == "by its key":
        telegram.fail("GetConfig", errors.AuthKeyNotFound())

    with running(site, "telegram", "err"):
        until(lambda: "ended the session" in desk.status()["detail"])  # The first try may find the line shut.
        assert telegram.codes == ["52001"]
        command("sign-in")
        assert command("login-code 52002") == "Signed in as @desk."


def test_signing_out_ends_the_session_at_telegram_and_lasts(site, telegram, command, ann):
    with running(site, "telegram", **BOT, **OPEN):
        assert command("sign-out") == "It is signed out. Run `sign-in` to sign in again."
        assert (telegram.signed_in, telegram.senders) == ({}, set())
    with running(site, "telegram", "err"):
        assert command("sign-in") == "Signed in as @desk_bot."
        assert ann.asks("Hello") == "Re: Hello"
        telegram.go_down()
        until(lambda: "conn" in command("status"))
        assert "could not be told" in command("sign-out")


def test_a_change_of_account_drops_the_session_and_other_changes_do_not(site, telegram):
    with running(site, "telegram", **BOT):
        pass
    with running(site, "telegram", allowedUsers="@ann"):
        assert len(telegram.signed_in) == 1
    with running(site, "telegram", "code", **USER, botToken=""):
        pass
    with running(site, "telegram", **BOT, phoneNumber=""):
        assert len(telegram.signed_in) == 2
