"""What a run waits for: an approval, an answer, or a larger budget."""

import json
from collections.abc import Iterable

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Button, Input, OptionList, Static

from copydesk_plugins.terminal.dialogs.dialog import Dialog, button
from copydesk_plugins.terminal.dialogs.form import number
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.server import Json
from copydesk_plugins.terminal.text import muted, plain

OWN_BUDGET = "The run's budget"
"""The name of the question when the budget is the one that was given with the run."""


class Question(Dialog[bool]):
    """Gives True once the server has the answer.

    It may open while the user types, so at first no key approves or chooses anything.
    """

    AUTO_FOCUS = ""

    def __init__(self, run: Json) -> None:
        self._run, self._asked = run, run["waiting"]
        self._reason = self._asked["reason"]
        self._limits = _larger_limits(run) if self._asked["name"] == OWN_BUDGET else []
        heading = tr("Approval needed") if self._reason == "approval" else tr("A question for you")
        super().__init__(f"{heading} · {run['feature']['alias']}")

    def body(self) -> ComposeResult:
        with VerticalScroll(classes="scrolling"):
            yield Static(plain(self._asked["text"], "bold"))
            if call := self._asked["call"]:
                yield Static(_arguments(call["arguments"]), classes="below")
        yield from (Horizontal(Static(plain(label)), field, classes="field") for label, field in self._limits)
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
        if self._limits:
            self.action_go_on()
        elif event.value.strip():
            self._answer(event.value)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._answer(self._asked["choices"][event.option_index])

    def action_approve(self) -> None:
        self._answer("approve")

    def action_deny(self) -> None:
        self._answer("deny")

    def action_go_on(self) -> None:
        if self._reason == "budget":
            self.attempt(self._resume)
        else:
            self._answer(next(iter(self._asked["choices"]), "resume"))

    async def _resume(self) -> None:
        budget = {field.name: number(field.value.strip(), label) for label, field in self._limits}
        await self._send("resume", {"budget": budget} if budget else {})

    def _answer(self, answer: str) -> None:
        self.attempt(lambda: self._send("answer", {"answer": answer, "name": self._asked["name"]}))

    async def _send(self, route: str, body: Json) -> None:
        await self.app.server.post(f"runs/{self._run['id']}/{route}", body)
        self.finish(True)


def _larger_limits(run: Json) -> list[tuple[str, Input]]:
    """Labelled fields that propose twice as much."""
    budget, usage = run["request"]["budget"] or {}, run["usage"]
    spending = (
        ("tokens", tr("Tokens"), usage["inputTokens"] + usage["outputTokens"]),
        ("cost", tr("Cost"), run["cost"] or 0),
    )
    return [
        (label, Input(str(round(2 * max(budget[key], spent), 6)), compact=True, name=key))
        for key, label, spent in spending
        if budget.get(key) is not None
    ]


def _arguments(arguments: Json) -> Content:
    """Whole, since they are what is approved."""
    return Content("\n").join(
        muted(f"{name}: ") + plain(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        for name, value in arguments.items()
    )
