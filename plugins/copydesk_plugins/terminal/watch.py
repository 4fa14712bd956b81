"""Keeping the bars true, and finding the server again when it has been away."""

import asyncio
import contextlib
from typing import TYPE_CHECKING

from copydesk import CopydeskError
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.server import Json

if TYPE_CHECKING:
    from copydesk_plugins.terminal.app import Terminal

LOOKING_SECONDS, SEEKING_SECONDS = 2, 0.5


class Watch:
    def __init__(self, app: "Terminal") -> None:
        self.channels: Json = {}
        """As the local socket describes them."""
        self.uploads: list[Json] = []
        self.is_known = asyncio.Event()
        """Set after the first look. Until then, nobody knows which words of a command are secret."""
        self._app = app
        self._is_lost = False

    async def keep_watching(self) -> None:
        await self._look_at_everything()
        self.is_known.set()
        if self._app.composer.palette.suggestions:
            self._app.composer.suggest_again()
        while True:
            await asyncio.sleep(LOOKING_SECONDS)
            try:
                await self._look()
            except CopydeskError as error:
                if error.code == "unreachable":
                    await self._wait_for_server()

    async def catch_up(self) -> None:
        """After something that the user did."""
        self.show()
        with contextlib.suppress(CopydeskError):
            await self._app.conversation.measure()
            await self._look()

    async def list_uploads(self) -> list[Json]:
        self.uploads = list((await self._app.server.get("/v1/files", limit=200))["data"])
        return self.uploads

    def show(self) -> None:
        app = self._app
        app.activity.attached = list(app.conversation.attachments.values())
        app.activity.refresh()
        if self._is_lost:
            app.status_bar.show_lost()
        else:
            app.status_bar.show(app.conversation, self.channels)

    async def _look(self) -> None:
        server = self._app.server
        self.channels = await server.ask("channels")
        pending = await server.get("change-sets", status="pending", take=1)
        waiting = await server.get("runs", status="waiting", take=1)
        self._app.menu_bar.count(pending["total"], waiting["total"])
        self.show()

    async def _look_at_everything(self) -> None:
        try:
            self.channels = await self._app.server.ask("channels")
            await self._app.conversation.look()
            await asyncio.gather(self.list_uploads(), self._look())
        except CopydeskError as error:
            self._app.transcript.note(error.message, "failure")

    async def _wait_for_server(self) -> None:
        app, self._is_lost = self._app, True
        app.transcript.note(tr("The server has gone. This attaches again when it is back."), "warning")
        self.show()
        while self._is_lost:
            await asyncio.sleep(SEEKING_SECONDS)
            with contextlib.suppress(CopydeskError):  # The settings may be in the middle of an edit.
                self._is_lost = not await app.server.attach_again()
        await self._look_at_everything()
        app.transcript.note(tr("Attached again, at {origin}.", origin=app.server.origin), "success")
