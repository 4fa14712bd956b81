import pytest


@pytest.fixture
def leads(site):
    """Where a link in a page's body leads: a path, or else its status."""

    def follow(path, destination, actor=None):
        body = f"[a]({destination})"
        there = site.core.content.find(site.admin, path)
        page = site.edit(path, body=body) if there else site.add_page(path, body=body)
        link = site.core.links.of_page(actor or site.admin, page.id, "outgoing").items[-1]
        return link.leads_to if link.status == "ok" and link.leads_to else link.status

    return follow
