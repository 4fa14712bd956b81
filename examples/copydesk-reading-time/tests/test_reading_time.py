"""Install the package first: the site finds it through its entry point, as a real one does."""

import pytest

from copydesk.testing import TestSite, call


@pytest.fixture
def site(tmp_path):
    with TestSite(tmp_path) as opened:
        opened.add_page("/essay", title="An essay", body="word " * 450)
        yield opened


def test_the_agent_stamps_pages_once_someone_agrees(site):
    run = site.run("timer")
    assert "readingMinutes" not in site.page("/essay").fields
    site.apply(run)
    assert site.page("/essay").fields["readingMinutes"] == 3


def test_an_admin_can_set_the_pace(site):
    site.add_agent("slow", workflowId="reading-time", settings={"wordsPerMinute": 50})
    site.apply(site.run("slow"))
    assert site.page("/essay").fields["readingMinutes"] == 9


def test_a_model_can_call_the_tool(site):
    site.add_agent("helper", allowedToolScopeIds=["reading-time"])
    site.model.script(call("reading_time", path="/essay"), "Three minutes.")
    site.run("helper", "How long is the essay?")
    assert site.model.requests[-1].messages[-1].text == "3"
