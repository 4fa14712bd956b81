"""Telling the site how the telephone is doing, without holding up its packets."""

import asyncio
import contextlib
import dataclasses
from dataclasses import dataclass
from typing import Any

from copydesk import ChannelContext, CopydeskError
from copydesk_plugins.telephone.background import Errands, in_thread
from copydesk_plugins.telephone.settings import SipSettings


@dataclass(frozen=True, kw_only=True)
class State:
    listening: str
    is_registering: bool
    is_registered: bool = False
    fault: str = ""
    """Why the provider cannot be used."""
    call: dict[str, str | int] | None = None
    last_call: str = ""

    @property
    def phase(self) -> str:
        if self.call:
            return "call"
        return "unreg" if self.fault else "conn" if self.is_registering else "on"


class Status:
    def __init__(self, context: ChannelContext[SipSettings], errands: Errands, state: State) -> None:
        self._context = context
        self._errands = errands
        self._state = state
        self._told: State | None = None
        self._in_order = asyncio.Lock()
        self._busy = contextlib.ExitStack()
        self._is_busy = False

    def change(self, **news: Any) -> None:
        self._state = dataclasses.replace(self._state, **news)
        self._errands.start(self.tell())

    async def tell(self) -> None:
        """A call goes on though the database misses a beat."""
        async with self._in_order:
            if (state := self._state) != self._told:
                with contextlib.suppress(CopydeskError):
                    await in_thread(self._write, state)
                    self._told = state

    def _write(self, state: State) -> None:
        if state.call and not self._is_busy:
            self._busy.enter_context(self._context.busy("a call"))
        elif not state.call:
            self._busy.close()
        self._is_busy = bool(state.call)
        self._context.report(
            state.phase,
            state.fault,
            listening=state.listening,
            registered=state.is_registered,
            call=state.call,
            lastCall=state.last_call,
        )
