"""A message's files: their names, their text, and their place in the workspace."""

import itertools
import mimetypes
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from copydesk import InvalidInput, NotFound, ToolContext, Workspace
from copydesk_plugins.mail.reading.decoding import decoded

FOLDER = "mail"
MAX_NAME_BYTES = 150
MAX_SAVED = 50


@dataclass(frozen=True)
class Attachment:
    name: str
    """Safe as a file's name, and like no other in its message."""
    data: bytes
    charset: str = ""
    is_inline: bool = False
    remark: str = ""

    def __str__(self) -> str:
        remarks = filter(None, [size_in_words(len(self.data)), "inline image" * self.is_inline, self.remark])
        return f"{self.name} ({'; '.join(remarks)})"

    def text(self, context: ToolContext) -> str:
        data = decoded(self.data, self.charset).encode("utf-8-sig", "replace") if self._is_text else self.data
        return context.markdown_of(self.name, data)

    @property
    def _is_text(self) -> bool:
        """Outlook calls a CSV file a workbook, and scripts call a workbook text."""
        if self.data.startswith((b"%PDF-", b"PK\x03\x04")):
            return False
        has_charset = bool(self.charset) and b"\0" not in self.data[:1000]
        return has_charset or self.name.lower().endswith((".csv", ".tsv", ".txt"))


def size_in_words(size: int) -> str:
    return (
        f"{size / 10**6:.1f} MB" if size >= 10**6 else f"{size // 1000} kB" if size >= 1000 else f"{size} B"
    )


def safe_name(given: str, media_type: str, taken: Collection[str] = ()) -> str:
    """A stranger chose it, so it must be neither a path nor anything that a system treats specially."""
    last = re.split(r"[/\\]", unicodedata.normalize("NFC", given))[-1]
    visible = re.sub("[\u200b\u200e\u200f]", "", last)  # A model would not spell the name with these.
    name = re.sub(r'[<>:"|?*]', "_", visible).strip(". ")
    name = name or f"attachment{mimetypes.guess_extension(media_type) or ''}"
    if re.match(r"(?:con|prn|aux|nul|com\d|lpt\d|git~1) *(?:\.|$)", name, re.IGNORECASE):
        name = f"_{name}"
    stem, suffix = _split(name)
    stem = stem.encode()[:MAX_NAME_BYTES].decode(errors="ignore").rstrip(". ")
    used = {each.casefold() for each in taken}
    return next(each for each in _numbered(stem + suffix) if each.casefold() not in used)


def pick(attachments: Sequence[Attachment], wanted: str) -> Attachment:
    """By its name, or by its number in the list."""
    wanted = unicodedata.normalize("NFC", wanted.strip())
    numbered = {str(number): each for number, each in enumerate(attachments, 1)}
    if found := {each.name.casefold(): each for each in attachments}.get(
        wanted.casefold(), numbered.get(wanted)
    ):
        return found
    names = ", ".join(each.name for each in attachments[:MAX_SAVED]) or "none"
    more = ", and more" * (len(attachments) > MAX_SAVED)
    raise NotFound(f"The message has no attachment {wanted[:100]!r}. It has: {names}{more}.")


def save(workspace: Workspace, attachments: Sequence[Attachment]) -> list[str]:
    """Returns their paths. A file of the same name stays, and serves if it has the same bytes."""
    if len(attachments) > MAX_SAVED:
        raise InvalidInput(f"A call saves {MAX_SAVED} attachments at most. Name the one that you need.")
    with workspace.locked():
        return [_saved(workspace, each) for each in attachments]


def _saved(workspace: Workspace, attachment: Attachment) -> str:
    def is_free(path: str) -> bool:
        if file := workspace.find(path):
            return file.size == len(attachment.data) and workspace.read(path) == attachment.data
        return not workspace.files(path)

    path = next(filter(is_free, _numbered(f"{FOLDER}/{attachment.name}")))
    return workspace.write(path, attachment.data, f"Saved {path} from a mail").path


def _numbered(name: str) -> Iterator[str]:
    stem, suffix = _split(name)
    yield name
    yield from (f"{stem} ({number}){suffix}" for number in itertools.count(2))


def _split(name: str) -> tuple[str, str]:
    found = re.search(r"\.[A-Za-z0-9]{1,10}\Z", name)
    return (name[: found.start()], found[0]) if found else (name, "")
