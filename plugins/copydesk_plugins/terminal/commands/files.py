"""Files for the agent, and from it."""

import asyncio
import os
from typing import TYPE_CHECKING

from copydesk import CopydeskError
from copydesk_plugins.terminal import disk
from copydesk_plugins.terminal.dialogs.dialog import Picker
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.server import Json
from copydesk_plugins.terminal.text import harmless, size

if TYPE_CHECKING:
    from copydesk_plugins.terminal.app import Terminal

MAX_BYTES, MAX_ATTACHED = 25 * 1024 * 1024, 10


async def attach(app: "Terminal", name: str) -> None:
    """A file on this machine, or one that was uploaded."""
    if name:
        is_here = os.path.exists(disk.typed_path(name))  # noqa: PTH110  Path's raises for a long name.
        _attach(app, (not is_here and await _uploaded(app, name)) or await _upload(app, name))
        return
    attached, uploads = app.conversation.attachments, await app.site.list_uploads()
    rows = [
        (f"{'●' if each['id'] in attached else '○'} {each['filename']}", size(each["bytes"]))
        for each in uploads
    ]
    index = (
        await app.dialog(Picker(tr("Attach or take off"), [(tr("Another file…"), ""), *rows])) if rows else 0
    )
    if index == 0:
        app.composer.insert(" @" if app.composer.text else "@")
    elif index and not attached.pop(uploads[index - 1]["id"], None):
        _attach(app, uploads[index - 1])


async def manage(app: "Terminal", argument: str) -> None:
    match argument.split(None, 1):
        case []:
            await _list(app)
        case ["add", name]:
            _attach(app, await _upload(app, name))
        case ["rm", name]:
            if not (upload := await _uploaded(app, name)):
                raise CopydeskError(tr("There is no such upload. /files lists them."))
            await app.server.send("DELETE", f"/v1/files/{upload['id']}")
            app.conversation.attachments.pop(upload["id"], None)
            await app.site.list_uploads()
            app.transcript.note(tr("Removed {name}.", name=upload["filename"]), "success")
        case _:
            raise CopydeskError(tr("Write: {usage}", usage="/files, /files add FILE, /files rm FILE"))


async def save(app: "Terminal", folder: str) -> None:
    offered = app.conversation.offered
    if not offered:
        raise CopydeskError(tr("The agent has given no new file."))
    for file_id, name in list(offered.items()):
        data = await app.server.download("GET", f"/v1/files/{file_id}/content")
        path = disk.save(disk.typed_path(folder), name, data)
        offered.pop(file_id, None)
        app.transcript.note(tr("Saved as {path}", path=path), "success")
    app.transcript.withdraw("/save")


async def _list(app: "Terminal") -> None:
    if uploads := await app.site.list_uploads():
        app.transcript.table([(each["filename"], size(each["bytes"])) for each in uploads])
    else:
        app.transcript.note(tr("Nothing is uploaded. Type @ to pick a file."), "aside")


async def _uploaded(app: "Terminal", name: str) -> Json | None:
    return next(
        (each for each in await app.site.list_uploads() if name in (each["id"], each["filename"])), None
    )


async def _upload(app: "Terminal", name: str) -> Json:
    path = disk.typed_path(name)
    data = await asyncio.to_thread(disk.read, path, MAX_BYTES)
    app.transcript.note(
        f"↑ {path.name} · {size(len(data))}", "aside"
    )  # Reading it may take the server a while.
    upload: Json = await app.server.send("POST", "/v1/files", files={"file": (harmless(path.name), data)})
    await app.site.list_uploads()
    return upload


def _attach(app: "Terminal", upload: Json) -> None:
    attached = app.conversation.attachments
    if len(attached) >= MAX_ATTACHED:
        raise CopydeskError(tr("A message takes {count} files. /attach takes one off.", count=MAX_ATTACHED))
    attached[upload["id"]] = upload["filename"]
    if upload["status_details"]:
        app.transcript.note(f"! {upload['filename']}: {upload['status_details']}", "warning")
