"""What a turn goes on from."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from copydesk.conversations.conversation import Said
from copydesk.inquiries.session import Mark, Session
from copydesk.inquiries.transcripts import Transcript, extended
from copydesk.providers.chat import Message, uploads_of, with_uploads
from copydesk.runs.run import Run

_NO_RUN_YET = UUID(int=0)


@dataclass(frozen=True, kw_only=True)
class Trail:
    """What the mark at the end of the turn's reply is made from."""

    digest: str
    uploads: Mapping[str, list[str]] = field(default_factory=dict)
    late_runs: Mapping[str, str] = field(default_factory=dict)

    def attaching(self, transcript: Transcript, upload_ids: Sequence[UUID]) -> "Trail":
        """To the last of the user's messages, or to the last of all if there is none."""
        if not (upload_ids and transcript.messages):
            return self
        asked = (n for n, each in enumerate(transcript.messages) if each.role == "user")
        digest = transcript.digests[max(asked, default=-1)]
        ids = dict.fromkeys([*self.uploads.get(digest, ()), *map(str, upload_ids)])
        return dataclasses.replace(self, uploads={**self.uploads, digest: list(ids)})

    def said(self, transcript: Transcript) -> list[Said]:
        pairs = zip(transcript.messages, transcript.digests, strict=True)
        return [unsaved(message, self.uploads.get(digest, ())) for message, digest in pairs]

    def mark(self, run: Run, reply: Message, session: Session | None, *, has_acted: bool) -> Mark:
        digest = extended(self.digest, [reply])
        return Mark(
            run_id=run.id,
            user_id=run.user_id,
            digest=digest,
            session_id=session.id if session else None,
            has_acted=has_acted or run.change_set_id is not None,
            uploads=self.uploads,
            late_runs={**self.late_runs, digest: str(run.id)} if run.waiting else self.late_runs,
        )


@dataclass(frozen=True, kw_only=True)
class Footing:
    instructions: str
    history: Sequence[Said]
    news: Sequence[Said]
    trail: Trail
    session: Session | None = None
    previous: Run | None = None
    """The turn that this one follows."""
    forsakes_deeds: bool = False
    """Whether turns that called tools followed that one, and have been taken back."""
    change_set_id: UUID | None = None
    """Of the edits made for the same question, before the client was asked to call its tools."""
    warnings: Sequence[str] = ()
    """About what the history leaves out."""


def unsaved(message: Message, upload_ids: Sequence[str] = ()) -> Said:
    if own := uploads_of(message):
        message, upload_ids = with_uploads(message, ()), list(dict.fromkeys([*own, *upload_ids]))
    return Said(number=0, message=message, run_id=_NO_RUN_YET, upload_ids=tuple(map(UUID, upload_ids)))
