from uuid import UUID

import pytest


@pytest.fixture
def site(site):
    for number in range(6):
        site.add_page(f"/news/n{number}", title=f"News {number}", body="Kite opened in 2019.")
    site.add_page("/about", title="About", body="We make Kite.")
    site.model.respond(lambda request: "A page about Kite.")
    return site


@pytest.fixture
def client(client_for):
    return client_for("admin")


@pytest.fixture
def finish(site):
    """Carries out the job at an address, or the one that an answer leads to."""

    def carry_out(where):
        address = where if isinstance(where, str) else where.headers["Location"]
        return site.finish(site.core.runs.get(site.admin, UUID(address.rpartition("/")[2])))

    return carry_out
