"""A live site as a source."""

import contextlib
import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

from copydesk import Conflict, CopydeskError, Entry, InvalidInput, Source, SourceSetup, Unread
from copydesk_plugins.wordpress.live.account import signed_in
from copydesk_plugins.wordpress.live.answers import Refused, Row
from copydesk_plugins.wordpress.live.changes import Changes
from copydesk_plugins.wordpress.live.client import Client
from copydesk_plugins.wordpress.live.creating import as_html, earlier_attempt, type_for
from copydesk_plugins.wordpress.live.library import WHOLE, Library, PostType
from copydesk_plugins.wordpress.live.pulling import Listing
from copydesk_plugins.wordpress.live.revisions import Write, replaced_texts
from copydesk_plugins.wordpress.paths import untrashed
from copydesk_plugins.wordpress.posts import POST_TYPE, TRASH, origin_of
from copydesk_plugins.wordpress.settings import SiteSettings


class LiveSite(Source):
    def __init__(self, setup: SourceSetup[SiteSettings]) -> None:
        self._warn = setup.warn
        self._client = Client(setup.settings, setup.cancellation, setup.warn)
        try:
            self.origin = origin_of(self._client.find_home())
            self._account = signed_in(self._client)
            self._library = Library(self._client, setup.root)
        except BaseException:
            self.close()
            raise
        self._changes = Changes(self._library, setup.warn)
        self._latest: dict[str, Row] = {}  # The post that was last read or written, by its key.
        self._write: Write | None = None

    def content_types(self) -> Iterable[Mapping[str, Any]]:
        return [POST_TYPE]

    def pull(self, stamps: Mapping[str, str]) -> Iterable[Entry | Unread]:
        return Listing(self._library, stamps, self._warn)

    def read(self, key: str) -> Entry | None:
        self._library.forget_positions()
        row = self._library.one(key)
        return self._kept(row) if row and row.get("status") != TRASH else None

    def write(self, wanted: Entry, current: Entry | None) -> Entry:
        self._write = None
        if current:
            return self._update(wanted, current, self._row_of(current))
        self._library.forget_positions()
        row = self._library.one(wanted.key) if wanted.key else None
        return self._restore(wanted, row) if row else self._create(wanted)

    def remove(self, current: Entry) -> None:
        try:
            self._client.row("DELETE", self._route(self._row_of(current)), _fields="id")
        except Refused as refusal:
            if refusal.code == "rest_trash_not_supported":
                raise InvalidInput(
                    "WordPress has no trash for this, and Copydesk deletes nothing there for good."
                    " Delete it in WordPress, or restore it here."
                ) from refusal
            if refusal.code != "rest_already_trashed":
                raise

    def overwritten(self, current: Entry, written: Entry) -> Entry | None:
        try:
            texts = replaced_texts(self._client, self._write) if self._write else {}
        except CopydeskError as error:
            # The write was made. A repeated push would find nothing to send, and say nothing.
            self._warn(
                f"{self._library.root}{written.path} was saved, but its revisions could not be searched for"
                f" an edit made at the same moment. {error.message}"
            )
            return None
        return dataclasses.replace(current, fields=current.fields | texts) if texts else None

    def close(self) -> None:
        self._client.close()

    def _update(self, wanted: Entry, current: Entry, row: Row, also: Row | None = None) -> Entry:
        kind = self._type_of(row)
        changes = self._changes.of_place(kind, wanted.path, row) if wanted.path != current.path else {}
        changes |= self._changes.of_fields(kind, wanted, current.fields, row)
        changes |= (also or {}) | self._changes.of_status(wanted, current, row, self._client.time)
        if not changes:
            return current
        saved = self._client.row("POST", self._route(row), changes, **WHOLE)
        self._write = Write(self._route(row), row, changes, saved)
        return self._kept(saved)

    def _create(self, wanted: Entry) -> Entry:
        kind = type_for(self._library, wanted)
        new = {"status": "draft"} | self._changes.of_place(kind, wanted.path, {})
        new |= self._changes.of_fields(kind, wanted, {}, {})
        if "content" in new and not wanted.key:
            new["content"] = as_html(new["content"])
        if wanted.protected:
            self._warn(f"{self._library.root}{wanted.path} is back as a draft. Give it its password again.")
        else:
            new |= self._changes.of_status(wanted, None, {}, self._client.time)
        row = earlier_attempt(self._library, kind, new, self._account)
        return self._kept(row or self._client.row("POST", kind.route, new, **WHOLE))

    def _restore(self, wanted: Entry, row: Row) -> Entry:
        """Out of the trash, to the status that it had."""
        found = self._library.entry(row)
        if row.get("status") != TRASH:
            raise Conflict("it has just been restored at the source. Push again.")
        if untrashed(found.path) == untrashed(wanted.path) or not untrashed(str(row.get("slug"))):
            wanted = dataclasses.replace(wanted, path=found.path)  # WordPress gives it its slug back.
        else:  # It was moved here while someone threw it away there, and they would not want it live again.
            wanted = dataclasses.replace(wanted, status="draft", publish_at=None)
        former = wanted.fields.get("status")
        status = former if former in ("private", "pending") else "draft"  # An attachment takes it as inherit.
        restored = self._update(wanted, found, row, {"status": status})
        self._remark_on_comments(restored, row["id"])
        return restored

    def _remark_on_comments(self, restored: Entry, post_id: int) -> None:
        with contextlib.suppress(CopydeskError):
            if self._client.rows("/wp/v2/comments", post=post_id, status="post-trashed", _fields="id"):
                self._warn(
                    f"{self._library.root}{restored.path} is back, but WordPress's API cannot bring back its"
                    " comments. To show them, move it to the trash in WordPress and restore it there."
                )

    def _kept(self, row: Row) -> Entry:
        entry = self._library.entry(row)
        self._latest = {entry.key: row}
        return entry

    def _row_of(self, entry: Entry) -> Row:
        if row := self._latest.get(entry.key) or self._library.one(entry.key):
            return row
        raise Conflict("it has just been deleted at the source")

    def _type_of(self, row: Row) -> PostType:
        return self._library.types[row["type"]]

    def _route(self, row: Row) -> str:
        return f"{self._type_of(row).route}/{row['id']}"
