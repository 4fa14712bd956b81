import pytest

from support.browser import Visitor, chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def visit(site, app, browser):
    """Opens a page in Chromium as a user. The test fails if the console shows an error."""
    with Visitor(site.core, app, browser) as visitor:
        yield visitor
    assert visitor.errors == []
