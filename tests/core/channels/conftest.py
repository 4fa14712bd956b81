from dataclasses import dataclass, field
from typing import Annotated

import pytest

from copydesk import Channel, ChannelCommand, Conflict, Secret
from support.site import Desk, offering


@dataclass
class RadioSettings:
    frequency: int = 100
    key: Annotated[str, Secret] = ""
    listeners: list[str] = field(default_factory=list)
    is_loud: bool = False


class Radio:
    """A channel that only keeps its contexts for the test."""

    def __init__(self):
        self.contexts, self.fault = [], None
        tune = ChannelCommand(
            name="tune",
            summary="Tune.",
            argument="CODE",
            is_secret=True,
            run=lambda d, code: d.order("echo", code)["said"],
        )
        self.plugin = offering(
            channels=[
                Channel(
                    id=name,
                    name=name.title(),
                    settings=RadioSettings,
                    serve=self.serve,
                    restarts_for=["frequency"],
                    commands=[tune],
                )
                for name in ("radio", "pager")
            ]
        )

    @property
    def context(self):
        return self.contexts[-1]

    def serve(self, context):
        if self.fault:
            raise self.fault
        self.contexts.append(context)
        context.on_order("echo", lambda value: {"said": value})
        context.on_order("refuse", self._refuse)
        context.on_order("crash", lambda value: 1 / 0)
        context.report("on", frequency=context.settings.frequency)
        context.stopping.sleep(600)

    def _refuse(self, value):
        raise Conflict("Not now.", code="not_now")


@pytest.fixture
def radio():
    return Radio()


@pytest.fixture
def site(tmp_path, radio):
    with Desk(tmp_path / "home", plugins=[radio.plugin]) as opened:
        opened.add_user("guest")
        yield opened


@pytest.fixture
def open_site(tmp_path, radio, database_url):
    """Opens the same site again, as another process or a restart would, on each database in turn."""
    return lambda: Desk(tmp_path / "home", plugins=[radio.plugin], database_url=database_url)


@pytest.fixture
def desk(site):
    return site.core.workbench(site.admin).channel("radio")
