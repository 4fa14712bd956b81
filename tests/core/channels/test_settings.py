import pytest

from copydesk import Forbidden, InvalidInput, NotFound
from copydesk.channels import commands
from support.channels import running


def test_texts_become_what_the_setting_holds(desk):
    desk.configure({"Frequency": " 7 ", "is_loud": "ON", "LISTENERS": "a,, b ", "max-pin-attempts": "5"})
    shown = desk.settings()
    assert [shown[key] for key in ("frequency", "isLoud", "listeners", "maxPinAttempts")] == [
        7,
        True,
        ["a", "b"],
        5,
    ]
    desk.configure({"frequency": None, "listeners": ""})
    assert (desk.settings()["frequency"], desk.settings()["listeners"]) == (100, [])


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"frequncy": 1}, InvalidInput, "frequency"),
        ({"frequency": "high"}, InvalidInput, "frequency"),
        ({"enabled": "perhaps"}, InvalidInput, "enabled"),
        ({"maxPinAttempts": 0}, InvalidInput, "maxPinAttempts"),
        ({"lockoutHours": "nan"}, InvalidInput, "lockoutHours"),
        ({"key": "x" * 100_001}, InvalidInput, "100,000"),
        ({"agent": "nobody"}, NotFound, "nobody"),
        ({"user": "nobody"}, NotFound, "nobody"),
    ],
)
def test_a_bad_change_changes_nothing(desk, change, error, words):
    before = desk.settings()
    with pytest.raises(error, match=words):
        desk.configure({"pin": "1234", "isLoud": True, **change})
    assert desk.settings() == before


def test_only_an_admin_manages_a_channel(site):
    with pytest.raises(Forbidden):
        site.core.workbench(site.add_user("ed")).channel("radio")
    with pytest.raises(NotFound, match="radio, pager"):
        site.core.workbench(site.admin).channel("fax")


def test_secrets_are_neither_shown_nor_stored_nor_audited(site, radio, caplog):
    with running(site, "radio", key="hunter2hunter2", pin="86753091") as desk:
        desk.configure(desk.settings())  # The masks change nothing.
        radio.context.keep("session", "sesame-open")
        assert commands.carry_out(desk, "tune code-31337") == "code-31337"
        assert (radio.context.settings.key, radio.context.pin.attempt("86753091")) == (
            "hunter2hunter2",
            "right",
        )
        told = commands.carry_out(desk, "config") + str(site.audited("change")) + caplog.text
    stored = b"".join(file.read_bytes() for file in site.core.config.home.glob("copydesk.db*"))

    assert "key: ********" in told
    assert "channel.configure" in told
    for secret in ("hunter2hunter2", "86753091", "sesame-open"):
        assert secret not in told
        assert secret.encode() not in stored


def test_a_secret_under_a_lost_key_bars_no_other_change(open_site):
    with open_site() as site:
        site.core.workbench(site.admin).channel("radio").configure({"key": "old", "enabled": True})
    (site.core.config.home / "secret.key").unlink()
    with open_site() as site:
        desk = site.core.workbench(site.admin).channel("radio")
        desk.configure({"enabled": False})
        assert (desk.settings()["enabled"], desk.settings()["key"]) == (False, "********")


def test_a_secret_may_be_a_reference(site, radio, monkeypatch):
    with running(site, "radio", "err", key="$Radio:Key") as desk:
        assert "COPYDESK_SECRET_RADIO_KEY" in desk.status()["detail"]
    monkeypatch.setenv("COPYDESK_SECRET_RADIO_KEY", "from outside")
    with running(site, "radio"):
        assert radio.context.settings.key == "from outside"


def test_commands_as_words(desk):
    assert commands.carry_out(desk, "") == "enabled: false\nphase: off"
    assert commands.carry_out(desk, "CONFIG  set Listeners Ann Lee, Bob") == "listeners: Ann Lee, Bob"
    assert commands.carry_out(desk, 'config set listeners ""') == "listeners:"
    assert commands.carry_out(desk, "config set pin 1234") == "pin: ********"
    lines = ("config set Pin", "config set key", "tune", "tune 1", "config set frequency", "status")
    assert [commands.lacks_secret(desk.channel, line) for line in lines] == [True] * 3 + [False] * 3


@pytest.mark.parametrize(
    "line", ["config sett pin 8675", "8675", "config set 8675", "status 8675", "tune", "config set pin"]
)
def test_a_mistyped_command_does_not_repeat_what_may_be_secret(desk, line):
    with pytest.raises(InvalidInput) as refusal:
        commands.carry_out(desk, line)
    assert "8675" not in refusal.value.message
