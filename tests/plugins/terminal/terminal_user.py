"""Someone at the terminal UI, who sees only its screen."""

import asyncio
import contextlib
import time

from textual import events
from textual.widgets import Button, Input

from copydesk import LocalServer
from copydesk_plugins.terminal.app import Terminal
from copydesk_plugins.terminal.server import Server


@contextlib.asynccontextmanager
async def seated(home, size=(100, 40), agent=None):
    app = Terminal(Server(LocalServer.find(home.path)))
    async with app.run_test(size=size) as pilot:
        user = User(app, pilot)
        await user.until(app.site.is_known.is_set)
        if agent:
            await user.enter(f"/agent {agent}")
            await user.sees(f"Agent: {agent}")
        yield user


class User:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def draft(self):
        return self.app.composer.text

    async def until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, f"still waiting, with this on the screen:\n{self.screen}"
            await asyncio.sleep(0.02)
        return value

    async def sees(self, *texts):
        await self.until(lambda: all(text in " ".join(self.screen.split()) for text in texts))

    async def sees_no(self, text):
        await self.until(lambda: text not in self.screen)

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def type(self, text):
        """As a paste, since the pilot waits after every key."""
        self.app.post_message(events.Paste(text))
        await self.pilot.pause()

    async def enter(self, text):
        await self.type(text)
        await self.press("enter")

    async def ask(self, text):
        """Returns once the turn has ended."""
        before = self.app.work.turn
        await self.enter(text)
        await self.until(lambda: self.app.work.turn is not before and not self.app.work.is_busy)

    async def click(self, text):
        """On the last place where it is shown."""
        await self.sees(text)
        await self.pilot.pause()
        y, line = [each for each in enumerate(self.screen.splitlines()) if text in each[1]][-1]
        await self.pilot.click(offset=(line.rindex(text), y))

    async def push(self, label):
        """A button of the dialog on top."""

        def shown():
            return [
                each for each in self.app.screen.query(Button) if each.label == label and each.region.area
            ]

        await self.until(shown)
        await self.pilot.pause()
        await self.pilot.click(shown()[0])

    async def fill(self, values):
        await self.until(lambda: self.app.screen.query(Input))
        for each in self.app.screen.query(Input):
            each.value = values.get(each.name, each.value)
        await self.press("enter")

    async def is_back(self):
        await self.until(lambda: len(self.app.screen_stack) == 1 and self.app.composer.has_focus)


def heard(served):
    """What the model was last given, but for the system text."""
    return [each["content"] for each in served.model.requests[-1]["messages"] if each["role"] != "system"]


def latest_run(served):
    return served.api("GET", "runs?take=1")["items"][0]
