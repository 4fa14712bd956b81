"""Each back end in turn. Weaviate's tests run where COPYDESK_TEST_WEAVIATE_URL is set."""

import contextlib
import os
import uuid
from urllib.parse import urlsplit

import pytest

from copydesk import SearchSetup
from copydesk_plugins import weaviate
from support.site import Desk


@pytest.fixture
def weaviate_setup():
    """A name of its own on the server, whose collections are deleted afterwards."""
    if not (url := os.environ.get("COPYDESK_TEST_WEAVIATE_URL")):
        pytest.skip("COPYDESK_TEST_WEAVIATE_URL is not set")
    name = f"test{uuid.uuid4().hex}"
    setup = SearchSetup(
        url=urlsplit(url)._replace(path=f"/{name}").geturl(),
        key=os.environ.get("COPYDESK_TEST_WEAVIATE_KEY", ""),
    )
    yield setup
    with contextlib.closing(open_weaviate(setup)) as store, store._server.client() as client:
        client.collections.delete([each for each in client.collections.list_all() if name in each.lower()])


def open_weaviate(setup):
    return weaviate.register_search_backends()[0].open(setup)


@pytest.fixture(params=["embedded", "pgvector", "weaviate"])
def settings(request):
    """The settings of a site that uses the back end."""
    if request.param == "pgvector":
        request.getfixturevalue("postgres_server").require_pgvector()
        return {"database_url": request.getfixturevalue("postgres_url")}
    if request.param == "weaviate":
        setup = request.getfixturevalue("weaviate_setup")
        return {"search_url": setup.url, "search_key": setup.key}
    return {}


@pytest.fixture
def open_store(settings, tmp_path):
    """Each call gives a store of its own on the same data, as another process would have."""
    with contextlib.ExitStack() as opened:
        if "search_url" in settings:
            setup = SearchSetup(url=settings["search_url"], key=settings["search_key"])
            yield lambda: opened.enter_context(contextlib.closing(open_weaviate(setup)))
        else:
            database = opened.enter_context(Desk(tmp_path, **settings)).core.database
            yield lambda: opened.enter_context(contextlib.closing(database.vectors()))
