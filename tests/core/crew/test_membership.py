"""Noticing a silent worker, on a clock that the test turns."""

import contextlib
from types import SimpleNamespace

import pytest

from copydesk.crew import membership
from copydesk.errors import DatabaseDown
from copydesk.runs.run import RunRequest, Turn
from copydesk.runs.turns import end_deserted_turns
from support.services import until


@pytest.fixture
def listen(monkeypatch):
    """Lets seconds pass, with a look at the others every `step` of them. True if one was dismissed."""
    clock = SimpleNamespace(seconds=0, monotonic=lambda: clock.seconds)
    monkeypatch.setattr(membership, "time", clock)

    def let_pass(desk, seconds, *beating, step=3):
        dismissed = desk.membership.dismiss_the_silent()
        for _ in range(seconds // step):
            clock.seconds += step
            for other in beating:
                other.membership.beat()
            dismissed |= desk.membership.dismiss_the_silent()
        return dismissed

    return let_pass


def members(desk):
    with desk.core.database.read() as uow:
        return {member.id for member in uow.crew.members()}


def test_only_a_worker_that_stays_silent_is_dismissed_and_it_can_join_again(listen, add_worker):
    watcher, lively, silent = add_worker(), add_worker(), add_worker()
    assert not listen(watcher, 12, lively)
    assert watcher.membership.crew_size == 3
    assert listen(watcher, 3, lively)
    assert members(watcher) == {watcher.membership.id, lively.membership.id}
    former = silent.membership.id
    silent.membership.beat()
    assert silent.membership.id in members(watcher) - {former}


def test_nobody_is_dismissed_for_a_time_in_which_nobody_could_be_heard(listen, add_worker):
    watcher, _ = add_worker(), add_worker()
    assert not listen(watcher, 600, step=600)


def test_a_paused_worker_loses_its_transaction_its_locks_and_its_turns(listen, add_worker):
    watcher, paused = add_worker(), add_worker()
    turn = paused.core.turns.begin(paused.admin, RunRequest(agent="assistant", prompt="Hi"), Turn())
    lock = paused.core.database.try_lock("channel")
    assert lock.is_held()
    with contextlib.ExitStack() as stack:
        stack.enter_context(pytest.raises(DatabaseDown))
        stack.enter_context(paused.core.database.write()).runs.get(turn.id)
        assert listen(watcher, 15)
    assert not lock.is_held()
    lock()
    until(lambda: watcher.core.database.try_lock("channel"))()
    end_deserted_turns(watcher.core.database)
    assert watcher.core.runs.get(watcher.admin, turn.id).error.code == "crashed"
