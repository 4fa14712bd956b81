"""How a run uses its user's belongings, and hands back the files that it has made."""

import copy
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from copydesk.belongings.holder import Holder
from copydesk.conversations.conversation import FILE
from copydesk.errors import CopydeskError, Forbidden
from copydesk.providers.chat import Image
from copydesk.runs.exposure import UPLOAD
from copydesk.runs.run import ATTACHED, MADE, StepRecord

if TYPE_CHECKING:
    from copydesk.runs.context import RunContext

MAX_ATTACHMENTS = 20
MAX_READ_BYTES = 1_000_000
"""Reading a larger document's text would hold up the end of the run."""


class Rehearsed(Forbidden):
    """A tool that meets it counts as having worked."""

    def __init__(self) -> None:
        super().__init__("A rehearsal leaves nothing behind.")


class RunHolder(Holder):
    """One for each attempt, shared by its subagents."""

    def __init__(self, context: "RunContext") -> None:
        super().__init__(context.actor)
        self._context = context
        self._lock = threading.Lock()
        self._on_effect: Callable[[], None] | None = None

    def for_call(self, on_effect: Callable[[], None]) -> "RunHolder":
        holder = copy.copy(self)
        holder._on_effect = on_effect
        return holder

    def begin_effect(self) -> None:
        self.require_writing()
        if self._on_effect:
            self._on_effect()

    def require_writing(self) -> None:
        self._context.journal.cancellation.check()
        if self._context.turn.is_rehearsal:
            raise Rehearsed

    def is_trusted(self) -> bool:
        return not self._context.exposure.sources()

    def has_read_a_file(self) -> None:
        self._context.exposure.note(UPLOAD)

    def has_written(self, path: str) -> None:
        with self._lock:
            self._context.amend(
                MADE, lambda made: [*dict.fromkeys([*(made or ()), path])][: MAX_ATTACHMENTS + 1]
            )


def attach_made_files(context: "RunContext") -> None:
    """As the run has left them, or as they are while it waits. None is attached twice unchanged."""
    if not (made := context.latest(MADE)):
        return
    if len(made) > MAX_ATTACHMENTS:
        context.journal.warn(
            f"Only the first {MAX_ATTACHMENTS} files are attached. All are in the workspace."
        )
    attached = context.recorded[ATTACHED].output if ATTACHED in context.recorded else []
    workspace = context.lockers.workspace(Holder(context.actor))
    for path in made[:MAX_ATTACHMENTS]:
        context.journal.cancellation.check()
        try:
            if (file := workspace.find(path)) and file.size:
                data = workspace.read(path)
                reads = len(data) <= MAX_READ_BYTES or Image.of(data[:16]) is not None
                upload = context.uploads.take_handed(context.actor, path, data, reads=reads)
                if str(upload.id) not in attached:
                    attached = [*attached, str(upload.id)]
                    context.journal.emit(FILE, id=attached[-1], name=upload.file.name, size=upload.file.size)
                    context.journal.commit(StepRecord(name=ATTACHED, output=attached))
        except CopydeskError as error:
            context.journal.warn(f"{path} is in the workspace, but is not attached. {error.message}")
