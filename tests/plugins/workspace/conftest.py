import pytest

from copydesk.belongings.lockers import Lockers
from support.office import workspace_of


@pytest.fixture
def workspace(site):
    return workspace_of(site)


@pytest.fixture
def disk(site):
    """Where admin's files lie, as the docs tell an operator."""
    return site.core.config.home / "workspaces" / str(site.admin.id) / "files"


@pytest.fixture
def conversions(monkeypatch):
    """The names of the documents that have been converted."""
    names, convert = [], Lockers.markdown

    def counted(self, name, data):
        names.append(name)
        return convert(self, name, data)

    monkeypatch.setattr(Lockers, "markdown", counted)
    return names


@pytest.fixture
def client(client_for):
    return client_for("admin")
