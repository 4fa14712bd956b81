"""Where the belongings of all users are kept."""

import contextlib
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from copydesk.accounts.actor import Decision
from copydesk.accounts.users import DELETED_USERS
from copydesk.belongings.holder import Holder
from copydesk.belongings.network import Network
from copydesk.belongings.secrets import Secrets
from copydesk.conversations.reading import NO_OCR, NO_TEXT, read
from copydesk.decoding import decode_text
from copydesk.errors import Forbidden, InvalidInput
from copydesk.media.converters import by_suffix
from copydesk.plugins.registry import Registry
from copydesk.policy import read_policy
from copydesk.records.records import Records
from copydesk.records.store import Collection
from copydesk.storage import Database
from copydesk.vault import Vault
from copydesk.workspaces.disk import Disk
from copydesk.workspaces.workspace import Workspace

# A converter would turn these into Markdown, and an edit of that text could not be written back.
_SOURCE_TEXT = (".txt", ".md", ".csv", ".html")


@dataclass(frozen=True)
class Lockers:
    folder: Path
    database: Database
    registry: Registry
    vault: Vault

    def owners(self) -> list[UUID]:
        found = []
        for each in self.folder.glob("*"):
            with contextlib.suppress(ValueError):
                found.append(UUID(each.name))
        return found

    def disk(self, user_id: UUID) -> Disk:
        return Disk(self.folder / str(user_id))

    def tidy(self) -> None:
        """Only on word of a deletion: a home that is opened with the wrong database must lose nothing."""
        with self.database.read() as uow:
            deleted = uow.outbox.waiting(DELETED_USERS)
        for number, payload in deleted.items():
            while (folder := self.folder / payload["userId"]).exists():
                with contextlib.suppress(FileNotFoundError):  # Another process is at it too.
                    shutil.rmtree(folder)
            with self.database.write() as uow:
                uow.outbox.remove(number)

    def workspace(self, holder: Holder) -> Workspace:
        return Workspace(self.folder / str(holder.actor.id), holder, self._file_text)

    def secrets(self, holder: Holder) -> Secrets:
        return Secrets(self.database, self.vault, holder)

    def records(self, holder: Holder, collection: str) -> Records:
        holder.require_reading()
        try:
            holder.require_writing()
            writing = Decision(True, "")
        except Forbidden as error:
            writing = Decision(False, error.message)
        return Records(self.database, Collection(holder.actor.id, collection), writing)

    def plugin_folder(self, holder: Holder, name: str) -> Path:
        if not re.fullmatch("[a-z][a-z0-9-]{0,39}", name):
            raise ValueError(f"A folder's name must be small letters, digits and hyphens, unlike {name!r}")
        own = self.folder / str(holder.actor.id)
        own.mkdir(0o700, parents=True, exist_ok=True)
        (own / "plugins" / name).mkdir(parents=True, exist_ok=True)
        return own / "plugins" / name

    def network(self) -> Network:
        return Network(self._private_hosts)

    def markdown(self, name: str, data: bytes) -> str:
        if not data:
            return ""
        reading = read(name, data, self.registry.converters.values(), None)
        caveat = (reading.caveat or "").replace(NO_OCR, "Only attachments go through OCR.")
        if not reading.text and caveat != NO_TEXT:
            raise InvalidInput(f"{name} has no text that can be read. {caveat}")
        return "\n\n".join(filter(None, (reading.text, caveat and f"[{caveat}]")))

    def _file_text(self, name: str, data: bytes) -> str:
        converter = by_suffix(self.registry.converters.values(), name)
        if not data.startswith(b"%PDF-") and (converter is None or converter.suffixes[0] in _SOURCE_TEXT):
            with contextlib.suppress(InvalidInput):
                return decode_text(data).text
        return self.markdown(name, data)

    def _private_hosts(self) -> list[str]:
        with self.database.read() as uow:
            return read_policy(uow).private_hosts
