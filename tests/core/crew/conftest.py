import contextlib
import uuid

import pytest

from copydesk.crew.membership import Membership
from support.site import Desk


@pytest.fixture
def shared_url(postgres_server, postgres_template):
    return postgres_server.new_database(f"test_{uuid.uuid4().hex}", postgres_template)


@pytest.fixture
def add_worker(tmp_path, shared_url):
    """Opens the one site again, as a member of its crew that does only what the test tells it to."""
    with contextlib.ExitStack() as stack:

        def add(takeover_seconds=15):
            desk = stack.enter_context(Desk(tmp_path / "home", database_url=shared_url))
            desk.membership = Membership(desk.core.database, takeover_seconds)
            desk.membership.join()
            desk.executor = desk.core.worker.executor
            desk.executor.open(desk.membership)
            return desk

        yield add
