"""Files on this machine."""

import contextlib
import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path

from copydesk import CopydeskError
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.text import size


def typed_path(text: str) -> Path:
    """A terminal puts quotes around the name of a file that is dropped on it."""
    quoted = re.fullmatch(r"""(['"])(.*)\1""", text)
    return Path(os.path.expanduser(quoted[2] if quoted else text))  # noqa: PTH111  Path's raises for ~nobody.


def read(path: Path, most: int) -> bytes:
    with explained(path):
        if not path.is_file():
            raise CopydeskError(tr("There is no file {name}. Type @ to pick one.", name=path))
        if path.stat().st_size > most:
            raise CopydeskError(tr("{name} is larger than {size}.", name=path, size=size(most)))
        return path.read_bytes()


def save(folder: Path, name: str, data: bytes) -> Path:
    """Never outside the folder, as a hidden file, or over another."""
    wanted = Path(Path(name).name.lstrip(".") or "file")
    with explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for number in itertools.count(1):
            path = folder / (f"{wanted.stem} ({number}){wanted.suffix}" if number > 1 else wanted)
            with contextlib.suppress(FileExistsError), path.open("xb") as file:
                file.write(data)
                break
    return path.absolute()


@contextlib.contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CopydeskError(f"{error.filename or path}: {error.strerror}") from error
