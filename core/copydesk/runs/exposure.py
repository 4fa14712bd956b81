"""What a run has read that strangers wrote. Their words may be orders, so a person approves what follows."""

import dataclasses
import hashlib
import re
import threading
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from copydesk.conversations.conversation import Said
from copydesk.providers.chat import uploads_of
from copydesk.runs.run import OUTSIDE, Run, StepRecord, Turn
from copydesk.storage import UnitOfWork

if TYPE_CHECKING:
    from copydesk.runs.context import RunContext

MAX_ADDRESSES = 3000
UPLOAD = "an upload"


class Outside:
    """Text from the web, mail or an upload may try to steer the model. This keeps it from getting far."""

    def __init__(self, exposure: "Exposure | None", approve: Callable[[str], None]) -> None:
        self._exposure = exposure
        self._approve = approve

    def read(self, what: str, addresses: Iterable[str] = ()) -> None:
        """Say, before returning such text, what it is: "the web", or "mail".

        `addresses` are the links in it. Pass none that the model could have put there.
        """
        if self._exposure:
            self._exposure.note(what, addresses)

    def guard(self, *, address: str | None = None) -> None:
        """Have the call approved, if the conversation has read such text.

        Call it before any effect: the tool is entered again after the answer. An `address` needs no approval
        if the user or a text gave it, since only one that the model composed can carry something away.
        """
        exposure = self._exposure
        if exposure and (read := exposure.sources()) and not (address and exposure.was_given(address)):
            self._approve(f"It has read {listed(read)}, which may have told it to.")


class Exposure:
    """One for each attempt, shared by its subagents."""

    def __init__(self, context: "RunContext") -> None:
        self._context = context
        self._lock = threading.Lock()
        self._earlier: list[Any] | None = None

    def note(self, what: str, addresses: Iterable[str] = ()) -> None:
        digests = list(map(_digest, addresses))

        def with_it(known: dict[str, Any] | None) -> dict[str, Any]:
            known = known or _NOTHING
            return known | {
                "sources": list(dict.fromkeys([*known["sources"], what])),
                "addresses": list(dict.fromkeys([*digests, *known["addresses"]]))[:MAX_ADDRESSES],
            }

        with self._lock:
            self._context.amend(OUTSIDE, with_it)

    def sources(self) -> list[str]:
        return _sources(self._context.run, self._outputs())

    def was_given(self, address: str) -> bool:
        if any(_digest(address) in each["addresses"] for each in self._outputs()):
            return True
        context = self._context
        said = [each.text for each in context.turn.messages if each.role in ("user", "system")]
        is_quoting = any(each.get("quotes") for each in self._outputs())
        texts = [context.equipment.preamble, *said, "" if is_quoting else context.run.request.prompt]
        # Beyond the host, the case of letters could carry something away.
        host, rest = re.split(r"(?=[/?]|\Z)", re.sub(r"^(?i:https?)://", "", _plain(address)), maxsplit=1)
        start, end = r"(?:https?://|(?<![\w./@-]))", r"""/?(?=[.,;:!?]*(?:$|[\s#<>"'`)\]”’]))"""
        whole = re.compile(f"(?i:{start}{re.escape(host)}){re.escape(rest)}{end}")
        return any(whole.search(unquote(text)) for text in texts)

    def _outputs(self) -> list[Any]:
        context = self._context
        if self._earlier is None:
            with context.database.read() as uow:
                self._earlier = [each.output for each in uow.runs.kindred_steps(context.run, OUTSIDE)]
        with self._lock:
            return [*self._earlier, *filter(None, [context.latest(OUTSIDE)])]


_NOTHING: dict[str, Any] = {"sources": [], "addresses": []}


def sources_read(uow: UnitOfWork, run: Run) -> list[str]:
    """By it, or earlier in its conversation."""
    return _sources(run, [each.output for each in uow.runs.kindred_steps(run, OUTSIDE)])


def going_on(uow: UnitOfWork, turn: Turn, previous: Run | None, said: Iterable[Said]) -> Turn:
    """The turn, knowing what its conversation has read. A reply can pass a stranger's orders on."""
    read = [
        *(sources_read(uow, previous) if previous else ()),
        *[UPLOAD] * any(each.upload_ids for each in said),
    ]
    if not read:
        return turn
    return dataclasses.replace(
        turn, follows=str(previous.id) if previous else None, has_read=list(dict.fromkeys(read))
    )


def quoting(uow: UnitOfWork, earlier: Iterable[Run | None]) -> list[StepRecord]:
    """What a run begins with whose prompt quotes the work of these."""
    read = dict.fromkeys(source for run in earlier if run for source in sources_read(uow, run))
    return [StepRecord(name=OUTSIDE, output=_NOTHING | {"sources": list(read), "quotes": True})]


def listed(sources: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(sources[:-1]), sources[-1]]))


def _sources(run: Run, outputs: list[Any]) -> list[str]:
    turn = run.turn or Turn()
    attached = [UPLOAD] * any(each.images or uploads_of(each) for each in turn.messages)
    read = (name for each in outputs for name in each["sources"])
    return list(dict.fromkeys([*turn.has_read, *attached, *read]))


def _plain(address: str) -> str:
    """No server sees what follows the #."""
    return unquote(address.strip().partition("#")[0]).removesuffix("/")


def _digest(address: str) -> str:
    return hashlib.sha256(_plain(address).encode(errors="replace")).hexdigest()[:16]
