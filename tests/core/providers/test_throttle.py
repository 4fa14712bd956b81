import contextlib
import threading
import time
import types
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from copydesk import Cancellation, Cancelled, CopydeskError, Message, ModelError
from copydesk.definitions.lookup import get_record
from copydesk.inquiries.inquiry import Inquiry
from copydesk.inquiries.telling import Links
from copydesk.providers import ledger, model, throttle
from copydesk.providers.connections import CONNECTION
from copydesk.providers.throttle import Crowded, Throttles, Ticket
from copydesk.runs.run import Turn


def limited(site, **limits):
    site.change("connection", "scripted", limits=limits)
    return of_another_process(site)


def of_another_process(site):
    with site.core.database.read() as uow:
        return Throttles(site.core.database).of(uow, get_record(uow, CONNECTION, "scripted"))


def ticket(tokens=1, patience=None, run=None, model_id="m", **others):
    cancellation = run or Cancellation()
    return Ticket(cancellation=cancellation, model_id=model_id, tokens=tokens, patience=patience, **others)


def wait_for_it(gate, **options):
    """0 if the call is let through, and otherwise the seconds that it is told to wait."""
    try:
        with gate.turn(ticket(patience=0, **options)):
            return 0
    except Crowded as refusal:
        return refusal.retry_after


def until_waiting(gate, number):
    while True:
        with gate._writing, gate._lock:
            if len(gate._waiting) == number and not gate._has_news:
                return
        time.sleep(0.002)


@pytest.fixture
def clock(monkeypatch):
    hands = types.SimpleNamespace(now=1000.0)
    monkeypatch.setattr(throttle, "time", types.SimpleNamespace(time=lambda: hands.now))
    return hands


def test_a_sweep_keeps_to_the_calls_at_once(site):
    limited(site, concurrentCalls=2)
    for number in range(8):
        site.add_page(f"/{number}", title="Page")
    pair, room = threading.Barrier(2), threading.Semaphore(2)

    def reply(request):
        assert room.acquire(blocking=False)
        pair.wait(30)
        room.release()
        return "Read."

    site.model.respond(reply)
    assert site.run("assistant", "Read", each=["all"], concurrency=8)["items"]["done"] == 8


def test_no_minute_holds_more_requests_than_allowed(site, clock):
    gate = limited(site, requestsPerMinute=2)
    assert wait_for_it(gate) == 0
    clock.now += 20
    assert [wait_for_it(gate), wait_for_it(gate)] == [0, 40]
    clock.now += 40
    assert [wait_for_it(gate), wait_for_it(gate)] == [0, 20]


def test_tokens_count_as_they_were_used_and_a_huge_call_gets_a_minute_to_itself(site, clock):
    gate = limited(site, tokensPerMinute=1000)
    with gate.turn(estimate := ticket(900)):
        assert wait_for_it(gate, tokens=200) == 60
        estimate.tokens = 300
    assert [wait_for_it(gate, tokens=each) for each in (700, 1, 5000)] == [0, 60, 60]
    clock.now += 60
    assert wait_for_it(gate, tokens=5000) == 0


def test_a_sweep_leaves_room_in_the_minute_for_a_chat(site, clock):
    gate, sweep = limited(site, requestsPerMinute=8), Cancellation()

    def work():
        with contextlib.suppress(Cancelled):
            while True:
                with gate.turn(ticket(run=sweep)):
                    made.release()

    made, worker = threading.Semaphore(0), threading.Thread(target=work)
    worker.start()
    assert all(made.acquire(timeout=30) for _ in range(3))
    until_waiting(gate, 1)
    waits = [wait_for_it(gate) for _ in range(2)]
    early = made.acquire(blocking=False)
    waits.append(wait_for_it(gate))
    owed = made.acquire(timeout=30)
    until_waiting(gate, 1)
    sweep.request()
    worker.join()
    assert (waits, early, owed, made.acquire(blocking=False)) == ([0, 0, 0], False, True, False)


def test_chats_go_first_but_not_for_ever_and_runs_take_turns(site):
    gate, order, long, short = limited(site, concurrentCalls=1), [], Cancellation(), Cancellation()
    callers = [("long", ticket(run=long)) for _ in range(3)] + [("short", ticket(run=short))]
    callers += [("chat", ticket(patience=60)) for _ in range(4)]

    def take(name, own):
        with gate.turn(own):
            order.append(name)

    with ThreadPoolExecutor(len(callers)) as pool, gate.turn(ticket()):
        for number, caller in enumerate(callers, 1):
            pool.submit(take, *caller)
            until_waiting(gate, number)
    assert order == ["chat", "chat", "chat", "long", "chat", "short", "long", "long"]


def test_waiting_ends_on_cancellation_or_when_the_limit_is_lifted(site):
    gate, leaving = limited(site, concurrentCalls=1), Cancellation()

    def take(own):
        with gate.turn(own):
            return "through"

    with ThreadPoolExecutor(2) as pool, gate.turn(ticket()):
        left, stayed = pool.submit(take, ticket(run=leaving)), pool.submit(take, ticket())
        until_waiting(gate, 2)
        leaving.request()
        assert isinstance(left.exception(30), Cancelled)
        limited(site)  # As on another server.
        assert stayed.result(30) == "through"


