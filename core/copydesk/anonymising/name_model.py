"""What a provider implements to find people's names."""

import abc
from collections.abc import Sequence

from copydesk.providers.chat import ModelCall


class NameModel(abc.ABC):
    """It reads what must not leave, so it has to run on this machine. A site shares one between threads."""

    def prepare(self, call: ModelCall) -> None:  # noqa: B027
        """Do slow set-up, such as a download. Called as each run begins."""

    @abc.abstractmethod
    def find(self, passages: Sequence[str], call: ModelCall) -> list[list[str]]:
        """The names in each passage, as spelled there. Raise `ModelError` if it fails.

        A name's words are then hidden wherever they have a capital. Add one in lower case to hide that too.
        """

    def close(self) -> None:  # noqa: B027
        """Let go of weights."""
