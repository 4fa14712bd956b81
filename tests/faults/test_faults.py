"""The short form: one fault of each kind. `scripts/faults` does as many as you like."""

import subprocess
import sys

import pytest

from faults.audit import audit
from faults.databases import DATABASES
from faults.disk import disk
from faults.ordeal import undergo

KINDS = {"kill server", "kill worker", "terminate", "pause", "fill disk"}
KINDS |= {"model timeout", "model 429", "model break"}
WRITER = """
import sys
for _ in sys.stdin:
    try:
        open(sys.argv[1], "ab", 0).write(bytes(65536))
        print("ok")
    except OSError:
        print("refused")
"""


@pytest.mark.parametrize("database", DATABASES)
def test_nothing_is_lost_doubled_or_half_done(database, tmp_path):
    ordeal = undergo(database, seed=1, logs=tmp_path)

    assert audit(ordeal.ledger, ordeal.site) == [], f"The processes' logs are in {tmp_path}."
    assert {fault.kind for fault in ordeal.faults} == KINDS | (
        {"restart database"} if database == "postgres" else set()
    )
    assert {"start", "edit", "deploy", "chat"} <= {
        write.verb for write in ordeal.ledger.writes if write.answer
    }


@pytest.mark.parametrize("may_mount", [True, False])
def test_a_full_disk_refuses_writes_until_it_is_freed(may_mount):
    with (
        disk(1, may_mount=may_mount) as space,
        subprocess.Popen(
            [sys.executable, "-uc", WRITER, space.path / "file"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        ) as process,
    ):

        def write():
            process.stdin.write(b"\n")
            return process.stdout.readline().strip()

        assert write() == b"ok"
        with space.full(lambda: [process.pid]):
            assert write() == b"refused"
        assert write() == b"ok"
