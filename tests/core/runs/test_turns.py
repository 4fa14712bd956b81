import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from copydesk import Message
from copydesk.runs import turns
from copydesk.runs.run import RunRequest, Turn
from copydesk.testing import call
from copydesk.values import now
from copydesk_persistence.changesets import SqlChangeSets


def test_a_turn_whose_process_died_is_ended_truthfully(any_site, monkeypatch):
    core = any_site.core
    run = core.turns.begin(any_site.admin, RunRequest(agent="assistant", prompt="Hi"), Turn())
    turns.end_deserted_turns(core.database)
    assert core.runs.get(any_site.admin, run.id).status == "queued"
    monkeypatch.setattr(turns, "now", lambda: now() + timedelta(minutes=2))
    turns.end_deserted_turns(core.database)
    assert (core.turns.carry_out(run).error.code, any_site.model.requests) == ("crashed", [])


def test_turns_of_one_thread_that_stage_at_once_share_a_set_and_keep_no_conversation(any_site, monkeypatch):
    site, together, look = any_site, threading.Barrier(2), SqlChangeSets.pending_of

    def slow_look(self, conversation_id):
        found = look(self, conversation_id)
        if self._writing:
            with contextlib.suppress(threading.BrokenBarrierError):
                together.wait(1)  # If both get here, both have found none.
        return found

    def turn(path):
        request, said = RunRequest(agent="assistant", prompt=path), Turn(messages=[Message("user", path)])
        return site.core.turns.carry_out(site.core.turns.begin(site.admin, request, said, thread="t"))

    monkeypatch.setattr(SqlChangeSets, "pending_of", slow_look)
    site.model.respond(
        lambda r: (
            "Done." if r.messages[-1].role == "tool" else call("create_content", path=r.messages[-1].text)
        )
    )
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(turn, ["/a", "/b"]))
    assert [(each.pages, each.id) for each in site.sets.listing(site.admin).items] == [
        (2, runs[0].change_set_id)
    ]
    assert [run.turn.messages for run in runs] == [[], []]
