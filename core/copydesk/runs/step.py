"""One piece of a run's work, which succeeds or fails as a whole."""

from typing import Any

from copydesk.cancellation import Cancellation
from copydesk.changesets.draft import Draft
from copydesk.definitions.reader import DefinitionReader
from copydesk.errors import CopydeskError
from copydesk.providers.chat import MAX_IMAGE_BYTES, Image
from copydesk.providers.model import Model
from copydesk.runs.backstage import Backstage


class Skip(Exception):
    """Raise it, with the reason, to pass over an item of a sweep without failing it."""


class Step:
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


def backstage_of(step: Step) -> Backstage:
    """Not a method, because plugins see the step's methods."""
    return step._backstage
