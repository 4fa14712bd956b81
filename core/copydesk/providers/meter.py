"""What a model owes to the step that uses it."""

import contextlib
from dataclasses import dataclass, field
from typing import Any, Protocol

from copydesk.providers.chat import Usage
from copydesk.providers.link import ModelLink


@dataclass
class Receipt:
    """Filled in while a call is made, and logged when it ends."""

    usage: Usage = field(default_factory=Usage)
    response: str | None = None


class Meter(Protocol):
    def emit(self, event_type: str, /, **data: Any) -> None: ...

    def note(self, text: str) -> None: ...

    def allowance(self, link: ModelLink, expected: Usage) -> contextlib.AbstractContextManager[None]:
        """Entered only while every budget has something left."""

    def model_call(
        self, link: ModelLink, prompt: str | None
    ) -> contextlib.AbstractContextManager[Receipt]: ...
