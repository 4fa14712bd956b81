import json

import pytest

from copydesk.links import indexing
from copydesk.testing import call


@pytest.fixture(autouse=True)
def pages(site):
    site.add_page("/menu", title="Menu")
    site.add_page("/home", body='[a]({% page "menu" %})\n[b](/menus)')


def use(site, *calls):
    """What the model is told, and what the reviewer is."""
    site.model.script(*calls, "Done.")
    run = site.run("assistant", "Go")
    if run["changeSetId"]:
        site.apply(run)
    notes = [event.data["message"] for event in site.events(run) if event.type == "warning"]
    return [each.text for each in site.model.requests[-1].messages if each.role == "tool"], notes


def test_an_agent_finds_broken_links_and_links_to_a_page(site):
    told, _ = use(site, call("find_broken_links", path="/home"), call("find_links_to", path="/menu"))
    reason = "No page has this address."
    assert [json.loads(each)["links"] for each in told] == [
        [{"field": "body", "line": 2, "target": "/menus", "reason": reason, "suggestion": "/menu"}],
        [{"path": "/home", "field": "body", "line": 1, "target": '{% page "menu" %}'}],
    ]


def test_a_move_offers_a_redirect_and_changes_no_field(site):
    [told], [note] = use(site, call("move_content", path="/menu", new_path="/food"))
    assert note == 'Moving /menu breaks links in 1 page: /home ({% page "menu" %}).'
    assert (note in told, "redirect true" in told) == (True, True)
    assert site.page("/food").fields == {"title": "Menu", "body": ""}


def test_the_offer_is_taken_by_repeating_the_call(site):
    move = {"path": "/menu", "new_path": "/food"}
    told, _ = use(site, call("move_content", **move), call("move_content", **move, redirect=True))
    assert (told[1], site.page("/food").fields["redirect_from"]) == ("Moved to /food.", ["/menu/"])


def test_a_move_with_a_redirect_needs_no_warning(site):
    assert use(site, call("move_content", path="/menu", new_path="/food", redirect=True)) == (
        ["Moved to /food."],
        [],
    )


def test_a_delete_says_what_links_there(site):
    [told], [note] = use(site, call("delete_content", path="/menu"))
    assert told == f"Deleted /menu. {note}"
    assert "breaks links in 1 page: /home" in note


def test_a_delete_does_not_depend_on_the_index(site, monkeypatch):
    monkeypatch.setattr(indexing, "PATIENCE_SECONDS", 0)
    assert "may break links" in use(site, call("delete_content", path="/menu"))[0][0]
    assert list(site.pages()) == ["/home"]
