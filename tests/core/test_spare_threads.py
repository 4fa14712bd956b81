import contextvars
import queue
import threading

from copydesk import spare_threads


def test_work_never_waits_behind_work_that_hangs():
    together = threading.Barrier(41)
    for _ in range(3):  # With new threads, and then with those that are spare.
        for _ in range(40):
            spare_threads.begin("waiter", together.wait)
        assert together.wait(60) in range(41)


def test_work_sees_its_callers_context_and_leaves_none_behind():
    name, seen = contextvars.ContextVar("name", default="nobody"), queue.SimpleQueue()

    def work():
        seen.put(name.get())
        name.set("the last tool")

    for _ in range(3):
        spare_threads.begin("first", work)
        assert seen.get(timeout=60) == "nobody"
    name.set("Ann")
    spare_threads.begin("second", work)
    assert seen.get(timeout=60) == "Ann"
