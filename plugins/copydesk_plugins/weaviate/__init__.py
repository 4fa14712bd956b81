"""Weaviate as the place for vectors."""

import warnings

from copydesk import CopydeskError, SearchBackend, SearchSetup, VectorStore, hookimpl


def _open(setup: SearchSetup) -> VectorStore:
    from copydesk_plugins.weaviate.address import parse_address

    address = parse_address(setup.url)
    try:
        with warnings.catch_warnings():  # Importing the client turns on every warning in the process.
            from copydesk_plugins.weaviate.server import Server
            from copydesk_plugins.weaviate.store import WeaviateStore
    except ImportError as error:
        raise CopydeskError(
            f"COPYDESK_SEARCH_URL names Weaviate, but its client cannot be loaded ({error})."
            " Install copydesk[weaviate]."
        ) from error
    return WeaviateStore(Server(address, setup.key), address.prefix)


@hookimpl
def register_search_backends() -> list[SearchBackend]:
    return [SearchBackend(id="weaviate", schemes=("weaviate", "weaviate+https"), open=_open)]
