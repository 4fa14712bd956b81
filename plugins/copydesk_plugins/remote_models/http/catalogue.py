"""What a provider tells of its models."""

import contextlib
from collections.abc import Callable
from typing import Any

from copydesk import Cancellation, ModelError
from copydesk_plugins.remote_models.http.faults import no_list
from copydesk_plugins.remote_models.http.recollection import Recollection
from copydesk_plugins.remote_models.http.server import Json, Server, parsed
from copydesk_plugins.remote_models.http.settings import ServerSettings

MOST_PAGES = 20

known_facts = Recollection[Json](seconds=lambda facts: 3600 if facts else 60)

Page = tuple[list[str], str | None]
"""The ids on a page, and the path of the next one."""


def paged_models(server: Server, first: str, read: Callable[[Any], Page | None]) -> list[str]:
    """`read` returns None for a document that is no list of models."""
    model_ids: list[str] = []
    path = first
    with server.briefly() as deadline:
        for _ in range(MOST_PAGES):
            response, body = server.fetch(path, None, deadline)
            if response.status != 200 or (page := read(parsed(body))) is None:
                raise no_list(response, body, server.check)
            model_ids += map(server.without_key, page[0])
            if page[1] is None:
                return model_ids
            path = page[1]
        raise ModelError(f"The list of models has more than {MOST_PAGES} pages. {server.check}")


def model_facts(server: Server, settings: ServerSettings, path: str, cancellation: Cancellation) -> Json:
    """One model's entry. Empty if there is none to be had: a gateway may chat, yet describe nothing."""

    def ask() -> Json:
        with (
            contextlib.suppress(ModelError),
            server.briefly() as deadline,
            cancellation.interrupting(deadline.request),
        ):
            response, body = server.fetch(path, None, deadline)
            if response.status == 200 and isinstance(facts := parsed(body), dict):
                return facts
        cancellation.check()
        return {}

    return known_facts.recall((settings, path), ask)


def count(value: object) -> int:
    """A number of tokens that a server names, or 0 if it is none."""
    return value if isinstance(value, int) and 0 < value < 10**9 else 0
