"""What a run waits for: an approval, an answer, or a larger budget."""

import json
from collections.abc import Iterable

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Button, Input, OptionList, Static

from copydesk_plugins.terminal.dialogs.dialog import Dialog, button
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.server import Json
from copydesk_plugins.terminal.text import muted, plain


class Question(Dialog[bool]):
    """Gives True once the server has the answer.

    It may open while the user types, so at first no key approves or chooses anything.
    """

    AUTO_FOCUS = ""

    def __init__(self, run: Json) -> None:
        self._run, self._asked = run, run["waiting"]
        self._reason = self._asked["reason"]
        heading = tr("Approval needed") if self._reason == "approval" else tr("A question for you")
        super().__init__(f"{heading} · {run['feature']['alias']}")

    def body(self) -> ComposeResult:
        with VerticalScroll(classes="scrolling"):
            yield Static(plain(self._asked["text"], "bold"))
            if call := self._asked["call"]:
                yield Static(_arguments(call["arguments"]), classes="below")
        if self._reason != "question":
            return
        if self._asked["choices"]:
            choices = OptionList(*map(plain, self._asked["choices"]), id="answer")
            choices.highlighted = None
            yield choices
        else:
            yield Input(placeholder=tr("Your answer"), id="answer", compact=True)

    def buttons(self) -> Iterable[Button]:
        if self._reason == "approval":
            yield button(tr("Deny"), "deny")
            yield button(tr("Approve"), "approve", is_main=True)
        elif self._reason != "question":
            yield button(tr("Go on"), "go_on", is_main=True)
        yield button(tr("Later"), "close")

    def on_mount(self) -> None:
        self.query("#answer, .scrolling").last().focus()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.value.strip():
            self._answer(event.value)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._answer(self._asked["choices"][event.option_index])

    def action_approve(self) -> None:
        self._answer("approve")

    def action_deny(self) -> None:
        self._answer("deny")

    def action_go_on(self) -> None:
        if self._reason == "budget":
            self._send("resume", {})
        else:
            self._answer(next(iter(self._asked["choices"]), "resume"))

    def _answer(self, answer: str) -> None:
        self._send("answer", {"answer": answer, "name": self._asked["name"]})

    def _send(self, route: str, body: Json) -> None:
        async def send() -> None:
            await self.app.server.post(f"runs/{self._run['id']}/{route}", body)
            self.finish(True)

        self.attempt(send)


def _arguments(arguments: Json) -> Content:
    """Whole, since they are what is approved."""
    return Content("\n").join(
        muted(f"{name}: ") + plain(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        for name, value in arguments.items()
    )
