"""Reading a table's file, and replacing it in one step."""

import os
import secrets
import shutil
from pathlib import Path

from copydesk import CopydeskError

from .grid import MAX_FILE_BYTES


def read_file(path: Path) -> bytes | None:
    """None if there is none."""
    if path.is_symlink():
        raise CopydeskError(f"{path} is a link. Name the file that it leads to.")
    if not path.exists():
        return None
    if not path.is_file():
        raise CopydeskError(f"{path} is not a file. Check the path.")
    _check_length(path, path.stat().st_size)
    return path.read_bytes()


def replace_file(path: Path, data: bytes, as_read: bytes | None) -> None:
    _check_length(path, len(data))
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".copydesk-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            if as_read is not None and path.exists():
                _check_replaceable(path)
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if read_file(path) != as_read:
            raise CopydeskError(f"Someone saved {path} meanwhile, so nothing was written. Repeat this.")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def seems_open(path: Path) -> bool:
    """Excel and LibreOffice each leave a sign beside the file."""
    return any(os.path.lexists(path.with_name(name)) for name in (f"~${path.name}", f".~lock.{path.name}#"))


def _check_replaceable(path: Path) -> None:
    if path.stat().st_nlink > 1:
        raise CopydeskError(f"{path} has a hard link, which would keep the old rows. Use a copy of it.")
    if not os.access(path, os.W_OK):
        raise CopydeskError(f"{path} is read-only. Allow writing to it, or export to another file.")


def _check_length(path: Path, length: int) -> None:
    if length > MAX_FILE_BYTES:
        raise CopydeskError(f"{path.name} may be at most {MAX_FILE_BYTES // 10**6} MB. Split it.")
