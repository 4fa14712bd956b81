"""What a person would see of a message: its headers, its text and its attachments."""

import re
from collections.abc import Callable
from datetime import datetime
from email.utils import parsedate_to_datetime

from copydesk import CopydeskError
from copydesk_plugins.mail.reading.attachments import Attachment, safe_name
from copydesk_plugins.mail.reading.decoding import decoded, printable, unflowed
from copydesk_plugins.mail.reading.parts import ENCLOSED, Allowance, Part, parse

MAX_FORWARDS = 5
"""Within each other. A deeper one is an attachment."""
MAX_CHARACTERS = 2_000_000
STUB_LETTERS = 1000
"""A plain text this short may only say that the message is in the HTML, and how to unsubscribe."""

_PEOPLE = ("From", "Reply-To", "To", "Cc")
_MESSAGES = (f"{ENCLOSED}rfc822", f"{ENCLOSED}global")
_REPORTS = (f"{ENCLOSED}delivery-status", f"{ENCLOSED}disposition-notification", "text/rfc822-headers")
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")
_S_MIME = ("application/pkcs7-mime", "application/x-pkcs7-mime")
_ENCRYPTED = "[This is encrypted, and cannot be read here. The user's mail program can open it.]"
_DAMAGED = "[This text arrived damaged, so some may be missing.]"
_TOO_LONG = f"[The rest was not read: a message may have {MAX_CHARACTERS:,} characters.]"
_WINMAIL = "Outlook's own format, which cannot be read here. Ask the sender for ordinary attachments"


class Letter:
    def __init__(self, data: bytes, markdown_of: Callable[[str, bytes], str]) -> None:
        self.attachments: list[Attachment] = []
        self._markdown_of = markdown_of
        self._allowance = Allowance()
        self._room = MAX_CHARACTERS
        self.message, self.body = self._read(data, forwards=0)

    def _read(self, data: bytes, forwards: int) -> tuple[Part, str]:
        message, is_whole = parse(data, self._allowance)
        rest = (
            ""
            if is_whole
            else "[The rest was not read: it is malformed, or has too many parts, levels or lines.]"
        )
        return message, _joined([self._text(message, forwards), rest])

    def _text(self, part: Part, forwards: int) -> str:
        kind = part.get_content_type()
        if kind == "multipart/encrypted":
            return _ENCRYPTED
        if kind in _S_MIME:
            is_signed = part.parameter("smime-type").lower() == "signed-data"
            return "[This is wrapped in a signature, and cannot be read here.]" if is_signed else _ENCRYPTED
        if kind == "multipart/alternative" and part.children:
            return self._best(part.children, forwards)
        if part.children:
            return _joined([self._text(child, forwards) for child in part.children])
        if kind in _MESSAGES or part.file_name.lower().endswith(".eml"):
            return self._forwarded(part, forwards)
        is_file = part.file_name or part.get_content_disposition() == "attachment"
        # A multipart without parts has lost its boundary.
        if kind in _REPORTS or (not is_file and kind.startswith(("text/plain", "text/html", "multipart/"))):
            return self._prose(part)
        if kind not in _SIGNATURES:
            self._attach(part, part.file_name)
        return ""

    def _best(self, alternatives: list[Part], forwards: int) -> str:
        """The plain text, unless that is a stub. The others may still hold attachments."""
        best = ""
        for part in sorted(alternatives, key=lambda each: each.get_content_type() != "text/plain"):
            letters = _letters_in(best)
            if letters < STUB_LETTERS or part.get_content_type() != "text/html":
                text = self._text(part, forwards)
                is_remark = text.startswith("[") and text.endswith("]") and "\n" not in text
                if not best or (letters < STUB_LETTERS and _letters_in(text) > 2 * letters and not is_remark):
                    best = text
        return best

    def _forwarded(self, part: Part, forwards: int) -> str:
        if forwards == MAX_FORWARDS or self._allowance.is_spent:
            self._attach(part, part.file_name or "message.eml")
            return "[A further forwarded message is among the attachments.]"
        message, text = self._read(part.content()[0], forwards + 1)
        return _joined(
            ["--- Forwarded message ---", heading(message), text, "--- End of forwarded message ---"]
        )

    def _prose(self, part: Part) -> str:
        data, is_sound = part.content()
        charset, room = part.parameter("charset"), self._room
        is_html = part.get_content_type() == "text/html"
        # No character has more than four bytes.
        whole = self._converted(decoded(data, charset)) if is_html else decoded(data[: 4 * room + 8], charset)
        self._room = max(room - len(whole), 0)
        text = printable(whole[:room])
        if not is_html and part.parameter("format").lower() == "flowed":
            text = unflowed(text, deletes_space=part.parameter("delsp").lower() == "yes")
        if text.lstrip().startswith("-----BEGIN PGP MESSAGE-----"):
            return _ENCRYPTED
        return _joined([text, _DAMAGED * (not is_sound), _TOO_LONG * (len(whole) > room)])

    def _converted(self, html: str) -> str:
        try:
            return self._markdown_of("message.html", html.replace("\0", "").encode("utf-8-sig", "replace"))
        except CopydeskError as error:
            return f"[{error.message}]"

    def _attach(self, part: Part, name: str) -> None:
        kind, (data, is_sound) = part.get_content_type(), part.content()
        is_winmail = kind.endswith("ms-tnef") or name.lower() == "winmail.dat"
        attachment = Attachment(
            name=safe_name(name, kind, [each.name for each in self.attachments]),
            data=data,
            charset=part.parameter("charset"),
            is_inline=is_inline_image(part),
            remark=_WINMAIL if is_winmail else "" if is_sound else "it arrived damaged",
        )
        self.attachments.append(attachment)


def is_inline_image(part: Part) -> bool:
    is_image = part.get_content_maintype() == "image"
    return is_image and "content-id" in part and part.get_content_disposition() != "attachment"


def heading(message: Part, received: datetime | None = None) -> str:
    lines = {name: message.named(name) for name in _PEOPLE}
    try:
        lines["Date"] = moment(parsedate_to_datetime(message.text_of("date")))
    except (ValueError, OverflowError):
        lines["Received"] = moment(received)
    lines["Subject"] = message.text_of("subject")
    return "\n".join(f"{name}: {value}" for name, value in lines.items() if value)


def moment(when: datetime | None) -> str:
    return when.isoformat(" ", "minutes") if when else ""


def _letters_in(text: str) -> int:
    """Of its beginning. Links and the rules of tables are long, and say nothing."""
    return sum(map(str.isalnum, re.sub(r"https?://\S+", "", text[:50_000])))


def _joined(texts: list[str]) -> str:
    return "\n\n".join(text.strip("\n").rstrip() for text in texts if text.strip())
