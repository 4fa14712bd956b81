"""A mailbox's folders, by the names that people use for them."""

import unicodedata

from imapclient import IMAPClient

from copydesk import NotFound

MAX_LISTED_CHARACTERS = 8000

_SENT_NAMES = ("sent", "sent items", "sent messages", "sent mail")
_ROLES = {"sent": b"\\sent", "drafts": b"\\drafts", "trash": b"\\trash", "archive": b"\\archive"}
_ROLES |= {"junk": b"\\junk", "spam": b"\\junk", "all": b"\\all"}


def folder_named(client: IMAPClient, wanted: str) -> str:
    if _folded(wanted) in ("", "inbox"):
        return "INBOX"
    folders = _folders(client)
    if found := wanted if wanted in folders else _match(folders, wanted):
        return found
    raise NotFound(f"There is no folder {wanted[:100]!r}. The folders are: {listed_folders(client)}.")


def listed_folders(client: IMAPClient) -> str:
    listed = ", ".join(names := sorted(_folders(client)))
    if len(listed) > MAX_LISTED_CHARACTERS:
        return f"{listed[:MAX_LISTED_CHARACTERS]}… ({len(names):,} in all)"
    return listed


def sent_folder(client: IMAPClient) -> str | None:
    folders = _folders(client)
    marked = (name for name, (flags, _) in folders.items() if _ROLES["sent"] in flags)
    return next(marked, None) or next(filter(None, (_match(folders, name) for name in _SENT_NAMES)), None)


def _folders(client: IMAPClient) -> dict[str, tuple[set[bytes], str]]:
    """Those that can hold mail, each with its flags and with its name spelled as a path."""
    found = {}
    for flags, delimiter, name in client.list_folders():
        marks = {flag.lower() for flag in flags}
        if not marks & {b"\\noselect", b"\\nonexistent"}:
            found[name] = marks, _folded(name.replace(delimiter.decode(), "/") if delimiter else name)
    return found


def _match(folders: dict[str, tuple[set[bytes], str]], wanted: str) -> str | None:
    """By its whole name, by its role, or else by its last part, if only one folder has that."""
    wanted = _folded(wanted)
    whole = [name for name, (_, path) in folders.items() if wanted in (path, _folded(name))]
    by_role = [name for name, (flags, _) in folders.items() if _ROLES.get(wanted) in flags]
    by_end = [name for name, (_, path) in folders.items() if path.endswith(f"/{wanted}")]
    return next((found[0] for found in (whole, by_role, by_end) if len(found) == 1), None)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip()).casefold()
