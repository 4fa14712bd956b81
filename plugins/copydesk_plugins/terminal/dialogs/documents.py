"""The folder `documents` of the user's workspace, which agents search."""

import asyncio
import itertools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from copydesk import CopydeskError
from copydesk_plugins.terminal import disk
from copydesk_plugins.terminal.dialogs.form import Field, Form, Values
from copydesk_plugins.terminal.dialogs.subject import Deed, Subject
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.server import EVERYTHING
from copydesk_plugins.terminal.text import size

FOLDER = "documents"
MAX_FILES, MAX_BYTES = 1000, 50_000_000
_FILE = "/api/workspace/file"


class Documents(Subject):
    def deeds(self) -> Sequence[tuple[str, Deed]]:
        return [(tr("Add"), self.add), (tr("Remove"), self.delete)]

    async def load(self) -> None:
        server = self.app.server
        everything = (await server.get("/api/workspace/files", **EVERYTHING))["items"]
        files = [each for each in everything if each["path"].startswith(f"{FOLDER}/")]
        place = server.home / "workspaces" / (await server.get("me"))["id"] / "files" / FOLDER
        rows = [(each["path"].removeprefix(f"{FOLDER}/"), size(each["size"])) for each in files]
        self.show(
            f"{tr('Agents search these documents. You can also sync files into:')}\n{place}", files, rows
        )

    async def add(self) -> None:
        field = Field("path", tr("File or folder"), hint="~/Documents/handbook")
        await self.app.dialog(Form(tr("Copy into the documents"), [field], self._copy))

    async def delete(self) -> None:
        if (file := self.chosen) and await self.may_remove(file["path"]):
            await self.app.server.send("DELETE", _FILE, params={"path": file["path"]})

    async def _copy(self, values: Values) -> None:
        """One file that is refused does not hold up the others."""
        source = disk.typed_path(values["path"]).absolute()
        files = await asyncio.to_thread(lambda: list(itertools.islice(_files(source), MAX_FILES + 1)))
        if not (values["path"] and 0 < len(files) <= MAX_FILES):
            raise CopydeskError(tr("Name a file, or a folder with 1 to {count} files.", count=MAX_FILES))
        faults = []
        for file in files:
            path = f"{FOLDER}/{file.relative_to(source.parent).as_posix()}"
            try:
                data = await asyncio.to_thread(disk.read, file, MAX_BYTES)
                await self.app.server.send("PUT", _FILE, params={"path": path}, content=data)
            except (CopydeskError, UnicodeError) as error:
                faults.append(f"{file.name}: {error}")
        copied = tr("Copied: {done} of {count}", done=len(files) - len(faults), count=len(files))
        self.dialog.tell("\n".join([copied, *faults]), "warning" if faults else "success")


def _files(source: Path) -> Iterator[Path]:
    """Without the hidden ones in a folder."""
    if os.path.isfile(source):  # noqa: PTH113  Path's raises for a name that is too long.
        yield source
    for folder, folders, names in os.walk(source):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))
