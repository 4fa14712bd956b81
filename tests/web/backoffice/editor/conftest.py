from dataclasses import replace
from urllib.parse import quote

import pytest

from copydesk.content.history import add_versions
from support.browser import form_data

AWKWARD = {
    "title": "  Spaced  ",
    "description": None,
    "date": "2024-02-29",
    "stamp": "2024-02-29T10:00:00+01:00",
    "draft": False,
    "weight": 1.0,
    "big": 10**30,
    "digits": "007",
    "tags": ["b", "a", "b"],
    "mixed": [1, " x", ""],
    "nav": {"z": [{"a": None}], "a": True},
    "note": "\n\nTwo\rlines\r\n",
    'odd name\n"<': "</textarea>",
    "title@de": "Titel",
    "body": "\r\n\r\nOne.\r\nTwo.\nThree.\r\n",
}


@pytest.fixture
def awkward(site):
    page = replace(site.add_page("/a"), fields=AWKWARD)
    with site.core.database.write() as uow:  # As an import does, which leaves line ends alone.
        return add_versions(uow, site.admin, [page], "content.import")[0]


class OpenEditor:
    """A page's form, as a browser without scripts holds it."""

    def __init__(self, client, page):
        self.client, self.address = client, f"/content/{page.id}"
        self._show(client.get(self.address))

    def send(self, typed=(), deed="save", **others):
        fields = {f"field:{quote(name, safe='@')}": text for name, text in dict(typed).items()}
        assert fields.keys() <= self.data.keys()
        data = self.data | fields | others | {"_do": deed}
        return self._show(self.client.post(self.address, data=data, follow_redirects=True))

    def _show(self, answer):
        self.html = answer.text
        self.data = form_data(answer.text, "page-form") if 'id="page-form"' in answer.text else {}
        return answer.status_code


@pytest.fixture
def open_editor(client_for):
    return lambda page, user="admin": OpenEditor(client_for(user), page)


@pytest.fixture
def product_type(site):
    site.add_page("/about", title="About")
    fields = [
        {"name": "title", "required": True, "maxLength": 20, "variesByLanguage": True},
        {"name": "price", "type": "number", "minimum": 0, "required": True},
        {"name": "inStock", "type": "boolean"},
        {"name": "since", "type": "date"},
        {"name": "size", "type": "choice", "choices": ["S", "M"]},
        {"name": "colours", "type": "choice", "choices": ["red", "blue"], "multiple": True},
        {"name": "tags", "type": "tags"},
        {"name": "related", "type": "reference", "multiple": True},
        {"name": "photo", "type": "media"},
        {"name": "care", "type": "markdown"},
    ]
    site.define("content-type", "product", fields=fields, languages=["de", "fr"])


@pytest.fixture
def product(site, product_type):
    return site.core.content.create(site.admin, "/mug", {"title": "Mug", "price": 5}, type="product")
