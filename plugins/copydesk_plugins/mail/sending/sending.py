"""Sending a message, and saying truthfully what became of it."""

import dataclasses
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from copydesk import CopydeskError, InvalidInput, ToolContext, Workspace
from copydesk_plugins.mail.account import Account, account_of
from copydesk_plugins.mail.addresses import Person, person
from copydesk_plugins.mail.reading.parts import parse
from copydesk_plugins.mail.sending.composing import Outgoing, compose
from copydesk_plugins.mail.servers.connection import Dialler
from copydesk_plugins.mail.servers.fetching import MessageId, fetch_headers
from copydesk_plugins.mail.servers.folders import sent_folder
from copydesk_plugins.mail.servers.imap import imap_session
from copydesk_plugins.mail.servers.smtp import OutcomeUnknown, hand_over, listed, smtp_session

MAX_RECIPIENTS = 50
MAX_SUBJECT_CHARACTERS = 500
MAX_BODY_CHARACTERS = 200_000
MAX_FILES = 20
MAX_FILE_BYTES = 18_000_000
"""Of all together. Encoded, that is the 25 MB that most servers take."""
MAX_REFERENCES = 20
IMAP_SECONDS = 45

_ID = re.compile(r"<[!-;=?-~]{1,250}>")


@dataclass(frozen=True, kw_only=True)
class Request:
    to: Sequence[str]
    cc: Sequence[str]
    bcc: Sequence[str]
    subject: str
    body: str
    attachments: Sequence[str]
    in_reply_to: str


def preview(context: ToolContext, request: Request) -> str:
    """The checksums tell the files apart from later versions. Nothing is asked of a server."""
    dialler, unthreaded = (
        Dialler(context.network, context.cancellation),
        dataclasses.replace(request, in_reply_to=""),
    )
    try:
        if request.in_reply_to:
            MessageId.parse(request.in_reply_to)
        mail, recipients = _prepared(context.workspace, dialler, account_of(context), unthreaded)
    except CopydeskError as error:
        raise _not_sent(error) from error
    files = [f"{name} (checksum {hashlib.sha256(data).hexdigest()[:10]})" for name, data in mail.files]
    attached = f", with {', '.join(files)}" * bool(files)
    return f"It goes from {mail.sender.address} to {', '.join(recipients)}{attached}."


def send(context: ToolContext, request: Request) -> str:
    dialler = Dialler(context.network, context.cancellation)
    briefly = dataclasses.replace(dialler, seconds=IMAP_SECONDS)
    try:
        account = account_of(context)
        mail, recipients = _prepared(context.workspace, briefly, account, request)
        message_id, data = compose(mail)
        with smtp_session(dialler, account.smtp) as client:
            try:
                refused = hand_over(client, mail.sender.address, recipients, data)
            except CopydeskError:
                context.outside.read("mail")  # A reason may quote the recipient's server.
                raise
    except OutcomeUnknown as error:
        context.note(error.message)
        raise
    except CopydeskError as error:
        raise _not_sent(error) from error
    said = [f"Sent to {', '.join(each for each in recipients if each not in refused)}."]
    if refused:
        context.outside.read("mail")
        said.append(f"NOT sent to {listed(refused)}: the server refused.")
        context.note(" ".join(said))
    return " ".join([*said, _keep_copy(briefly, account, message_id, data)])


def _not_sent(error: CopydeskError) -> CopydeskError:
    return CopydeskError(f"Nothing was sent. {error.message}", code=error.code)


def _prepared(
    workspace: Workspace, dialler: Dialler, account: Account, request: Request
) -> tuple[Outgoing, list[str]]:
    """The message, and all the addresses that it goes to."""
    entries = [_filled(each) for each in (request.to, request.cc, request.bcc)]
    if not 0 < sum(map(len, entries)) <= MAX_RECIPIENTS:
        raise InvalidInput(f'A message needs 1 to {MAX_RECIPIENTS} recipients. The user is "me".')
    if len(request.subject) > MAX_SUBJECT_CHARACTERS:
        raise InvalidInput(f"A subject may have {MAX_SUBJECT_CHARACTERS} characters.")
    if len(request.body) > MAX_BODY_CHARACTERS:
        raise InvalidInput(f"A body may have {MAX_BODY_CHARACTERS:,} characters. Attach a file instead.")
    me = Person(account.settings.name, account.settings.address)
    to, cc, bcc = (
        [me if each.strip().lower() == "me" else person(each) for each in typed] for typed in entries
    )
    mail = Outgoing(
        sender=me,
        to=to,
        cc=cc,
        subject=request.subject,
        body=request.body,
        files=_files(workspace, _filled(request.attachments)),
        thread=_thread(dialler, account, MessageId.parse(request.in_reply_to)) if request.in_reply_to else {},
    )
    return mail, list(dict.fromkeys(each.address for each in [*to, *cc, *bcc]))


def _filled(entries: Sequence[str]) -> list[str]:
    """Models write [""] for none."""
    return [each for each in entries if each.strip()]


def _files(workspace: Workspace, paths: Sequence[str]) -> list[tuple[str, bytes]]:
    if len(paths) > MAX_FILES:
        raise InvalidInput(f"A message may have {MAX_FILES} attachments.")
    if sum(file.size for file in map(workspace.find, paths) if file) > MAX_FILE_BYTES:
        raise InvalidInput(f"Attachments may have {MAX_FILE_BYTES // 10**6} MB together. Send fewer at once.")
    return [(re.split(r"[/\\]", path.strip("/ "))[-1], workspace.read(path)) for path in dict.fromkeys(paths)]


def _thread(dialler: Dialler, account: Account, original: MessageId) -> dict[str, list[str]]:
    with imap_session(dialler, account.imap) as client:
        message, _ = parse(fetch_headers(client, original, "MESSAGE-ID", "REFERENCES", "IN-REPLY-TO"))

    def ids(header: str) -> list[str]:
        return [each for each in _ID.findall(message.get(header, "")) if "=?" not in each]

    own = ids("message-id")[:1]
    chain = [*(ids("references") or ids("in-reply-to")[:1]), *own]
    # Mail programs find a thread by its first id and its latest ones.
    return {"In-Reply-To": own, "References": chain[:1] + chain[1:][1 - MAX_REFERENCES :]}


def _keep_copy(dialler: Dialler, account: Account, message_id: str, data: bytes) -> str:
    try:
        with imap_session(dialler, account.imap) as client:
            if not (folder := sent_folder(client)):
                return "No copy was kept, since the mailbox has no Sent folder."
            client.select_folder(folder, readonly=True)
            if not client.search(["HEADER", "Message-ID", message_id]):  # Some providers file it themselves.
                client.append(folder, data, [b"\\Seen"])
    except CopydeskError:
        return "No copy could be put in the Sent folder. The message is sent all the same."
    return f"A copy is in {folder}."
