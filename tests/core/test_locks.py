"""Whoever holds a lock for long stands down once its connection has been ended."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from copydesk import Cancellation, Cancelled, locks
from copydesk.duty import Duty
from copydesk.storage import Lock
from support.services import until

on_postgres = pytest.mark.parametrize("database_url", ["postgres"], indirect=True)


@pytest.fixture(autouse=True)
def quick_checks(monkeypatch):
    monkeypatch.setattr(locks, "CHECK_SECONDS", 0.01)


def end_sessions_with_locks(database):
    with database.sql.begin() as connection:
        connection.exec_driver_sql(
            "SELECT pg_terminate_backend(pid, 30000) FROM pg_locks WHERE locktype = 'advisory' AND database ="
            " (SELECT oid FROM pg_database WHERE datname = current_database())"
        )


@on_postgres
def test_work_is_stopped_when_its_lock_has_ended(any_site):
    database, outer = any_site.core.database, Cancellation()

    def work():
        with locks.while_held(database.try_lock("job"), outer) as held:
            assert database.try_lock("job") is None
            end_sessions_with_locks(database)
            held.sleep(60)

    with pytest.raises(locks.LockLost, match="Try again"):
        work()
    assert not outer.requested
    locks.wait_for_lock(database, "job", outer).release()


def test_a_cancellation_passes_through_and_the_lock_is_released():
    outer, released = Cancellation(), []

    def work():
        with locks.while_held(Lock(lambda: released.append(True)), outer) as held:
            outer.request()
            held.check()

    with pytest.raises(Cancelled):
        work()
    assert released == [True]


@on_postgres
def test_one_process_is_on_duty_and_its_work_ends_with_its_term(any_site):
    database, stopping, at_work = any_site.core.database, Cancellation(), threading.Event()
    first, second = Duty(database), Duty(database)

    def is_on(duty):
        done = []
        duty.only(done.append)(stopping)
        return bool(done)

    def take_over():
        with contextlib.suppress(Cancelled):
            while True:
                second.hold(stopping)
                stopping.sleep(0.01)

    with ThreadPoolExecutor(2) as pool:
        try:
            term = pool.submit(first.hold, stopping)
            until(lambda: is_on(first))
            second.hold(stopping)
            assert not is_on(second)

            work = pool.submit(first.only(lambda own: (at_work.set(), own.sleep(60))), stopping)
            assert at_work.wait(30)
            end_sessions_with_locks(database)
            assert (term.result(30), work.result(30), is_on(first)) == (None, None, False)
            pool.submit(take_over)
            until(lambda: is_on(second))
        finally:
            stopping.request()
    assert not is_on(second)


def test_only_the_process_on_duty_pulls(site, monkeypatch):
    pulls, stopping = [], Cancellation()
    monkeypatch.setattr(site.core.sources, "pull_due", lambda *given: pulls.append(given))
    errands, elsewhere = site.core._errands(), site.core.database.try_lock("duty")
    errands["duty"].work(stopping)
    errands["pulls"].work(stopping)
    assert pulls == []
    elsewhere.release()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(errands["duty"].work, stopping)
        try:
            until(lambda: errands["pulls"].work(stopping) or pulls)
        finally:
            stopping.request()
