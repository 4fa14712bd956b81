"""What a tool's context, a workflow's step and a workbench all reach for their user."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from copydesk.belongings.holder import Holder
    from copydesk.belongings.lockers import Lockers
    from copydesk.belongings.network import Network
    from copydesk.belongings.secrets import Secrets
    from copydesk.workspaces.workspace import Workspace


class Belongings:
    def _held(self) -> "tuple[Lockers, Holder]":
        raise NotImplementedError

    @functools.cached_property
    def workspace(self) -> "Workspace":
        lockers, holder = self._opened()
        return lockers.workspace(holder)

    @property
    def secrets(self) -> "Secrets":
        lockers, holder = self._opened()
        return lockers.secrets(holder)

    @property
    def network(self) -> "Network":
        return self._held()[0].network()

    def folder(self, name: str) -> Path:
        """Your plugin's own for this user, as for a cache. It is not in the workspace, and goes with them."""
        lockers, holder = self._opened()
        return lockers.plugin_folder(holder, name)

    def markdown_of(self, name: str, data: bytes) -> str:
        """A document's text, as an attachment's is read. The name's suffix says what kind it is."""
        return self._held()[0].markdown(name, data)

    def _opened(self) -> "tuple[Lockers, Holder]":
        lockers, holder = self._held()
        holder.require_reading()
        return lockers, holder
