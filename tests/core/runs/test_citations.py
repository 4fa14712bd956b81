import dataclasses
import json
from uuid import UUID, uuid4

import pytest

from copydesk import Item, NotFound
from copydesk.accounts.actor import Actor
from copydesk.content.history import add_versions
from copydesk.runs.citations import Retrieved, with_citations
from copydesk.testing import call


@pytest.fixture
def site(site):
    site.add_page("/hours", title="Hours", body="## Summer\n\nWe open at nine.")
    site.add_page("/hours/winter", title="Winter", body="We open at ten.")
    with site.core.database.write() as uow:
        documents = [
            Item(id=uuid4(), space="knowledge", path=path, fields={"title": "Leave", "body": body})
            for path, body in {
                "/hr/leave": "Leave is thirty days.",
                "/news/leave": "Ask for leave early.",
            }.items()
        ]
        add_versions(uow, site.admin, documents, "content.create")
    return site


def results(site, run):
    return [json.loads(event.data["text"]) for event in site.events(run) if event.type == "tool.result"]


def cited(run):
    return {source["path"]: source["cited"] for source in run["sources"]}


def test_a_run_shows_which_of_its_finds_the_answer_cites(site):
    site.model.script(call("search_content", query="open"), "At ten [/hours/winter], or so [/invented].")
    run = site.run("assistant", "When?")
    assert cited(run) == {"/hours": False, "/hours/winter": True}
    hit = {
        "path": "/hours",
        "title": "Hours",
        "heading": "Summer",
        "excerpt": "We open at nine.",
        "cite": "[/hours]",
    }
    assert hit in results(site, run)[0]


def test_knowledge_is_bounded_by_roots_and_uploads_by_their_owner(site):
    editor, member = site.add_user("ed", content_roots=["/news"]), site.add_user("mem", "member")
    site.change("agent", "assistant", openToMembers=True)
    site.core.content.create(member, "/mine", {"body": "My leave."}, "private")
    for actor, references in (editor, ["[knowledge:/news/leave]"]), (member, ["[private:/mine]"]):
        site.model.script(call("search_knowledge", query="leave"), f"See {references[0]}.")
        run = site.finish(site.start("assistant", "Leave?", actor))
        assert [hit["cite"] for hit in results(site, run)[0]] == references
        assert list(cited(run).values()) == [True]


def test_a_private_run_that_read_knowledge_is_hidden_once_its_user_loses_the_reach(site):
    editor = site.add_user("ed", content_roots=["/hr"])
    site.model.script(call("search_knowledge", query="leave"), "Thirty days.")
    run = site.finish(site.start("assistant", "Leave?", editor, space="private"))
    assert site.core.runs.get(editor, UUID(run["id"])).sources
    group = dataclasses.replace(editor.user.groups[0], content_roots=["/news"])
    with pytest.raises(NotFound):
        site.core.runs.get(Actor(dataclasses.replace(editor.user, groups=[group])), UUID(run["id"]))


@pytest.mark.parametrize(
    ("output", "references"),
    [
        ("See /a.", ["/a"]),
        ({"from": ["[the page](/a#top)"]}, ["/a"]),
        ("/a/b /ab /a-b /a.pdf https://example.org/a /b/a", []),
        ("[knowledge:/a]", ["knowledge:/a"]),
        ("[private:/a report.pdf]", ["private:/a report.pdf"]),
    ],
)
def test_only_a_whole_reference_counts(output, references):
    places = ("site", "/a"), ("knowledge", "/a"), ("private", "/a report.pdf")
    sources = with_citations([Retrieved(space=space, path=path, title="") for space, path in places], output)
    assert [source.reference for source in sources if source.cited] == references
