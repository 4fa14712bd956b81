"""Listing everything while others add and delete."""

from typing import Any

from copydesk import CopydeskError
from copydesk_plugins.wordpress.live.answers import Row
from copydesk_plugins.wordpress.live.client import Client

PAGE_SIZE = 100
OVERLAP = 5
MOST_IDLE_PAGES = 100


def every_row(client: Client, route: str, **query: Any) -> list[Row]:
    """All that are there throughout, and perhaps some that come or go meanwhile.

    WordPress pages by position, and a deletion moves every later row forward, past the next page's start. So
    pages overlap, and one that does not start with a row that has been seen sends the reading a page back.
    """
    found: dict[int, Row] = {}
    doubted: dict[int, list[int]] = {}
    offset, idle, step = 0, 0, PAGE_SIZE - OVERLAP
    while idle < MOST_IDLE_PAGES:
        rows = client.rows(route, orderby="id", order="asc", per_page=PAGE_SIZE, offset=offset, **query)
        ids = [row["id"] for row in rows]
        idle += 1
        # The same page twice is no shift: WordPress has left out rows that the account may not see.
        if offset and not (ids and ids[0] in found) and doubted.get(offset) != ids:
            doubted[offset] = ids
            offset -= step
            continue
        if any(each not in found for each in ids):
            idle = 0
        found |= zip(ids, rows, strict=True)
        if not rows if client.total is None else offset + PAGE_SIZE >= client.total:
            return list(found.values())
        offset += step
    raise CopydeskError(f"The site's list at {route} never ends. Look for a cache that ignores the query.")
