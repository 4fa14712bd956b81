"""The column that tells rows apart, and the page that each key stands for."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Sequence

from copydesk import InvalidInput

from .headers import KEY_NAMES, PATH

MAX_NAME_BYTES = 200
_PLAIN = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,199}")


def choose_key(names: Sequence[str], keys_in: Callable[[str], list[str]], warn: Callable[[str], None]) -> str:
    """By name if it can be, since a later edition may gain or lose a duplicate in any column."""
    named = [name for name in (PATH, *KEY_NAMES) if name in names]
    for name in named:
        keys = keys_in(name)
        if len(set(keys) - {""}) * 2 > len(keys):
            return name
    if named:
        return named[0]
    unique = [name for name in names if all(keys := keys_in(name)) and len(set(keys)) == len(keys)]
    likely = [name for name in (*names[:1], "title") if name in unique] or unique
    if len(unique) > 1 and likely is unique:
        raise InvalidInput(
            f"Any of these columns could be the key: {_listed(unique)}. Set key to one of them."
        )
    if not unique:
        raise InvalidInput(
            f"No column tells the rows apart: each of {_listed(names)} has a blank or a value twice."
            " Add a column such as id, or set key to be told which rows clash."
        )
    warn(
        f"No column has a name such as id or sku, so rows are known by their {likely[0]}. Set key to choose."
    )
    return likely[0]


def path_for(key: str) -> str:
    """A key that cannot be a name as it is gets a digest. No plain key holds a ~, so no two keys meet."""
    if _PLAIN.fullmatch(key):
        return f"/{key}"
    words = "".join(c if unicodedata.category(c)[0] in "LMN" or c in "-_." else " " for c in key).split()
    name = "-".join(words).encode()[:MAX_NAME_BYTES].decode(errors="ignore").strip(".")
    return f"/{name}" if name == key else f"/{name}~{hashlib.sha256(key.encode()).hexdigest()[:10]}"


def tidy_path(text: str) -> str:
    return "".join(f"/{name}" for name in text.split("/") if name)


def label(name: str) -> str:
    return "/" if name == PATH else name.replace("=", " ")


def entry_key(column: str, key: str) -> str:
    """`sku=A-1`, or a path. It names the column, so that later imports and exports keep to that."""
    return key if column == "/" else f"{column}={key}"


def split_key(text: str) -> tuple[str, str]:
    column, _, key = text.partition("=")
    return ("/", text) if text.startswith("/") else (column, key)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:10]) + ", …" * (len(names) > 10)
