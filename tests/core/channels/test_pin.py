from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from copydesk import InvalidInput, PinGate
from copydesk.channels import pin
from copydesk.values import now


def gate_of(site):
    return PinGate(site.core.database, site.core.vault)


def test_without_a_pin_nobody_passes_and_nothing_locks(site):
    gate = gate_of(site)
    assert (gate.length, {gate.attempt(digits) for digits in ("", "0000", "1234", "9999")}) == (0, {"wrong"})


def test_a_lockout_is_shared_and_outlives_a_restart_and_a_new_pin(open_site):
    with open_site() as site:
        site.core.workbench(site.admin).channel("radio").configure({"pin": "0042"})
        assert [gate_of(site).attempt(digits) for digits in ("42", "1111")] == ["wrong", "wrong"]
    with open_site() as site:
        pager = site.core.workbench(site.admin).channel("pager")
        assert [gate_of(site).attempt(digits) for digits in ("2222", "0042")] == ["locked", "locked"]
        pager.configure({"pin": "7777"})
    with open_site() as site:
        pager = site.core.workbench(site.admin).channel("pager")
        assert (gate_of(site).attempt("7777"), bool(pager.status()["lockedUntil"])) == ("locked", True)
        pager.unlock()
        assert gate_of(site).attempt("7777") == "right"


@pytest.mark.parametrize("reset", ["success", "new pin", "expiry"])
def test_what_resets_the_count(site, desk, monkeypatch, reset):
    desk.configure({"pin": "1234", "LockoutHours": "0.5"})
    gate = gate_of(site)
    assert [gate.attempt("0000"), gate.attempt("0000")] == ["wrong", "wrong"]
    if reset == "success":
        gate.attempt("1234")
    elif reset == "new pin":
        desk.configure({"pin": 4321})
    else:
        gate.attempt("0000")
        monkeypatch.setattr(pin, "now", lambda: now() + timedelta(minutes=31))
    assert [gate.attempt("0000") for _ in range(3)] == ["wrong", "wrong", "locked"]


def test_guesses_at_once_gain_nothing(open_site):
    with open_site() as site, ThreadPoolExecutor(8) as pool:
        site.core.workbench(site.admin).channel("radio").configure({"pin": "1234"})
        verdicts = list(pool.map(gate_of(site).attempt, (f"9{n:03}" for n in range(24))))
    assert verdicts.count("wrong") == 2


@pytest.mark.parametrize("given", ["123", "12a4", "١٢٣٤", "1" * 17, ["1234"], True])
def test_a_pin_is_a_few_digits(desk, given):
    with pytest.raises(InvalidInput, match="4 to 16 digits"):
        desk.configure({"pin": given})


def test_recognising_the_pin_is_no_attempt(site, desk):
    gate = gate_of(site)
    assert not gate.recognises("")
    desk.configure({"pin": "1234", "maxPinAttempts": 1})
    assert (gate.recognises("0000"), gate.locked_until) == (False, None)
    assert (gate.attempt("0000"), gate.recognises("1234")) == ("locked", True)
