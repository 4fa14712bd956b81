import threading

import pytest

from copydesk import Cancellation, Conflict, CopydeskError, Unavailable, locks
from copydesk.channels import keeper, memos, status
from copydesk.values import now
from support.channels import running
from support.services import until


def test_a_channel_is_off_until_it_is_switched_on(site, radio, desk):
    site.core.channels.look(Cancellation())
    assert (desk.status()["phase"], radio.contexts) == ("off", [])
    with pytest.raises(Unavailable) as refusal:
        desk.order("echo")
    assert refusal.value.code == "radio_disabled"


def test_it_runs_once_per_site_and_another_process_takes_over(open_site, radio):
    with open_site() as first, open_site() as second:
        elsewhere, stopping = second.core.workbench(second.admin).channel("radio"), Cancellation()
        with running(first, "radio"):
            second.core.channels.look(stopping)
            assert elsewhere.order("echo", "over") == {"said": "over"}
            assert len(radio.contexts) == 1
            radio.context.keep("place", "page 7")
        assert elsewhere.status()["phase"] == "conn"

        second.core.channels.look(stopping)
        until(lambda: elsewhere.status()["phase"] == "on")
        assert (len(radio.contexts), radio.context.recall("place")) == (2, "page 7")
        stopping.request()


@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
def test_a_lost_lock_is_taken_again_unless_another_process_has_it(open_site, radio, monkeypatch):
    monkeypatch.setattr(locks, "CHECK_SECONDS", 0)
    with open_site() as first, open_site() as second:
        database, stopping, may_try, taken = first.core.database, Cancellation(), threading.Event(), []
        try_lock, elsewhere = database.try_lock, second.core.workbench(second.admin).channel("radio")

        def when_allowed(name):
            assert may_try.wait(60)
            taken.append(try_lock(name))
            return taken[-1]

        def cut_off():
            with second.core.database.sql.begin() as connection:
                connection.exec_driver_sql(
                    "SELECT pg_terminate_backend(pid, 30000) FROM pg_locks WHERE locktype = 'advisory'"
                    " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
                )

        with running(first, "radio"):
            monkeypatch.setattr(database, "try_lock", when_allowed)
            cut_off()
            may_try.set()
            assert until(lambda: taken)[0]
            assert (elsewhere.order("echo"), radio.context.stopping.requested) == ({"said": ""}, False)

            may_try.clear()
            cut_off()
            second.core.channels.look(stopping)
            until(lambda: len(radio.contexts) == 2)
            radio.context.report("on")
            may_try.set()
            until(lambda: radio.contexts[0].stopping.requested)
        assert (elsewhere.status()["phase"], radio.context.stopping.requested) == ("on", False)
        stopping.request()


def test_only_some_changes_start_it_anew(site, radio, desk):
    site.core.worker.start()
    desk.configure({"enabled": True})
    until(lambda: desk.status().get("frequency") == 100)

    desk.configure({"listeners": "ann, bob", "frequency": 100})
    assert desk.order("echo") == {"said": ""}
    assert (len(radio.contexts), radio.context.settings.listeners) == (1, ["ann", "bob"])

    desk.configure({"frequency": 101})
    until(lambda: desk.status().get("frequency") == 101)
    desk.reload()
    until(lambda: len(radio.contexts) == 3)
    desk.configure({"enabled": False})
    until(lambda: all(each.stopping.requested for each in radio.contexts))


def test_a_restart_is_refused_while_it_is_busy(site, radio):
    with running(site, "radio") as desk:
        with radio.context.busy("a broadcast"):
            for change in (lambda: desk.configure({"frequency": 9, "isLoud": True}), desk.reload):
                with pytest.raises(Conflict, match="cut off a broadcast"):
                    change()
            assert desk.settings()["isLoud"] is False
            desk.configure({"isLoud": True})
        desk.configure({"frequency": 9})


@pytest.mark.parametrize(
    ("fault", "detail"),
    [(CopydeskError("The aerial is down."), "The aerial is down."), (KeyError("hush"), "The site's log")],
)
def test_one_that_cannot_start_says_why_and_is_tried_again(site, radio, monkeypatch, caplog, fault, detail):
    monkeypatch.setattr(keeper, "FIRST_PAUSE_SECONDS", 0.05)
    radio.fault = fault
    with running(site, "radio", "err") as desk:
        assert detail in desk.status()["detail"]
        with pytest.raises(Conflict, match="not running"):
            desk.order("echo")
        radio.fault = None
        until(lambda: desk.status()["phase"] == "on")
    assert caplog.text.count("Radio has stopped") == 1


def test_an_order_carries_its_error_back_and_leaves_nothing(site):
    with running(site, "radio") as desk:
        with pytest.raises(Conflict, match="Not now") as refusal:
            desk.order("refuse")
        assert refusal.value.code == "not_now"
        with pytest.raises(CopydeskError, match="log has the details"):
            desk.order("crash")
        with pytest.raises(Conflict, match="not ready"):
            desk.order("unknown")
    with site.core.database.read() as uow:
        assert uow.outbox.waiting("channel:radio") == {}


def test_the_report_of_a_process_that_died_is_not_believed(site, desk):
    desk.configure({"enabled": True})
    with site.core.database.write() as uow:
        start = status.stored(uow, desk.channel).start
        report = status.Report(phase="on", busy="a call", start=start, at=now() - status.SILENCE)
        status.save(uow, desk.channel, report)

    assert desk.status()["phase"] == "conn"
    desk.configure({"frequency": 5})


def test_one_that_reports_a_fault_itself_still_takes_orders(site, radio):
    with running(site, "radio") as desk:
        radio.context.report("err", "It needs tuning.")
        assert desk.order("echo", "tuned") == {"said": "tuned"}


def test_what_was_kept_under_a_lost_key_does_not_keep_it_from_starting(site, radio):
    with running(site, "radio"):
        with site.core.database.write() as uow:
            memos.write(uow, "kept", "radio", memo={"place": "sealed under another key"})
        assert radio.context.recall("place") == ""
