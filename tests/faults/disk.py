"""A disk that can be filled without filling the machine's own."""

import contextlib
import errno
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psutil


class SmallDisk:
    kind = "a tmpfs, filled to its last byte"

    def __init__(self, path):
        self.path = path

    @contextlib.contextmanager
    def full(self, writers):
        ballast = self.path / "ballast"
        try:
            with ballast.open("wb", buffering=0) as file:
                for size in (1 << 24, 1 << 18, 1 << 12):
                    _write_until_full(file, bytes(size))
            yield
        finally:
            ballast.unlink()


class LimitedWriters:
    """For whoever may not mount. Writes fail with EFBIG instead of ENOSPC."""

    kind = "RLIMIT_FSIZE of 0 on every process"

    def __init__(self, path):
        self.path = path

    @contextlib.contextmanager
    def full(self, writers):
        _limit(writers(), 0)
        try:
            yield
        finally:
            _limit(writers(), "unlimited")


@contextlib.contextmanager
def disk(megabytes, *, may_mount=True):
    path = Path(tempfile.mkdtemp(prefix="faults-"))
    path.chmod(0o755)
    mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=755", "faults", path]
    is_mounted = may_mount and subprocess.run(mount, capture_output=True).returncode == 0
    try:
        yield SmallDisk(path) if is_mounted else LimitedWriters(path)
    finally:
        if is_mounted:
            subprocess.run(["umount", "--lazy", path], check=True)
        shutil.rmtree(path)


def _write_until_full(file, block):
    try:
        while os.write(file.fileno(), block):
            pass
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise


def _limit(pids, size):
    """Each parent before its children are listed, since new ones inherit it."""
    for pid in pids:
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            # As its owner, which for root's PostgreSQL is another user. It may have ended meanwhile.
            command = ["prlimit", f"--pid={pid}", f"--fsize={size}:"]
            subprocess.run(command, user=process.uids().real, stderr=subprocess.DEVNULL)
            _limit([child.pid for child in process.children()], size)
