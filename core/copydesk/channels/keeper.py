"""Running each channel that is switched on, in one process of the site."""

import contextlib
import logging
import threading
import time
from collections.abc import Mapping
from typing import Any

from copydesk import locks
from copydesk.cancellation import Cancellation, Cancelled
from copydesk.channels import settings, status
from copydesk.channels.channel import Channel
from copydesk.channels.context import ChannelContext, Exchange, Reporter
from copydesk.channels.orders import Handler, Mailbox
from copydesk.errors import CopydeskError
from copydesk.storage import Lock
from copydesk.values import now

LOOK_SECONDS = 0.2
STOP_SECONDS = 8
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 2, 300

log = logging.getLogger(__name__)


class Keeper:
    """Every server and worker has one. Whichever gets a channel's lock runs it, and the others stand by."""

    def __init__(self, exchange: Exchange, channels: Mapping[str, Channel[Any]]) -> None:
        self._exchange = exchange
        self._channels = channels
        self._shifts: dict[str, _Shift] = {}

    def look(self, stopping: Cancellation) -> None:
        self._shifts = {key: shift for key, shift in self._shifts.items() if shift.is_alive()}
        idle = [each for each in self._channels.values() if each.id not in self._shifts]
        with self._exchange.database.read() as uow:
            stored = {each.id: settings.stored(uow, each) for each in idle}
        for channel in (each for each in idle if stored[each.id].values.get("enabled")):
            if lock := self._exchange.database.try_lock(_lock_name(channel)):
                shift = _Shift(self._exchange, channel, stored[channel.id].start, lock, stopping)
                self._shifts[channel.id] = shift
                shift.start()

    def close(self) -> None:
        """Once the worker has stopped."""
        for shift in self._shifts.values():
            shift.join(STOP_SECONDS + 1)


class _Shift(threading.Thread):
    """Holds a channel's lock and passes on its orders, until its settings call for a new start."""

    def __init__(
        self,
        exchange: Exchange,
        channel: Channel[Any],
        start: str,
        lock: Lock,
        stopping: Cancellation,
    ) -> None:
        super().__init__(name=f"channel-{channel.id}", daemon=True)
        self._database = exchange.database
        self._channel = channel
        self._lock: Lock | None = lock
        self._sure_at = time.monotonic()
        self._stopping = stopping
        self._handlers: dict[str, Handler] = {}
        self._mailbox = Mailbox(exchange.database, exchange.vault, channel.id)
        self._reporter = Reporter(exchange.database, channel, start)
        self._channel_context = ChannelContext(exchange, channel, self._reporter, self._handlers)

    def run(self) -> None:
        serving = threading.Thread(target=self._serve, name=self._channel.id, daemon=True)
        serving.start()
        try:
            with contextlib.suppress(Cancelled):
                while self._is_in_charge() and self._attend():
                    self._stopping.sleep(LOOK_SECONDS)
            if not self._lock:
                log.warning("%s stops here, since this process has lost its lock.", self._channel.name)
                self._reporter.fall_silent()
            self._channel_context.stopping.request()
            serving.join(STOP_SECONDS)
            with contextlib.suppress(CopydeskError):
                self._reporter.close()
        finally:
            if self._lock:
                self._lock.release()

    def _is_in_charge(self) -> bool:
        """A lock that was lost is taken again, so that a call outlasts a short restart of the database."""
        if time.monotonic() - self._sure_at < locks.CHECK_SECONDS:
            return True
        if self._lock and not self._lock.is_held():
            self._lock.release()
            self._lock = None
        try:
            self._lock = self._lock or self._database.try_lock(_lock_name(self._channel))
        except CopydeskError:
            return time.monotonic() - self._sure_at < status.SILENCE.total_seconds()
        self._sure_at = time.monotonic()
        return self._lock is not None

    def _attend(self) -> bool:
        """Whether to go on. A call does not end because the database has missed a beat."""
        if not self._lock:
            return True
        try:
            with self._database.read() as uow:
                if settings.stored(uow, self._channel).start != self._reporter.latest.start:
                    return False
            if now() - (self._reporter.latest.at or now() - status.SILENCE) > status.HEARTBEAT:
                self._reporter.tell()
            for order in self._mailbox.take():
                work = (order, self._handlers.get(order["name"]))
                threading.Thread(target=self._mailbox.carry_out, args=work, name="order", daemon=True).start()
        except Exception:
            log.exception("The channel %s could not be looked after.", self._channel.id)
            self._stopping.sleep(locks.CHECK_SECONDS)
        return True

    def _serve(self) -> None:
        context, pause, logged = self._channel_context, FIRST_PAUSE_SECONDS, ""
        with contextlib.suppress(Cancelled):
            while True:
                began, failure = now(), self._failure()
                self._handlers.clear()
                context.stopping.check()
                reason = failure.message if isinstance(failure, CopydeskError) else ""
                if repr(failure) != logged:
                    log.error(
                        "%s has stopped. %s", self._channel.name, reason, exc_info=not reason and failure
                    )
                    logged = repr(failure)
                detail = reason or "It failed. The site's log has the details."
                with contextlib.suppress(CopydeskError):
                    self._reporter.tell(phase=status.FAILED, detail=detail, facts={}, busy="", has_ended=True)
                if (now() - began).total_seconds() > LONGEST_PAUSE_SECONDS:
                    pause = FIRST_PAUSE_SECONDS
                context.stopping.sleep(pause)
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS)

    def _failure(self) -> BaseException:
        try:
            self._channel.serve(self._channel_context)
        except (Exception, SystemExit) as error:
            return error
        return CopydeskError("It ended by itself.")


def _lock_name(channel: Channel[Any]) -> str:
    return f"channel-{channel.id}"
