"""The folder, as Copydesk's pulls and pushes use it."""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from copydesk import CopydeskError, Entry, InvalidInput, Push, Source, SourceSetup, Unread

from . import Settings
from .checkout import Checkout
from .committing import Committer
from .disk import Disk
from .layout import Layout
from .ledger import Ledger
from .names import Formats, key_of, name_of
from .placing import Placer
from .scanning import Scan
from .writing import Writer


class FolderSource(Source):
    matches_paths = True

    def __init__(self, setup: SourceSetup[Settings]) -> None:
        if not setup.settings.folder.strip():
            raise InvalidInput("The setting folder is empty. Name the site's folder.")
        self._setup = setup
        self._commits = setup.settings.commit or bool(setup.settings.branch)
        self._folder = (setup.home / Path(setup.settings.folder).expanduser()).resolve()
        self.origin = f"folder:{key_of(str(self._folder))}"
        self._disk = Disk(self._folder)
        self._formats = Formats(setup.formats)
        self._layout = Layout(self._disk, self._folder, setup.home.resolve(), setup.settings.exclude)
        self._placer = Placer(self._disk, self._layout, self._formats, self._is_ignored)
        self._ledger = Ledger(setup.home / "folders" / hashlib.sha256(self.origin.encode()).hexdigest()[:16])
        self._writer = Writer(self._disk, self._placer, self._ledger, setup.warn)
        self._is_checked = False

    def pull(self, stamps: Mapping[str, str]) -> Iterable[Entry | Unread]:
        if self._checkout:
            self._checkout.require_at_rest()
        if self._committer:
            self._committer.check_settings()
        ignored = self._checkout.ignored() if self._checkout else ()
        return Scan(self._disk, self._layout, self._formats, ignored, stamps)

    def read(self, key: str) -> Entry | None:
        self._require_ready()
        file = self._disk.read(name_of(key))
        return self._placer.spot(file.name).entry(file.data) if file else None

    def write(self, wanted: Entry, current: Entry | None) -> Entry:
        self._require_ready()
        return self._writer.update(wanted, current) if current else self._writer.create(wanted)

    def remove(self, current: Entry) -> None:
        self._writer.remove(current)

    def finish(self, push: Push) -> None:
        with self._ledger.finishing(push.keys) as steps:
            if steps and self._committer:
                self._committer.commit(push, steps)

    def close(self) -> None:
        self._disk.close()

    def _require_ready(self) -> None:
        """Before the first write, so that no file changes while it is plain that no commit can follow."""
        if not self._is_checked:
            if self._checkout:
                self._checkout.require_at_rest()
            if self._committer:
                self._committer.check_settings()
                self._committer.require_branch()
            self._is_checked = True

    @cached_property
    def _checkout(self) -> Checkout | None:
        try:
            return Checkout.around(self._folder)
        except CopydeskError as error:
            if self._commits:
                raise
            self._setup.warn(f"The files that git ignores are not left out. {error.message}")
            return None

    @cached_property
    def _committer(self) -> Committer | None:
        if not self._commits:
            return None
        if not self._checkout:
            raise CopydeskError(
                f"{self._folder} is in no git checkout, or git ignores it."
                " Run `git init` there, or clear the settings commit and branch."
            )
        return Committer(self._checkout, self._setup.settings.branch, self._is_readable, self._setup.warn)

    def _is_ignored(self, name: str) -> bool:
        return self._checkout is not None and self._checkout.ignores(name)

    def _is_readable(self, name: str, data: bytes) -> bool:
        with suppress(InvalidInput):
            if file_format := self._formats.find(name):
                file_format.read(data)
                return True
        return False
