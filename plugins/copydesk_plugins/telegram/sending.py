"""Messages and files on their way to a person."""

import contextlib
import logging
from collections.abc import Awaitable, Callable
from functools import partial

from telethon import errors, functions, types

from copydesk import GivenFile, Reply
from copydesk_plugins.telegram import wording
from copydesk_plugins.telegram.door import Person
from copydesk_plugins.telegram.formatting import from_markdown
from copydesk_plugins.telegram.line import FAULTS, Line
from copydesk_plugins.telegram.splitting import split
from copydesk_plugins.telegram.styled import Styled, plain

Step = Callable[[], Awaitable[None]]

GONE = (
    errors.UserIsBlockedError,
    errors.YouBlockedUserError,
    errors.InputUserDeactivatedError,
    errors.PeerIdInvalidError,
)
"""Nothing more will reach them."""

log = logging.getLogger(__name__)


def steps(line: Line, person: Person, told: Reply | str) -> list[Step]:
    """One for each message, so that a long reply can be broken off. Each raises `FAULTS`."""

    def saying(text: Styled) -> list[Step]:
        return [partial(_send_piece, line, person, piece) for piece in split(text)]

    if isinstance(told, str):
        return saying(plain(told))
    files = [partial(_send_file, line, person, file) for file in told.files]
    every: list[Step] = [*saying(from_markdown(told.text)), *files, *saying(plain(wording.remarks(told)))]
    return every or saying(plain(wording.NOTHING_SAID))


async def send(line: Line, person: Person, notice: str) -> None:
    for step in steps(line, person, notice):
        await step()


async def show_typing(line: Line, person: Person) -> None:
    if line.is_connected:
        with contextlib.suppress(*FAULTS):
            await line.client(
                functions.messages.SetTypingRequest(_peer(person), types.SendMessageTypingAction())
            )


async def _send_piece(line: Line, person: Person, piece: Styled) -> None:
    request = functions.messages.SendMessageRequest(
        _peer(person), piece.text, entities=piece.entities(), no_webpage=True
    )
    await _deliver(line, request)


async def _send_file(line: Line, person: Person, file: GivenFile) -> None:
    """As a document, since Telegram would compress a photo."""
    try:
        uploaded = await line.persist(lambda client: client.upload_file(str(file.path), file_name=file.name))
        name = types.DocumentAttributeFilename(file.name)
        document = types.InputMediaUploadedDocument(uploaded, file.media_type, [name], force_file=True)
        await _deliver(line, functions.messages.SendMediaRequest(_peer(person), document, ""))
    except (*FAULTS, RuntimeError) as error:  # Telethon has a RuntimeError for a part that was not saved.
        log.warning("A file could not be sent on Telegram: %s", type(error).__name__)
        await send(line, person, f"{file.name} could not be sent.")


async def _deliver(line: Line, request: functions.TLRequest) -> None:
    """A request keeps its random id, by which Telegram knows one that had arrived before a break."""
    with contextlib.suppress(errors.RandomIdDuplicateError):
        await line.persist(lambda client: client(request))


def _peer(person: Person) -> types.InputPeerUser:
    return types.InputPeerUser(person.id, person.access_hash)
