import enum
from dataclasses import dataclass, field
from typing import Annotated

import pytest

from copydesk.providers.profiles import PROFILE
from support.browser import form_data


def filled(client, address, **typed):
    return form_data(client.get(address).text, "job") | typed


def test_the_renamer_ships_and_runs_from_the_form_once_for_two_clicks(site, client, finish):
    typed = {"inputs.old": "Kite", "inputs.new": "Wren", "start": "all"}
    sent = filled(client, "/jobs/new?agent=renamer&each=not:under:/news", **typed)
    first, second = (client.post("/jobs/new", data=sent) for _ in range(2))
    assert first.headers["Location"] == second.headers["Location"]
    assert [change.after for change in site.changes(finish(first)["changeSetId"])] == ["We make Wren."]
    assert "Renamed" in client.get(first.headers["Location"]).text


def test_any_workflows_inputs_become_fields(site, client, finish):
    class Tone(enum.StrEnum):
        WARM = "warm"
        DRY = "dry"

    @dataclass(frozen=True)
    class Inputs:
        tone: Annotated[Tone, "How it should sound."]
        most: int = 3
        avoid: list[str] = field(default_factory=list)

    site.add_workflow(lambda flow: vars(flow.inputs), inputs=Inputs)
    assert "How it should sound." in client.get("/jobs/new?agent=flow").text
    typed = {"inputs.tone": "dry", "inputs.avoid": "very\r\njust", "start": "all"}
    run = finish(client.post("/jobs/new", data=filled(client, "/jobs/new?agent=flow", **typed)))
    assert run["output"] == {"tone": "dry", "most": 3, "avoid": ["very", "just"]}


def test_a_posted_selection_is_kept_and_starts_nothing(site, client):
    page = client.post("/jobs/new", data={"path": ["/about", "/news/n1"]})
    assert "for the 2 selected pages" in page.text
    sent = form_data(page.text, "job") | {"agent": "describer"}
    counted = client.post("/jobs/estimate", data=sent).text
    assert all(
        part in counted for part in ('data-pages="2"', "/news/n1", "has no price", "Nothing has been timed")
    )
    assert site.core.runs.listing(site.admin).total == 0


@pytest.mark.parametrize(
    ("each", "pages"),
    [
        ("under:/news", 6),
        ("not:not:path:/about", 1),
        ("type:PAGE", 7),
        ("not:status:draft", 0),
        ("not:missing:title", 7),
        ("contains:We make", 1),
        ("not:search:opened", 1),
        ("all", 7),
    ],
)
def test_each_selector_has_a_rule(client, each, pages):
    sent = filled(client, f"/jobs/new?agent=describer&each={each}")
    assert f'data-pages="{pages}"' in client.post("/jobs/estimate", data=sent).text
    assert f'data-pages="{pages}"' in client.post("/jobs/new", data=sent).text


@pytest.mark.parametrize(
    ("agent", "typed", "faulty"),
    [
        ("renamer", {"inputs.old": "Kite"}, "inputs-new"),
        ("describer", {"rules.0.value": "/news/../x"}, "rules-0-value"),
        ("describer", {"paths": "/about\r\n/.git"}, "paths"),
        ("describer", {"budget.cost": "a lot"}, "budget-cost"),
        ("describer", {"budget.tokens": "-1"}, "budget-tokens"),
        ("bare", {}, "prompt"),
    ],
)
def test_a_fault_is_shown_beside_its_field_and_nothing_typed_is_lost(site, client, agent, typed, faulty):
    site.add_agent("bare")
    page = client.post("/jobs/new", data=filled(client, f"/jobs/new?agent={agent}", start="all", **typed))
    assert page.status_code == 400
    assert f'aria-describedby="field-{faulty}-about" aria-invalid="true"' in page.text
    kept = form_data(page.text, "job")
    assert all(kept[name] == [text] for name, text in typed.items())


@pytest.mark.parametrize(
    "name", ["agent", "rules.0.test", "rules.0.value", "paths", "key", "replaces", "prompt"]
)
def test_junk_is_refused_or_harmless(client, name):
    for junk in "\0", "x" * 2000, "<b>":
        sent = filled(client, "/jobs/new?agent=describer&each=under:/", start="trial", **{name: junk})
        assert client.post("/jobs/new", data=sent).status_code in (303, 400)
        assert "<b>" not in client.post("/jobs/estimate", data=sent).text.replace("<b>No page", "")
    assert client.get("/jobs/new?agent=%00&each=%00&each=not:&path=%00&again=1").status_code == 200


def test_trying_again_starts_from_the_trial_and_discards_its_changes(site, client, finish):
    trial = site.run("describer", "Be brief.", each=["under:/news"], budget={"tokens": 5000}, trial=True)
    sent = filled(client, f"/jobs/new?again={trial['id']}", start="trial")
    again = finish(client.post("/jobs/new", data=sent))
    assert again["request"] == trial["request"]
    assert {str(each.id): each.status for each in site.sets.listing(site.admin).items} == {
        trial["changeSetId"]: "rejected",
        again["changeSetId"]: "pending",
    }


def test_people_are_offered_only_their_agents_and_their_pages(site, client_for):
    site.add_user("vi", "viewer")
    site.add_user("mo", "member")
    site.add_user("ed", content_roots=["/about"])
    site.change("agent", "renamer", isActive=False)
    assert client_for("vi").get("/jobs/new").status_code == 403
    assert "Describer" not in client_for("mo").get("/jobs/new").text
    editor = client_for("ed")
    assert "Renamer" not in editor.get("/jobs/new").text
    counted = editor.post("/jobs/estimate", data=filled(editor, "/jobs/new?agent=describer")).text
    assert ('data-pages="1"' in counted, "/news" in counted) == (True, False)


def test_a_type_that_no_page_has_does_not_widen_the_job(client):
    sent = filled(client, "/jobs/new?agent=describer&each=type:recipe")
    assert 'data-pages="0"' in client.post("/jobs/estimate", data=sent).text
    assert "recipe" not in client.post("/jobs/new", data=sent | {"_reshape": ""}).text


def test_a_job_runs_on_the_model_that_is_chosen_by_those_who_have_a_choice(site, client, client_for, finish):
    address, default = "/jobs/new?agent=describer", site.core.definitions.get(site.admin, PROFILE, "default")
    assert "profile" not in filled(client, address)
    link = {key: default.document()[key] for key in ("capability", "connectionId", "model")}
    dear = site.define("profile", "dear", **link, settings={"temperature": 1.5})
    site.add_user("sam")
    assert ("profile" in filled(client, address), "profile" in filled(client_for("sam"), address)) == (
        True,
        False,
    )

    finish(client.post("/jobs/new", data=filled(client, address, profile=dear, start="all")))
    assert {request.temperature for request in site.model.requests} == {1.5}
