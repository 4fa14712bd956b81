"""A message's bytes. Whatever text it is given stays text."""

import mimetypes
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from email.charset import QP, Charset
from email.encoders import encode_base64
from email.header import Header
from email.message import Message
from email.mime.base import MIMEBase
from email.mime.multipart import MIMEMultipart
from email.policy import compat32
from email.utils import formataddr, formatdate, make_msgid
from pathlib import PurePosixPath

from markdown_it import MarkdownIt

from copydesk_plugins.mail.addresses import Person

# The newer policies decode =?…?= in what they are given, and before Python 3.11.10 write the line breaks
# that they find there. So headers are encoded and folded here.
_AS_GIVEN = compat32.clone(linesep="\r\n", max_line_length=None)
_OFFICE = "application/vnd.openxmlformats-officedocument"
_TYPES = {  # Python knows these only if the system does.
    ".docx": f"{_OFFICE}.wordprocessingml.document",
    ".xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    ".pptx": f"{_OFFICE}.presentationml.presentation",
    ".md": "text/markdown",
}
_TABLE = '<table border="1" cellpadding="6" style="border-collapse: collapse; border-color: #ccc">'


@dataclass(frozen=True, kw_only=True)
class Outgoing:
    sender: Person
    to: Sequence[Person]
    cc: Sequence[Person]
    subject: str
    body: str
    files: Sequence[tuple[str, bytes]]
    thread: Mapping[str, Sequence[str]]
    """For a reply, the ids that go in `In-Reply-To` and `References`."""


def compose(mail: Outgoing) -> tuple[str, bytes]:
    """Its `Message-ID`, and its bytes."""
    message = MIMEMultipart(
        "alternative", _subparts=[_text("plain", mail.body), _text("html", _html(mail.body))]
    )
    if mail.files:
        message = MIMEMultipart("mixed", _subparts=[message, *(_file(*each) for each in mail.files)])
    message_id = make_msgid(domain=mail.sender.address.partition("@")[2])
    headers = {
        "From": _person(mail.sender),
        "To": ",\n ".join(map(_person, mail.to)) or "undisclosed-recipients:;",
        "Cc": ",\n ".join(map(_person, mail.cc)),
        "Subject": _words(mail.subject, "Subject"),
        "Date": formatdate(usegmt=True).replace("GMT", "+0000"),
        "Message-ID": message_id,
        **{name: "\n ".join(ids) for name, ids in mail.thread.items()},
    }
    for name, value in headers.items():
        if value:
            message[name] = value
    return message_id, message.as_bytes(policy=_AS_GIVEN)


def _html(markdown: str) -> str:
    """Markup in the text is escaped, and there are no images, which a reader's program would fetch."""
    renderer = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
    html: str = renderer.disable("image").render(markdown)
    return f'<div dir="auto">\n{html.replace("<table>", _TABLE)}</div>\n'


def _text(subtype: str, text: str) -> Message:
    charset = Charset("utf-8")
    charset.body_encoding = QP
    part = MIMEBase("text", subtype)
    part.set_payload(re.sub(r"\r\n?", "\n", text), charset)
    return part


def _file(name: str, data: bytes) -> Message:
    suffix = PurePosixPath(name).suffix.lower()
    kind = _TYPES.get(suffix) or mimetypes.guess_type(f"file{suffix}")[0]
    if not kind or kind.startswith(("message/", "multipart/")):  # Those may not be in Base64.
        kind = "application/octet-stream"
    part = MIMEBase(*kind.split("/"))
    if kind.startswith("text/") and data.decode(errors="ignore").encode() == data:
        part.set_param("charset", "utf-8")
    # Mail programs decode =?…?= even in a file's name.
    name = _one_line(name).replace("=?", "=_")
    part.add_header(
        "Content-Disposition", "attachment", filename=name if name.isascii() else ("utf-8", "", name)
    )
    part.set_payload(data)
    encode_base64(part)
    return part


def _person(person: Person) -> str:
    name = _one_line(person.name)
    return (
        formataddr((name, person.address))
        if _is_plain(name)
        else f"{_words(name, 'From')} <{person.address}>"
    )


def _words(text: str, header: str) -> str:
    text = _one_line(text)
    return Header(text, "us-ascii" if _is_plain(text) else "utf-8", header_name=header).encode()


def _is_plain(text: str) -> bool:
    return text.isascii() and "=?" not in text


def _one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())
