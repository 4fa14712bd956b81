import dataclasses
from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import UUID

import sqlalchemy as sa

from copydesk.content.items import StoredFile
from copydesk.conversations.conversation import Attachment, Conversation, Said
from copydesk.providers.chat import stored_message
from copydesk.values import Listing
from copydesk_persistence.store import Row, Store
from copydesk_persistence.tables.conversations import conversations, messages, upload_files, uploads
from copydesk_persistence.tables.runs import runs

_RESUMPTION = "resumption"
_UPLOADS = sa.select(
    *(column for column in uploads.c if column.name != "text"), (uploads.c.text != "").label("has_text")
)


class SqlConversations(Store):
    def get(self, conversation_id: UUID) -> Conversation | None:
        row = self._row(self._locking(sa.select(conversations).where(conversations.c.id == conversation_id)))
        return _conversation(row) if row else None

    def listing(self, user_id: UUID, text: str, skip: int, take: int) -> Listing[Conversation]:
        query = sa.select(conversations).where(conversations.c.user_id == user_id)
        query = query.where(conversations.c.title.icontains(text, autoescape=True)) if text else query
        return self._listing(query.order_by(conversations.c.updated_at.desc()), skip, take, _conversation)

    def save(self, conversation: Conversation) -> None:
        self._put(conversations, [vars(conversation)], "id")

    def remove(self, conversation_id: UUID) -> None:
        self._delete(conversations.c.id, [conversation_id])

    def messages(self, conversation_id: UUID, start: int) -> list[Said]:
        query = sa.select(messages).where(
            messages.c.conversation_id == conversation_id, messages.c.number >= start
        )
        return [_said(row) for row in self._rows(query.order_by(messages.c.number))]

    def of_turn(self, conversation_id: UUID, run_id: UUID) -> list[Said]:
        query = sa.select(messages).where(
            messages.c.conversation_id == conversation_id, messages.c.run_id == run_id
        )
        return [_said(row) for row in self._rows(query.order_by(messages.c.number))]

    def holds(self, run_id: UUID) -> bool:
        return bool(self._connection.scalar(sa.select(sa.exists().where(messages.c.run_id == run_id))))

    def last_number(self, conversation_id: UUID) -> int:
        query = sa.select(sa.func.max(messages.c.number)).where(messages.c.conversation_id == conversation_id)
        return self._connection.scalar(query) or 0

    def remove_messages(self, conversation_id: UUID, start: int) -> None:
        self._delete(messages.c.conversation_id, [conversation_id], messages.c.number >= start)

    def questions(self, conversation_id: UUID, take: int, *, with_resumptions: bool = True) -> list[Said]:
        roles = ["user", _RESUMPTION] if with_resumptions else ["user"]
        query = sa.select(messages).where(
            messages.c.conversation_id == conversation_id, messages.c.role.in_(roles)
        )
        return [
            _said(row) for row in reversed(self._rows(query.order_by(messages.c.number.desc()).limit(take)))
        ]

    def put_messages(self, conversation_id: UUID, said: Sequence[Said]) -> None:
        rows = [
            {
                "conversation_id": conversation_id,
                "number": each.number,
                "role": _RESUMPTION if each.resumes else each.message.role,
                "run_id": each.run_id,
                "document": {
                    "message": dataclasses.asdict(each.message),
                    "upload_ids": list(map(str, each.upload_ids)),
                    "about": each.about,
                    "is_imported": each.is_imported,
                },
            }
            for each in said
        ]
        self._put(messages, rows, "conversation_id", "number")

    def turns_under_way(self, user_id: UUID, moment: datetime) -> int:
        is_kept = sa.exists().where(messages.c.run_id == runs.c.id)
        query = sa.select(sa.func.count()).where(
            runs.c.attended_until > moment, runs.c.user_id == user_id, is_kept
        )
        return self._connection.execute(query).scalar_one()


