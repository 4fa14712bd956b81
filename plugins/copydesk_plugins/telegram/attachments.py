"""The files in a person's message."""

import itertools
import logging
from collections.abc import Mapping
from pathlib import PurePosixPath

from telethon import types

from copydesk import Cancellation, CopydeskError, InvalidInput
from copydesk_plugins.telegram import wording
from copydesk_plugins.telegram.backlog import Letter
from copydesk_plugins.telegram.line import FAULTS, Line

MAX_FILE_BYTES = 25_000_000
MAX_ALBUM_BYTES = 50_000_000
"""They are all in memory during the turn."""

log = logging.getLogger(__name__)


def listed(letter: Letter) -> dict[str, types.Message]:
    """By their names. What cannot be taken is refused here, before any download."""
    files: dict[str, types.Message] = {}
    for part in filter(_has_attachment, letter.parts):
        if not part.file or part.sticker or part.gif or part.video_note:
            raise InvalidInput(wording.UNREADABLE)
        name = part.file.name or ("photo.jpg" if part.photo else f"file{part.file.ext or ''}")
        if not part.file.size:
            raise InvalidInput(f"{name} is empty.")
        if part.file.size > MAX_FILE_BYTES:
            raise InvalidInput(f"{name} is too large. A file may have {MAX_FILE_BYTES // 10**6} MB.")
        files[_unused(name, files)] = part
    if sum(part.file.size for part in files.values()) > MAX_ALBUM_BYTES:
        raise InvalidInput(f"An album may have {MAX_ALBUM_BYTES // 10**6} MB. Send its files one by one.")
    if not (files or letter.text.strip()):
        raise InvalidInput(wording.UNREADABLE)
    return files


async def fetched(line: Line, files: Mapping[str, types.Message], turn: Cancellation) -> dict[str, bytes]:
    return {name: await _download(line, name, message, turn) for name, message in files.items()}


async def _download(line: Line, name: str, message: types.Message, turn: Cancellation) -> bytes:
    data = b""
    try:
        data = await line.persist(
            lambda client: client.download_media(message, bytes, progress_callback=lambda *_: turn.check())
        )
    except (*FAULTS, ValueError) as error:  # Telethon has a ValueError for a file that a bot cannot reach.
        log.warning("A file could not be fetched from Telegram: %s", type(error).__name__)
    if not data:
        raise CopydeskError(f"{name} could not be fetched from Telegram. Please send it again.")
    return data


def _has_attachment(message: types.Message) -> bool:
    """The picture in a link's preview is none."""
    return not isinstance(message.media, types.MessageMediaWebPage | types.MessageMediaEmpty | None)


def _unused(name: str, taken: Mapping[str, object]) -> str:
    path = PurePosixPath(name)
    numbered = (f"{path.stem} ({number}){path.suffix}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if each not in taken)
