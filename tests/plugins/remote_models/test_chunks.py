import contextlib
import http.client
import itertools
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copydesk import ModelCall
from copydesk_plugins.remote_models.http import bursts
from copydesk_plugins.remote_models.http.bursts import in_bursts
from copydesk_plugins.remote_models.http.chunks import dechunked


def framed(chunks, end=b"0\r\n\r\n"):
    return b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks) + end


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from([b"\r\n", b"0\r\n\r\n", b"a", b"data: x\n\n" * 3])), st.sets(st.integers(0, 200))
)
def test_chunks_read_alike_wherever_the_reads_end(chunks, cuts):
    wire = framed(chunks)
    reads = [wire[start:end] for start, end in itertools.pairwise([0, *sorted(cuts), None])]
    assert b"".join(dechunked(filter(None, reads))) == b"".join(chunks)


def test_extensions_and_trailers_are_skipped_and_nothing_is_read_past_the_end():
    reads = iter([b"2;x=y\r\nab\r\n0\r\nTrailer: 1\r\n\r\n", b"never asked for"])
    assert (list(dechunked(reads)), list(reads)) == ([b"ab"], [b"never asked for"])


@pytest.mark.parametrize("end", [b"", b"5\r\n", b"zz\r\n", b"-1\r\n"])
def test_broken_framing_gives_what_came_before_and_then_fails(end):
    pieces = dechunked([framed([b"ab"], end)])
    assert next(pieces) == b"ab"
    with pytest.raises(http.client.IncompleteRead):
        next(pieces)


def test_text_that_arrived_together_goes_on_together_before_more_is_waited_for():
    told = []

    def arriving():
        yield b"abc"
        assert told == ["a", "bc"]
        yield b"de"

    with in_bursts(arriving(), ModelCall(on_text=told.append)) as (pieces, call):
        for piece in pieces:
            for letter in piece.decode():
                call.on_text(letter)
    assert told == ["a", "bc", "de"]


@pytest.mark.parametrize(("others", "pauses"), [(0, []), (59, []), (149, [0.1, 0.1])])
def test_after_the_first_text_tokens_gather_if_they_come_too_fast_for_so_many_streams(
    monkeypatch, others, pauses
):
    slept, clock = [], itertools.count(step=0.05)
    monkeypatch.setattr(bursts, "time", SimpleNamespace(monotonic=clock.__next__, sleep=slept.append))
    with contextlib.ExitStack() as crowd:
        for _ in range(others):
            crowd.enter_context(in_bursts([], ModelCall()))
        with in_bursts([b"", b"a", b"b"], ModelCall()) as (pieces, call):
            for piece in filter(None, pieces):
                call.on_text(piece.decode())
    assert slept == pauses