class SqlUploads(Store):
    def by_ids(self, ids: Collection[UUID]) -> dict[UUID, Attachment]:
        return (
            {row.id: _upload(row) for row in self._rows(_UPLOADS.where(uploads.c.id.in_(ids)))} if ids else {}
        )

    def with_digest(self, user_id: UUID, digest: str) -> list[Attachment]:
        query = _UPLOADS.where(uploads.c.user_id == user_id, uploads.c.digest == digest)
        return [_upload(row) for row in self._rows(query.order_by(uploads.c.created_at.desc()))]

    def page(
        self, user_id: UUID, purpose: str | None, after: Attachment | None, take: int, *, newest_first: bool
    ) -> list[Attachment]:
        is_wanted = uploads.c.purpose == purpose if purpose else uploads.c.purpose.is_not(None)
        query = _UPLOADS.where(uploads.c.user_id == user_id, is_wanted)
        keys = uploads.c.created_at, uploads.c.id
        if after:
            place, mark = sa.tuple_(*keys), (after.created_at, after.id)
            query = query.where(place < mark if newest_first else place > mark)
        query = query.order_by(*(key.desc() if newest_first else key for key in keys))
        return [_upload(row) for row in self._rows(query.limit(take))]

    def text(self, upload_id: UUID, characters: int) -> str:
        query = sa.select(sa.func.substr(uploads.c.text, 1, characters)).where(uploads.c.id == upload_id)
        return self._connection.scalar(query) or ""

    def totals(self, user_id: UUID) -> tuple[int, int]:
        query = sa.select(sa.func.count(), sa.func.sum(uploads.c.size)).where(uploads.c.user_id == user_id)
        held, size = self._connection.execute(query).one()
        return held, size or 0

    def add(self, upload: Attachment, text: str) -> None:
        plain = {name: value for name, value in vars(upload).items() if name in uploads.c}
        self._add(uploads, [plain | vars(upload.file) | {"text": text}])
        self._put(upload_files, [{"digest": upload.file.digest, "uploaded_at": upload.created_at}], "digest")

    def attach(self, ids: Collection[UUID], conversation_id: UUID) -> None:
        if ids:
            chosen = uploads.update().where(uploads.c.id.in_(ids), uploads.c.purpose.is_(None))
            self._connection.execute(chosen.values(conversation_id=conversation_id, expires_at=None))

    def set_text(self, upload_id: UUID, text: str, caveat: str | None) -> None:
        self._connection.execute(
            uploads.update().where(uploads.c.id == upload_id).values(text=text, caveat=caveat)
        )

    def set_expiry(self, upload_id: UUID, moment: datetime) -> None:
        self._connection.execute(uploads.update().where(uploads.c.id == upload_id).values(expires_at=moment))

    def remove(self, upload_id: UUID) -> None:
        self._delete(uploads.c.id, [upload_id])

    def remove_expired(self, moment: datetime) -> None:
        self._connection.execute(uploads.delete().where(uploads.c.expires_at < moment))

    def take_orphans(self) -> dict[str, datetime]:
        orphans = upload_files.delete().where(upload_files.c.digest.not_in(sa.select(uploads.c.digest)))
        return {row.digest: row.uploaded_at for row in self._rows(orphans.returning(*upload_files.c))}

    def files_in_use(self) -> set[str]:
        return set(self._connection.scalars(sa.select(uploads.c.digest)))


def _conversation(row: Row) -> Conversation:
    return Conversation(**row._asdict())


def _said(row: Row) -> Said:
    return Said(
        number=row.number,
        message=stored_message(row.document["message"]),
        run_id=row.run_id,
        upload_ids=tuple(map(UUID, row.document["upload_ids"])),
        about=row.document["about"],
        resumes=row.role == _RESUMPTION,
        is_imported=row.document.get("is_imported", False),
    )


def _upload(row: Row) -> Attachment:
    return Attachment(
        id=row.id,
        user_id=row.user_id,
        file=StoredFile(digest=row.digest, name=row.name, media_type=row.media_type, size=row.size),
        conversation_id=row.conversation_id,
        created_at=row.created_at,
        expires_at=row.expires_at,
        purpose=row.purpose,
        has_text=row.has_text,
        caveat=row.caveat,
    )
