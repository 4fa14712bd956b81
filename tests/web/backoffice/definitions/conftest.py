from dataclasses import dataclass

import pytest

from copydesk.definitions.references import as_id
from support.browser import form_data


@dataclass
class Pages:
    """The definitions' pages, as one user has them."""

    client: object
    site: object

    def get(self, address):
        return self.client.get(f"/definitions/{address}")

    def send(self, address, changes=(), page=None):
        """Post the form as it is drawn on `page`, or on a fresh one, with these changes."""
        data = form_data((page or self.get(address)).text) | dict(changes)
        return self.client.post(f"/definitions/{address}", data=data)

    def stored(self, kind, key):
        kind = self.site.core.registry.kinds[kind]
        return self.site.core.definitions.get(
            self.site.admin, kind, kind.only_id or as_id(key) or key
        ).document()


@pytest.fixture
def pages_for(site, client_for):
    return lambda username: Pages(client_for(username), site)


@pytest.fixture
def pages(pages_for):
    return pages_for("admin")
