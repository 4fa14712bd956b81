"""The lines around the transcript: the menus, what is going on, and the status."""

import itertools

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from copydesk_plugins.terminal.conversation import Conversation
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.server import Json
from copydesk_plugins.terminal.text import clicking, muted, one_line, plain

_USUAL_CHANNELS = ("sip", "telegram")
_PHASE_COLOURS = {"on": "$success", "off": "$text-muted", "err": "$error"}
_DOT = muted(" · ")


class MenuTitle(Static):
    def __init__(self, title: str, number: int) -> None:
        super().__init__(plain(title))
        self._number = number

    async def on_click(self) -> None:
        await self.run_action(f"app.menu({self._number})")


class MenuBar(Horizontal):
    def __init__(self, titles: list[str]) -> None:
        super().__init__()
        self.titles = [MenuTitle(title, number) for number, title in enumerate(titles)]
        self._waiting = Static(id="waiting")

    def compose(self) -> ComposeResult:
        yield Static("¶ Copydesk", id="brand")
        yield from self.titles
        yield self._waiting

    def count(self, change_sets: int, questions: int) -> None:
        parts = [
            (change_sets, tr("To review: {count}", count=change_sets), "/changes"),
            (questions, tr("To answer: {count}", count=questions), "/answer"),
        ]
        shown = (plain(text).stylize(clicking("command", command)) for count, text, command in parts if count)
        self._waiting.update(Content("  ").join(shown))


class Activity(Static):
    """What is under way, or else what goes with the next message."""

    def __init__(self) -> None:
        super().__init__()
        self.doing = ""
        self.warning = ""
        self.attached: list[str] = []
        self._frames = itertools.cycle("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

    def on_mount(self) -> None:
        self._spinning = self.set_interval(0.12, self.refresh, pause=True)

    def say(self, doing: str) -> None:
        self.doing = one_line(doing)
        (self._spinning.resume if doing else self._spinning.pause)()
        self.refresh()

    def render(self) -> Content:
        if self.warning:
            return plain(self.warning, "$warning")
        if self.doing:
            spinner = plain(next(self._frames), "$primary")
            return Content.assemble(spinner, " ", plain(self.doing), _DOT, plain(tr("Ctrl+C stops")))
        return plain(tr("Attached: {names}", names=", ".join(self.attached)) if self.attached else "")


class StatusBar(Static):
    def show(self, conversation: Conversation, channels: Json) -> None:
        llm, window = conversation.llm, conversation.llm.get("context_window")
        tokens = llm.get("history_tokens_estimate", 0)
        fill = f"{_short(tokens)}/{_short(window) if window else '?'}"
        parts = [
            _opening("/model", one_line(llm.get("provider") or tr("No provider"), 20)),
            _opening("/agent", one_line(conversation.agent, 20)),
            _opening("/tools", tr("tools {count}", count=len(conversation.ticked))),
            plain(tr("tokens {fill}", fill=fill), "$warning" if window and tokens > 0.8 * window else ""),
            *(
                _phase(key, channel["status"]["phase"])
                for key, channel in sorted(channels.items())
                if key in _USUAL_CHANNELS or channel["status"]["enabled"]
            ),
        ]
        self.update(_DOT.join(parts))

    def show_lost(self) -> None:
        self.update(plain(f"● {tr('Waiting for the server…')}", "$error"))


def _opening(command: str, text: str) -> Content:
    return plain(text).stylize(clicking("command", command))


def _phase(channel: str, phase: str) -> Content:
    name = "SIP" if channel == "sip" else channel.capitalize()
    return plain(f"{name} {phase}", _PHASE_COLOURS.get(phase, "$warning"))


def _short(count: int) -> str:
    if count < 1000:
        return str(count)
    return f"{count / 1000:.1f}k" if count < 10_000 else f"{count / 1000:.0f}k"
