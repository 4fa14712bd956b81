"""Watching a run from the terminal."""

import signal
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

from copydesk.accounts.actor import Actor
from copydesk.runs.run import Event, Run, RunStatus
from copydesk.site import Site
from copydesk_web.cli.base import FAILED
from copydesk_web.cli.output import harmless, show, tell
from copydesk_web.cli.run_report import advise, asked, report
from copydesk_web.cli.syncing import push_what_is_due


@dataclass(frozen=True)
class Narrator:
    """A plugin's command, which says in its own words how a run goes and what came of it."""

    on_event: Callable[[dict[str, Any]], None]
    report: Callable[[], None]


class _Display:
    """Progress bars on a terminal, and a line for each slow task elsewhere."""

    def __init__(self, run: Run, *, streams: bool) -> None:
        self.streamed = ""
        self._streams = streams
        self._console = Console(stderr=True)
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TextColumn("{task.fields[amount]}"),
            TimeRemainingColumn(),
            console=self._console,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._tasks: dict[str, TaskID] = {}
        self._total = run.items.total
        self._finished = run.items.done + run.items.failed + run.items.skipped

    def take(self, event: Event) -> None:
        data = event.data
        match event.type:
            case "items" | "item.done" | "item.failed" | "item.skipped":
                self._total += data.get("total", 0)
                self._finished += event.type != "items"
                self._move("Pages", self._finished, self._total, f"{self._finished:,} of {self._total:,}")
            case "progress":
                if data["what"] not in self._tasks and self._bars.disable:
                    tell(f"{data['what']}…")
                self._move(data["what"], data["done"], data["total"], f"{data['done'] / 1e6:,.0f} MB")
            case "warning":
                self.say(f"Warning: {data['message']}")
            case "retry" | "tool.call" if self._total == 0:
                self._end_line()
                self.say(f"Trying again. {data['message']}" if event.type == "retry" else f"· {data['name']}")
            case "text" if self._streams:
                self._bars.stop()
                self.streamed += data["text"]
                show(data["text"], end_line=False)

    def close(self) -> str:
        """Return the text that was streamed last."""
        if not self._bars.disable:
            self._bars.stop()
        streamed = self.streamed
        self._end_line()
        return streamed

    def _move(self, what: str, done: int, total: int | None, amount: str) -> None:
        if what not in self._tasks:
            self._tasks[what] = self._bars.add_task(harmless(what), amount=amount)
            self._bars.start()
        unfinished = total is None or done < total
        self._bars.update(self._tasks[what], completed=done, total=total, amount=amount, visible=unfinished)

    def say(self, text: str) -> None:
        self._console.print(harmless(text), markup=False, highlight=False, emoji=False, soft_wrap=True)

    def _end_line(self) -> None:
        if self.streamed:
            show()
        self.streamed = ""


def see_through(site: Site, admin: Actor, run: Run, as_json: bool, narrator: Narrator | None = None) -> None:
    """Follow a run. This process carries it out, unless a server or worker does."""
    previous = signal.signal(signal.SIGTERM, lambda *_: sys.exit(FAILED))
    try:
        streamed = _follow(site, admin, run, as_json, narrator)
        while (run := site.runs.get(admin, run.id)).waiting and sys.stdin.isatty() and not as_json:
            if run.waiting.reason in ("budget", "pause"):
                break
            choices = click.Choice(run.waiting.choices) if run.waiting.choices else None
            answer = click.prompt(harmless(asked(run.waiting)), type=choices, err=True)
            run = site.runs.answer(admin, run.id, answer, run.waiting.name)
            streamed = _follow(site, admin, run, as_json, narrator)
    except KeyboardInterrupt:
        run, streamed = site.runs.cancel(admin, run.id), ""
    except SystemExit:  # Closing the site puts the run back in the queue.
        tell(f"Stopped. To go on with the run: copydesk runs resume {str(run.id)[:8]}")
        raise
    finally:
        signal.signal(signal.SIGTERM, previous)
    if narrator:
        narrator.report()
        advise(site, admin, run)
    else:
        report(site, admin, run, as_json, streamed)
    push_what_is_due(site)
    site.webhooks.send_about_runs()
    if run.status in (RunStatus.FAILED, RunStatus.CANCELLED):
        click.get_current_context().exit(FAILED)


def _follow(site: Site, admin: Actor, run: Run, as_json: bool, narrator: Narrator | None) -> str:
    if run.status.is_under_way:
        site.worker.start(runs_only=True)
    # A pipe gets only the final reply: text that is streamed cannot be taken back after a retry.
    display = _Display(run, streams=sys.stdout.isatty() and not (as_json or narrator))
    try:
        for events in site.runs.follow(admin, run.id, run.last_event):
            for event in events:
                display.take(event)
                if narrator:
                    narrator.on_event(event.data | {"type": event.type})
                elif event.type == "notice":
                    display.say(f"Notice: {event.data.get('text')}")
    finally:
        streamed = display.close()
    return streamed
