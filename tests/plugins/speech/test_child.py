import contextlib
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from copydesk import Cancellation, Cancelled, ModelError
from copydesk_plugins.speech.child import Child
from support.services import until
from support.site import Desk
from support.speech import silence

CALL = "child.threads"


@pytest.fixture
def child():
    with contextlib.closing(Child(idle_seconds=600)) as opened:
        assert opened.ask(Cancellation(), CALL)
        yield opened


def test_an_idle_process_ends_and_another_starts_on_demand():
    child = Child(idle_seconds=0.05)
    for _ in range(2):
        answer = child.send(CALL)
        assert answer.result()
        until(lambda: child._process is None and not child._is_served)


def test_a_crash_fails_one_call_only(child):
    process = child._process
    process.send_signal(signal.SIGSTOP)
    answer = child.send(CALL)
    until(answer.running)
    process.kill()
    with contextlib.suppress(ModelError):  # Or it was seen to be dead before the call was sent.
        answer.result()
    assert child.ask(Cancellation(), CALL)
    assert child._process is not process


def test_a_call_that_hangs_is_ended(child):
    child._most_seconds = 0.05
    child._process.send_signal(signal.SIGSTOP)
    with pytest.raises(ModelError, match="stopped"):
        child.ask(Cancellation(), CALL)


def test_cancelling_returns_at_once_and_keeps_the_process(child):
    process, cancellation = child._process, Cancellation()
    process.send_signal(signal.SIGSTOP)
    until(child.send(CALL).running)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(child.ask, cancellation, CALL)
        until(child._jobs.qsize)
        cancellation.request()
        assert isinstance(waiting.exception(60), Cancelled)
    process.send_signal(signal.SIGCONT)
    assert child.ask(Cancellation(), CALL)
    assert child._process is process


def test_a_new_request_goes_before_the_rest_of_a_long_one(child):
    child._process.send_signal(signal.SIGSTOP)
    until(child.send(CALL).running)
    order = []
    for name, gives_way in (("long", True), ("first", False), ("second", False)):
        child.send(CALL, gives_way=gives_way).add_done_callback(lambda _, name=name: order.append(name))
    child._process.send_signal(signal.SIGCONT)
    until(lambda: len(order) == 3)
    assert order == ["first", "second", "long"]


def test_closing_a_site_ends_its_processes(tmp_path):
    with Desk(tmp_path) as site:
        speech = site.core.voices.open()
        speech.encode(silence(1), "mp3", Cancellation())
        process = speech._codecs._process
    until(lambda: process.returncode is not None)
    with pytest.raises(ModelError, match="stopping"):
        speech.encode(silence(1), "mp3", Cancellation())
