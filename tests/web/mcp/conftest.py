import threading

import pytest
from werkzeug.serving import make_server

from support.mcp_client import Connected


@pytest.fixture
def origin(app):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


@pytest.fixture
def connect(site, origin):
    """The official client, with a new token of a user's."""
    return lambda user="admin", mode="auto", token=None: Connected(
        origin, token or site.core.accounts.create_token(site.admin, user), mode
    )