def test_retry_after_pauses_the_other_callers_though_no_limit_is_set(site, clock):
    gate = limited(site)
    with pytest.raises(ModelError), gate.turn(ticket()):
        raise ModelError("Later.", code="rate_limited", retry_after=7)
    assert (wait_for_it(gate), wait_for_it(gate, model_id="other")) == (7, 7)
    assert wait_for_it(gate, model_id="other", is_fallback=True) == 0
    clock.now += 7
    assert wait_for_it(gate) == 0


def test_a_chat_that_finds_no_room_is_told_so_or_falls_back(site, add_model, monkeypatch):
    def chat():
        inquiry = Inquiry(agent="assistant", turn=Turn(messages=[Message("user", "Hi")]))
        return site.core.inquiries.answer(
            site.core.inquiries.accept(site.admin, inquiry), Links(""), Cancellation()
        )

    monkeypatch.setattr(model, "PATIENCE_SECONDS", 0.01)
    with limited(site, concurrentCalls=1).turn(ticket()):
        assert (chat().run.error.code, site.model.requests) == ("rate_limited", [])
        site.change("profile", "default", settings={"fallbackProfileIds": [add_model("spare").profile_id]})
        assert chat().text == "From spare."


def test_a_judge_on_the_same_connection_does_not_wait_for_the_call_that_it_judges(site):
    limited(site, concurrentCalls=1)
    rule = {"name": "Judge", "evaluatorId": "llm-judge", "phase": 1, "action": 0, "config": {}}
    site.change("agent", "assistant", guardrailIds=[site.define("guardrail", "judge", rules=[rule])])
    site.model.script("Hello.", '{"reason": "Fine.", "safety": 10}')
    assert site.run("assistant", "Hi")["output"] == "Hello."


def test_processes_share_the_minute_and_the_calls_at_once(site, clock):
    first = limited(site, concurrentCalls=1, requestsPerMinute=3, tokensPerMinute=1000)
    second = of_another_process(site)
    with first.turn(estimate := ticket(100)):
        assert wait_for_it(second) == 1
        estimate.tokens = 900
    clock.now += 10
    assert [wait_for_it(second, tokens=each) for each in (200, 50, 50, 0)] == [50, 0, 0, 50]
    assert wait_for_it(first, tokens=0) == 50


def test_a_pause_reaches_other_processes_and_costs_no_write_until_then(site, clock, monkeypatch):
    first, second = limited(site), of_another_process(site)
    with monkeypatch.context() as patch:
        for name in "read", "write", "jot":
            patch.setattr(site.core.database, name, None)
        assert [wait_for_it(first), wait_for_it(second)] == [0, 0]
    with pytest.raises(ModelError), first.turn(ticket()):
        raise ModelError("Later.", code="rate_limited", retry_after=7)
    clock.now += throttle.BEAT_SECONDS
    assert wait_for_it(second) == 6


def test_a_sweep_in_four_processes_is_one_caller(any_site, monkeypatch):
    site = any_site
    monkeypatch.setattr(ledger, "PLACE_KEPT_SECONDS", 600)
    monkeypatch.setattr(ledger, "CALLS_KEPT_SECONDS", 600)
    server, order = limited(site, concurrentCalls=1), []
    workers, large, small = [of_another_process(site) for _ in range(4)], uuid4(), uuid4()
    callers = [("large", worker, ticket(run_id=large)) for worker in workers * 2]
    callers += [("small", workers[0], ticket(run_id=small)) for _ in range(2)]
    callers += [("chat", server, ticket(patience=60))]

    def take(name, gate, own):
        with gate.turn(own):
            order.append(name)

    with ThreadPoolExecutor(len(callers)) as pool, server.turn(ticket()):
        for number, (name, gate, own) in enumerate(callers, 1):
            pool.submit(take, name, gate, own)
            until_waiting(gate, sum(each is gate for _, each, _ in callers[:number]))
    assert order == ["chat", "large", "small", "large", "small", *["large"] * 6]


def test_a_dead_process_loses_its_place_and_then_its_calls(site, clock):
    gate = limited(site, concurrentCalls=2)
    wish = ledger.Wish(model_id="m", tokens=1, is_attended=True, is_fallback=False)
    with site.core.database.write() as uow:
        left = ledger.Ledger()
        left.seat("dead", clock.now, 1, {"its run": wish})
        left.save(uow, get_record(uow, CONNECTION, "scripted").id)
    assert wait_for_it(gate) == 1
    clock.now += ledger.PLACE_KEPT_SECONDS + 1
    with gate.turn(ticket(patience=0)):
        assert wait_for_it(gate) == 1
        clock.now += ledger.CALLS_KEPT_SECONDS
        assert wait_for_it(gate) == 0


def test_while_the_database_is_away_a_chat_is_refused_and_background_work_waits(site, monkeypatch):
    gate = limited(site, concurrentCalls=1)

    def fail():
        raise CopydeskError("The database failed.", code="database")

    def take():
        with gate.turn(ticket()):
            return "through"

    with ThreadPoolExecutor(1) as pool:
        with monkeypatch.context() as patch, gate.turn(ticket()):
            waiting = pool.submit(take)
            until_waiting(gate, 1)
            patch.setattr(site.core.database, "jot", fail)
            assert wait_for_it(gate) == 1
        assert waiting.result(30) == "through"
