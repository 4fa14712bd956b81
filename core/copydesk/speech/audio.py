"""What a user may ask of the site's speech engine: rights, limits and the audit log."""

import contextlib
import dataclasses
import threading
import time
from collections.abc import Iterator
from uuid import UUID

from copydesk.accounts.actor import Actor, Right
from copydesk.audit.entries import AuditEntry, AuditStatus
from copydesk.cancellation import Cancelled
from copydesk.errors import CopydeskError, InvalidInput, Throttled
from copydesk.speech.engine import Heard, Hearing, Speaking, Speech
from copydesk.speech.service import Voices
from copydesk.storage import Database

MAX_CHARACTERS = 4096
MAX_FILE_BYTES = 25_000_000
MAX_SECONDS = 1800
MAX_REQUESTS, MAX_REQUESTS_OF_A_USER = 8, 4


class Audio:
    """The sound of a `Hearing` that it is given is replaced by the file's, or by the microphone's."""

    def __init__(self, database: Database, voices: Voices) -> None:
        self._database, self._voices = database, voices
        self._lock = threading.Lock()
        self._served: list[UUID] = []

    def speak(self, actor: Actor, request: Speaking, kind: str) -> bytes:
        actor.require(Right.RUN)
        if not request.text.strip() or len(request.text) > MAX_CHARACTERS:
            fault = f"Must have 1 to {MAX_CHARACTERS:,} characters. Send a longer text in parts."
            raise InvalidInput(f"input: {fault}", errors={"input": [fault]})
        with self._serving(actor, "model.speak") as (speech, details):
            details["characters"] = len(request.text)
            return speech.encode(speech.speak(request), kind, request.cancellation)

    def transcribe(self, actor: Actor, file: bytes, manner: Hearing) -> tuple[Heard, float]:
        """With the length of the sound, in seconds."""
        actor.require(Right.RUN)
        with self._serving(actor, "model.hear") as (speech, details):
            sound = speech.decode(file, MAX_SECONDS, manner.cancellation)
            details["seconds"] = round(sound.seconds)
            return speech.hear(dataclasses.replace(manner, sound=sound)), sound.seconds

    def listen(self, actor: Actor, wait_seconds: float, manner: Hearing) -> Heard:
        actor.require(Right.RUN)
        actor.require(Right.ADMINISTER)
        with self._serving(actor, "model.listen") as (speech, details):
            sound = speech.record(wait_seconds, manner.cancellation)
            details["seconds"] = round(sound.seconds)
            if not sound.samples:
                return Heard("", manner.language)
            return speech.hear(dataclasses.replace(manner, sound=sound))

    @contextlib.contextmanager
    def _serving(self, actor: Actor, action: str) -> Iterator[tuple[Speech, dict[str, int]]]:
        speech, start = self._voices.open(), time.monotonic()
        entry = AuditEntry(
            kind="model",
            action=action,
            user_id=actor.id,
            user_name=actor.user.username,
            model_id=self._voices.engine_id,
        )
        with self._place(actor):
            try:
                yield speech, entry.details
            except Cancelled:
                entry = dataclasses.replace(entry, status=AuditStatus.CANCELLED)
                raise
            except Exception as error:
                code = error.code if isinstance(error, CopydeskError) else "error"
                entry = dataclasses.replace(entry, status=AuditStatus.FAILED, error_category=code)
                raise
            finally:
                entry = dataclasses.replace(entry, duration_ms=round((time.monotonic() - start) * 1000))
                with self._database.write() as uow:
                    uow.audit.save([entry])

    @contextlib.contextmanager
    def _place(self, actor: Actor) -> Iterator[None]:
        with self._lock:
            if len(self._served) >= MAX_REQUESTS or self._served.count(actor.id) >= MAX_REQUESTS_OF_A_USER:
                raise Throttled("Too many requests for speech are under way. Try again shortly.", 2)
            self._served.append(actor.id)
        try:
            yield
        finally:
            with self._lock:
                self._served.remove(actor.id)
