"""Opening web addresses, and nothing else, in the user's browser."""

import os
import subprocess
import sys
import threading

from copydesk_plugins.terminal.text import is_web_address, link
from copydesk_plugins.terminal.widgets.transcript import Transcript


def follow(transcript: Transcript, address: str) -> None:
    """A link's words need not be its address, so that is shown too."""
    if is_web_address(address):
        transcript.note(link(address), "aside")
        launch(address)


def launch(address: str) -> None:
    """In a process of its own, so that a browser's output cannot reach the screen."""
    opening = subprocess.Popen(
        [sys.executable, "-I", "-m", "webbrowser", "-t", address],
        env={name: value for name, value in os.environ.items() if name != "TERM"},  # Or it may choose lynx.
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    threading.Thread(target=opening.wait, daemon=True).start()
