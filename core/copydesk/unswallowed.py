"""Keeping a failure of the database from passing for the outcome of work, whoever catches it."""

import contextlib
from collections.abc import Iterator

from copydesk.errors import DatabaseDown, outages_met


@contextlib.contextmanager
def unswallowed_outage() -> Iterator[None]:
    """If the database was down inside the block, raise that in place of its result or its error.

    So a plugin may catch `CopydeskError` without a thought for it. Threads count if they copy the context.
    """
    met: list[DatabaseDown] = []
    token = outages_met.set(met)
    try:
        yield
    except Exception:
        if not met:
            raise
    finally:
        outages_met.reset(token)
    if met:
        if (outer := outages_met.get()) is not None:
            outer += met
        raise met[0]
