"""Reading aloud and dictating, by the server's speech routes."""

import asyncio
import contextlib
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from copydesk import CopydeskError
from copydesk_plugins.terminal import disk, player
from copydesk_plugins.terminal.language import tr

if TYPE_CHECKING:
    from copydesk_plugins.terminal.app import Terminal

FOLDER = "spoken"


async def read_aloud(app: "Terminal", text: str) -> None:
    from copydesk_plugins.terminal.widgets.markdown import words_of  # Not needed to start.

    if not (words := text or words_of(app.conversation.last_reply)):
        raise CopydeskError(tr("Write: {usage}", usage="/tts TEXT"))

    async def speak() -> None:
        app.activity.say(tr("Speaking…"))
        body = {"input": words, "response_format": "wav"}
        sound = await app.server.download("POST", "/v1/audio/speech", json=body)
        path, is_kept = disk.save(app.server.home / FOLDER, "speech.wav", sound), False
        try:
            is_kept = not await _play(path)
        finally:
            if not is_kept:
                path.unlink(missing_ok=True)
        if is_kept:
            app.transcript.note(f"{tr('No sound can be played here.')} {tr('Saved as {path}', path=path)}")

    app.work.occupy(speak)


async def dictate(app: "Terminal", language: str) -> None:
    async def listen() -> None:
        app.activity.say(tr("Listening…"))
        heard = await app.server.post("/v1/voice/listen", {"lang": language or None})
        app.composer.put(f"{app.composer.text} {heard['text']}".strip())

    app.work.occupy(listen)


async def _play(path: Path) -> bool:
    quiet = subprocess.DEVNULL
    playing = await asyncio.create_subprocess_exec(
        sys.executable, "-P", player.__file__, path, stdin=quiet, stdout=quiet, stderr=quiet
    )
    try:
        return await playing.wait() == 0
    finally:
        with contextlib.suppress(ProcessLookupError):
            playing.kill()
