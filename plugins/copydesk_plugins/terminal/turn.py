"""One turn, from the user's message until its run has ended or is left waiting."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING
from uuid import UUID

from copydesk import CopydeskError
from copydesk_plugins.terminal.dialogs.question import Question
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.reply import Reply
from copydesk_plugins.terminal.server import Json
from copydesk_plugins.terminal.text import muted, plain

if TYPE_CHECKING:
    from copydesk_plugins.terminal.app import Terminal

SHOWN_LINES, SHOWN_CHARACTERS = 30, 3000


class Turn:
    def __init__(self, app: "Terminal") -> None:
        self._app = app
        self._conversation = app.conversation
        self._reply = Reply(app.transcript, app.activity)
        self._run_id = ""
        self._asked = ""
        self._question = ""
        """The name of the one that the run was last seen to wait for."""

    async def ask(self, text: str, files: dict[str, str]) -> None:
        self._asked, self._conversation.last_asked = text, (text, files)
        attached = muted("".join(f"\n+ {name}" for name in files.values()))
        self._app.transcript.note(plain(_shortened(text)) + attached, "asked")
        try:
            with self._showing():
                async with self._conversation.ask(text, list(files)) as chunks:
                    async for chunk in chunks:
                        self._take(chunk)
        except CopydeskError as error:
            if error.code == "unreachable" and self._run_id:
                self._conversation.cut_off_run_id = self._run_id
            raise
        await self.go_on()

    async def go_on(self) -> None:
        """Put the run's questions to the user, and tell how it ends."""
        app, conversation = self._app, self._conversation
        while True:
            run = await app.server.get(f"runs/{self._run_id}")
            if self._question and self._question != (run["waiting"] or {}).get("name"):
                await self._follow()  # It is answered, here or in the backoffice.
            elif not run["waiting"]:
                break
            else:
                self._question, conversation.waiting_run_id = run["waiting"]["name"], self._run_id
                self._offer_files()  # One of them may be what is to be approved.
                if not await app.dialog(Question(run)):
                    app.transcript.offer(run["waiting"]["text"], tr("Answer"), "/answer")
                    return
        self._offer_files()
        if run["changeSetId"]:
            await self._offer_review(run["changeSetId"])
        if run["error"] or run["status"] == "cancelled":
            raise CopydeskError(run["error"]["message"] if run["error"] else tr("Stopped."))
        conversation.remember(self._asked, self._reply.text)
        conversation.last_reply = self._reply.text or conversation.last_reply

    async def cancel(self) -> None:
        if self._run_id:
            self._stop_waiting()
            with contextlib.suppress(CopydeskError):  # Hanging up has cancelled it too.
                await self._app.server.post(f"runs/{self._run_id}/cancel")

    def _stop_waiting(self) -> None:
        self._question = self._conversation.waiting_run_id = ""
        self._app.transcript.withdraw("/answer")

    def _take(self, chunk: Json) -> None:
        if error := chunk.get("error"):
            raise CopydeskError(error["message"], code=error["code"])
        self._run_id = str(UUID(chunk["id"].removeprefix("chatcmpl-")))
        if event := chunk.get("event"):
            self._reply.take(event)
        for choice in chunk["choices"]:
            if text := choice["delta"].get("content"):
                self._reply.write(text)
        warnings = chunk.get("warnings", [])
        is_cut_off = any(choice["finish_reason"] == "length" for choice in chunk["choices"])
        for warning in warnings[:-1] if is_cut_off else warnings:  # The run's failure says that better.
            self._reply.warn(warning)

    async def _follow(self) -> None:
        """Show what the run does after its question."""
        question = self._question
        self._stop_waiting()
        server, is_new, before = self._app.server, False, self._reply.text
        with self._showing():
            async with server.events("GET", f"runs/{self._run_id}/events") as events:
                async for event in events:
                    if is_new:
                        self._reply.take(event)
                    is_new |= event["type"] == "run.waiting" and event["name"] == question
            output = (await server.get(f"runs/{self._run_id}"))["output"]
            if self._reply.text == before and isinstance(output, str):  # A workflow streams nothing.
                self._reply.write(output)

    @contextlib.contextmanager
    def _showing(self) -> Iterator[None]:
        self._app.activity.say(tr("Thinking…"))
        try:
            yield
        finally:
            self._reply.end_stretch()
            self._app.activity.say("")

    def _offer_files(self) -> None:
        if self._reply.files:
            offered = self._conversation.offered
            offered |= self._reply.files
            self._reply.files = {}
            text = tr("Files for you: {names}", names=", ".join(offered.values()))
            self._app.transcript.offer(text, tr("Save"), "/save")

    async def _offer_review(self, set_id: str) -> None:
        staged = await self._app.server.get(f"change-sets/{set_id}")
        self._conversation.change_set_id = set_id
        counts = tr("Changes: {changes} · Pages: {pages}", changes=staged["total"], pages=staged["pages"])
        is_pending = staged["status"] == "pending"
        state = tr("Nothing is changed until you apply it.") if is_pending else tr("Applied")
        self._app.transcript.offer(f"{counts}\n{state}", f"{tr('Review')} (F2)", "/review")


def _shortened(text: str) -> str:
    """All of a long paste is sent, but it need not fill the screen."""
    shown = "\n".join(text[:SHOWN_CHARACTERS].split("\n")[:SHOWN_LINES])
    return shown if shown == text else f"{shown}\n… {tr('Characters in all: {count}', count=len(text))}"
