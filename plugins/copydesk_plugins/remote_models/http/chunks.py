"""HTTP's chunked framing. Servers send a chunk for each token, and `http.client` reads one at a time."""

import http.client
from collections.abc import Iterable, Iterator

_LONGEST_LINE = 65536


def dechunked(reads: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the data of each read together. Raise `IncompleteRead` if the framing is broken or unfinished."""
    rest, owed, is_last = b"", 0, False
    for read in reads:
        data, parts, at = rest + read, [], 0
        while at < len(data):
            if owed:
                parts.append(part := data[at : at + owed])
                at, owed = at + len(part), owed - len(part)
            elif (end := data.find(b"\n", at)) < 0:
                break
            else:
                line, at = data[at:end].rstrip(), end + 1
                if line and not is_last:
                    if (owed := _size(line)) < 0:
                        yield from filter(None, [b"".join(parts)])
                        raise http.client.IncompleteRead(b"")
                    is_last = not owed
                elif not line and is_last:
                    yield from filter(None, [b"".join(parts)])
                    return
        if parts:
            yield b"".join(parts)
        if len(rest := data[at:]) > _LONGEST_LINE:
            break
    if not is_last:
        raise http.client.IncompleteRead(b"")


def _size(line: bytes) -> int:
    try:
        return int(line.partition(b";")[0], 16)
    except ValueError:
        return -1
