"""One piece of a run's work, which succeeds or fails as a whole."""

from typing import TYPE_CHECKING, Any

from copydesk.accounts.actor import Decision
from copydesk.belongings.belongings import Belongings
from copydesk.cancellation import Cancellation
from copydesk.changesets.draft import Draft
from copydesk.definitions.reader import DefinitionReader
from copydesk.errors import CopydeskError
from copydesk.providers.chat import MAX_IMAGE_BYTES, Image
from copydesk.providers.model import Model
from copydesk.records.records import Records
from copydesk.records.store import Collection
from copydesk.runs.backstage import Backstage

if TYPE_CHECKING:
    from copydesk.belongings.holder import Holder
    from copydesk.belongings.lockers import Lockers
    from copydesk.subagents.members import Member


class Skip(Exception):
    """Raise it, with the reason, to pass over an item of a sweep without failing it."""


class Step(Belongings):
    """What a step's function works with. Its edits to `content` are staged only if it returns."""

    def __init__(self, content: Draft, backstage: Backstage) -> None:
        context = backstage.context
        self.content = content
        self.cancellation: Cancellation = context.journal.cancellation
        self.notes = backstage.notes
        self._backstage = backstage
        self._model = backstage.model(context.link) if context.link else None

    @property
    def model(self) -> Model:
        if self._model is None:
            raise CopydeskError("This workflow has no model. Remove `uses_model=False` from it.")
        return self._model

    @property
    def definitions(self) -> DefinitionReader:
        return self._backstage.context.definitions

    def member(self, agent: str, profile: str | None = None) -> "Member":
        """A standard agent that the run's user may use, perhaps with another profile of their choice."""
        from copydesk.subagents.members import member_of  # It is built on steps.

        return member_of(self, agent, profile)

    def records(self, collection: str) -> Records:
        """The user's. They are written at once, also by a step that fails, so choose keys that can repeat."""
        context = self._backstage.context
        owned = Collection(context.run.user_id, collection)
        refusal = "A rehearsal leaves nothing behind, so it cannot write records."
        return Records(context.database, owned, Decision(not context.turn.is_rehearsal, refusal))

    def image(self, path: str) -> Image | None:
        """A media item's picture, for a message. None unless it has a file that a model can take."""
        file = self.content.get(path).file
        if file is None or file.size > MAX_IMAGE_BYTES:
            return None
        stored = self._backstage.context.blobs.path(file.digest)
        return Image.of(stored.read_bytes()) if stored.is_file() else None

    def note(self, text: str) -> None:
        """Tell the reviewer something about this step."""
        self._backstage.note(text)

    def emit(self, event_type: str, /, **data: Any) -> None:
        """Add to the run's event log. If a crash repeats the step, the event is repeated too."""
        self._backstage.emit(event_type, **data)

    def read_outside(self, what: str) -> None:
        """Say that the model is about to see what strangers wrote, as `Outside.read` does for a tool."""
        self._backstage.context.exposure.note(what)

    def _held(self) -> "tuple[Lockers, Holder]":
        return self._backstage.context.lockers, self._backstage.context.holder


def backstage_of(step: Step) -> Backstage:
    """Not a method, because plugins see the step's methods."""
    return step._backstage
