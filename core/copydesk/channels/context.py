"""The one object through which a running channel reaches the site."""

import contextlib
import dataclasses
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from copydesk.accounts.lookup import get_user
from copydesk.cancellation import Cancellation
from copydesk.channels import memos, settings, status
from copydesk.channels.callers import Caller, Switchboard
from copydesk.channels.channel import Channel
from copydesk.channels.orders import Handler
from copydesk.channels.pin import PinGate
from copydesk.channels.status import Report
from copydesk.errors import CopydeskError
from copydesk.speech.engine import Speech
from copydesk.speech.service import Voices
from copydesk.storage import Database
from copydesk.values import now
from copydesk.vault import Vault

S = TypeVar("S")


@dataclass(frozen=True, kw_only=True)
class Exchange:
    """The parts of the site that channels use."""

    database: Database
    vault: Vault
    board: Switchboard
    voices: Voices


class Reporter:
    def __init__(self, database: Database, channel: Channel[Any], start: str) -> None:
        self.latest = Report(phase=status.STARTING, start=start)
        self._database = database
        self._channel = channel
        self._in_order = threading.Lock()
        self._is_closed = False

    def tell(self, **news: Any) -> None:
        with self._in_order:
            if not self._is_closed:
                self._save(dataclasses.replace(self.latest, **news, at=now()))

    def close(self) -> None:
        """A thread that the channel has left behind must not speak for its successor."""
        with self._in_order:
            was_closed, self._is_closed = self._is_closed, True
            if not was_closed:
                self._save(Report())

    def fall_silent(self) -> None:
        """`close`, for one whose successor may be reporting already."""
        self._is_closed = True

    def _save(self, report: Report) -> None:
        self.latest = report
        with self._database.jot() as uow:
            status.save(uow, self._channel, report)


class ChannelContext(Generic[S]):
    """Any thread may use it. Most of it asks the database, so keep it off a path that cannot wait."""

    def __init__(
        self, exchange: Exchange, channel: Channel[S], reporter: Reporter, handlers: dict[str, Handler]
    ) -> None:
        self.stopping = Cancellation()
        self.pin = PinGate(exchange.database, exchange.vault)
        self._exchange = exchange
        self._database = exchange.database
        self._channel = channel
        self._reporter = reporter
        self._handlers = handlers

    @property
    def settings(self) -> S:
        """As they are now, with their secrets."""
        with self._database.read() as uow:
            return settings.own(uow, self._channel, self._exchange.vault)

    def amend(self, key: str, change: Callable[[Any], Any]) -> None:
        """Make a setting's new value from its present one, as to enrol someone."""
        with self._database.write() as uow:
            memos.take_turn(uow)
            value = settings.shown(uow, self._channel)[settings.spelled(self._channel, key)]
            settings.change(uow, self._channel, self._exchange.vault, {key: change(value)})

    def caller(self, username: str = "") -> Caller:
        """Name only a user whom an admin has tied to this caller. Anyone else is the chosen `user`."""
        with self._database.read() as uow:
            common = settings.stored(uow, self._channel).common
            user = get_user(uow, username) if username else settings.guest(uow, common)
        return Caller(self._exchange.board, user, common.agent, is_guest=not username)

    def speech(self) -> Speech:
        """Raises `Unavailable`."""
        return self._exchange.voices.open()

    def report(self, phase: str, detail: str = "", **facts: Any) -> None:
        """Say how it is doing: `on`, or a word of its own. `facts` are JSON values, and never secret."""
        self._reporter.tell(phase=phase, detail=detail, facts=facts, has_ended=False)

    @contextlib.contextmanager
    def busy(self, what: str) -> Iterator[None]:
        """Within it, a change that would restart the channel is refused. `what` is, say, "a call"."""
        self._reporter.tell(busy=what)
        try:
            yield
        finally:
            self._reporter.tell(busy="")

    def on_order(self, name: str, handler: Handler) -> None:
        """Carry out `desk.order(name, value)`, on a thread of its own and within 30 seconds."""
        self._handlers[name] = handler

    def recall(self, name: str) -> str:
        """What it has kept, or nothing. What was sealed under a key that is lost is nothing too."""
        with self._database.read() as uow:
            sealed = memos.read(uow, "kept", self._channel.id).get(name)
        with contextlib.suppress(CopydeskError):
            return self._exchange.vault.unseal(sealed, f"The channel's {name}") if sealed else ""
        return ""

    def keep(self, name: str, text: str) -> None:
        """Encrypted, for whichever process runs it next. An empty text is forgotten."""
        with self._database.write() as uow:
            memos.take_turn(uow)
            kept = memos.read(uow, "kept", self._channel.id) | {
                name: text and self._exchange.vault.seal(text)
            }
            memos.write(uow, "kept", self._channel.id, memo={key: v for key, v in kept.items() if v})
