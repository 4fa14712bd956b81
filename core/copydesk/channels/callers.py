"""Someone who has reached a channel, and their turns. Each is an ordinary run in an ordinary session."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from copydesk.accounts.actor import Actor, TokenScope
from copydesk.accounts.users import User
from copydesk.cancellation import Cancellation
from copydesk.conversations.asking import Ask
from copydesk.conversations.uploads import Uploads
from copydesk.inquiries import keeping
from copydesk.inquiries.inquiry import Inquiry
from copydesk.inquiries.service import Inquiries
from copydesk.inquiries.session import MEMORY
from copydesk.inquiries.sessions import SessionChange, own_session
from copydesk.inquiries.telling import Links, Telling
from copydesk.providers.chat import Message
from copydesk.runs.answers import visible_run
from copydesk.runs.journal import Audience
from copydesk.runs.run import Run, RunStatus, Turn
from copydesk.runs.turns import Turns
from copydesk.storage import Database

SCOPES: frozenset[TokenScope] = frozenset({"chat", "content"})
"""A telephone number or a chat account is weaker proof than a password, so it approves nothing."""


@dataclass(frozen=True)
class GivenFile:
    name: str
    media_type: str
    path: Path
    """Where its bytes are. It has another name there."""


@dataclass(frozen=True, kw_only=True)
class Reply:
    """What came of a turn. The channel says in its own way whatever is not `text`."""

    run_id: UUID
    text: str
    """The agent's words, in Markdown."""
    files: Sequence[GivenFile] = ()
    failure: str = ""
    """Why the turn failed or was stopped, if it was."""
    question: str = ""
    """What a workflow asks. The caller's next message answers it."""
    choices: Sequence[str] = ()
    waits_for: str = ""
    """What must be approved or decided in the backoffice, at `link`."""
    has_changes: bool = False
    """Whether it has edited content. `link` then leads to the change set."""
    link: str = ""


@dataclass(frozen=True, kw_only=True)
class Switchboard:
    """What callers are put through to."""

    database: Database
    inquiries: Inquiries
    turns: Turns
    uploads: Uploads
    links: Links


class Caller:
    """Acts for one user, with that user's rights. Get a new one for each message, since rights change."""

    def __init__(self, board: Switchboard, user: User, agent: str, *, is_guest: bool) -> None:
        self.username = user.username
        self._board = board
        self._actor = Actor(user, SCOPES)
        self._agent = agent
        self._is_guest = is_guest

    def begin(self) -> str:
        """A new session's id. Guests share a user, so nothing that one says is remembered for the next."""
        change = SessionChange(features={MEMORY: not self._is_guest})
        return self._board.inquiries.sessions.create(self._actor, change).session.name

    def end(self, session_id: str) -> None:
        """It stops a turn that is under way or waits."""
        self._board.inquiries.sessions.close(self._actor, session_id)

    def stop(self, session_id: str) -> None:
        """Stop a turn that is under way or waits, and keep the session."""
        with self._board.database.write() as uow:
            keeping.stop_turn(uow, own_session(uow, self._actor, session_id))

    def ask(
        self,
        session_id: str,
        text: str,
        *,
        files: Mapping[str, bytes] | None = None,
        instructions: str = "",
        on_text: Callable[[str], None] = lambda text: None,
        cancellation: Cancellation | None = None,
    ) -> Reply:
        """Take a turn on this thread. `instructions` tell the agent about the channel.

        It raises a `CopydeskError` if the turn cannot begin: `session_not_found` after an idle hour, and
        `session_waiting` while the last one waits for the backoffice.
        """
        board, cancellation = self._board, cancellation or Cancellation()
        with board.database.write() as uow:
            latest = keeping.latest_turn(uow, own_session(uow, self._actor, session_id))
        if latest and latest.waiting and latest.waiting.reason == "question":
            answer = _choice(text, latest.waiting.choices)
            run = board.turns.answer(self._actor, latest.id, answer, latest.waiting.name)
            telling = Telling(on_text, is_structured=False)
            return self._told(board.turns.carry_out(run, Audience(telling.listen, cancellation)), telling)

        uploads = [
            board.uploads.take_sent(self._actor, *each, cancellation) for each in (files or {}).items()
        ]
        ask = Ask(agent=self._agent, text=text, upload_ids=[each.id for each in uploads])
        inquiry = Inquiry(
            agent=ask.agent,
            turn=Turn(messages=[Message("system", instructions), Message("user", ask.text)]),
            session_id=session_id,
            upload_ids=ask.upload_ids,
        )
        accepted = board.inquiries.accept(self._actor, inquiry)
        answered = board.inquiries.answer(accepted, None, cancellation, on_text)
        return self._reply(answered.run, answered.text, [each.id for each in answered.files])

    def rest_of(self, run_id: UUID) -> Reply | None:
        """What a turn that had waited for the backoffice went on to say. None until it has ended."""
        with self._board.database.read() as uow:
            run = visible_run(uow, self._actor, run_id)
            events = uow.runs.events(run.id, 0, run.last_event) if run.finished_at else None
        if events is None:
            return None
        waits = [e.number for e in events if e.type == "run.waiting" and e.data["reason"] != "question"]
        telling = Telling(lambda text: None, is_structured=False)
        for event in events:
            if event.number > min(waits, default=0):
                telling.listen(event)
        return self._told(run, telling)

    def _told(self, run: Run, telling: Telling) -> Reply:
        telling.finish(run, None, None)
        return self._reply(run, telling.text, list(telling.files))

    def _reply(self, run: Run, text: str, upload_ids: Sequence[UUID]) -> Reply:
        links, waiting = self._board.links, run.waiting
        files = (self._board.uploads.file(self._actor, each) for each in upload_ids)
        question = waiting if waiting and waiting.reason == "question" else None
        stopped = "The reply was stopped." if run.status is RunStatus.CANCELLED else ""
        return Reply(
            run_id=run.id,
            text=text,
            files=[GivenFile(upload.file.name, upload.file.media_type, path) for upload, path in files],
            failure=run.error.message if run.error else stopped,
            question=question.text if question else "",
            choices=question.choices if question else (),
            waits_for=waiting.text if waiting and not question else "",
            has_changes=run.change_set_id is not None,
            link=links.review(run) if run.change_set_id and not waiting else links.run(run),
        )


def _choice(said: str, choices: Sequence[str]) -> str:
    """Speech is heard as "Yes.", where the choice is `yes`."""
    return next((each for each in choices if each.casefold() == said.strip(" .!\n").casefold()), said)
