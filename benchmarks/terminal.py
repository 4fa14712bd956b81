"""How soon the terminal UI is ready beside a running server: `python benchmarks/terminal.py`."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time

from measuring import COPYDESK, Site, new_site, report

ROUNDS = 7
ROWS, COLUMNS = 40, 120


def launch(site: Site) -> tuple[float, float]:
    """The seconds until a typed word is on the screen, and until the status bar is too."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
    env, shown = site.env | {"TERM": "xterm-256color", "LANGUAGE": "en"}, bytearray()
    start = time.perf_counter()

    def seconds_until(text: bytes) -> float:
        while text not in shown:
            assert select.select([ours], [], [], 30)[0], f"{text!r} was never shown: {shown[-2000:]!r}"
            shown.extend(os.read(ours, 65_536))
        return time.perf_counter() - start

    command: list[str | os.PathLike[str]] = [COPYDESK, "--port", str(site.port)]
    with subprocess.Popen(command, env=env, stdin=theirs, stdout=theirs, stderr=theirs) as ui:
        try:
            seconds_until(b"sk something")  # The cursor is on its first letter.
            os.write(ours, b"quokka")
            return seconds_until(b"quokka"), seconds_until(b"tokens")
        finally:
            ui.kill()
            os.close(ours)
            os.close(theirs)


def main() -> bool:
    with new_site(COPYDESK_EMBEDDINGS="off") as site, site.serving():
        launch(site)  # Python compiles the modules once.
        typing, status = zip(*(launch(site) for _ in range(ROUNDS)), strict=True)
    return all(
        [
            report("Terminal UI takes input", list(typing), "s", 1),
            report("Terminal UI shows its status", list(status), "s", 1),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main())
