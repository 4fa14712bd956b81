from uuid import UUID

import pytest

from copydesk import Forbidden, InvalidInput, ModelError
from copydesk.changesets.redoing import Redos
from copydesk.testing import call


@pytest.fixture
def redos(site):
    return Redos(site.core.database, site.core.registry, site.core.runs)


@pytest.fixture
def staged(site):
    site.add_page("/a", title="Hours", body="We open on Monday.")
    site.model.script("First try.")
    return UUID(site.finish(site.start("describer", "Be plain."))["changeSetId"])


def redo(site, redos, set_id, actor=None, meanwhile=lambda change: None):
    change = site.changes(set_id)[0]
    asked = redos.ask(actor or site.admin, set_id, change.id, "Name the day.")
    assert redos.progress(site.admin, set_id)[change.id].state == "working"
    meanwhile(change)
    run = site.core.runs.get(site.admin, asked.run_id)
    site.finish(run)
    return redos.progress(site.admin, set_id).get(change.id)


def test_the_new_proposal_takes_the_place_of_the_old(site, redos, staged):
    [old], asked = site.changes(staged), []
    site.model.respond(lambda request: asked.append(request.messages[-1].text) or "Open on Monday.")
    assert redo(site, redos, staged).state == "done"
    [new] = site.changes(staged)
    assert (new.id, new.before, new.after) == (old.id, old.before, "Open on Monday.")
    assert all(part in asked[0] for part in ("Be plain.", "First try.", "Name the day."))
    assert [each.revision for each in site.sets.listing(site.admin).items] == [2]


def test_the_agent_starts_from_the_saved_page_and_only_that_field_is_taken(site, redos):
    site.add_page("/a", title="Hours")

    def shout(flow):
        def work(step, path):
            step.content.set_field(path, "title", step.content.get(path).title + "!?"[bool(flow.prompt)])
            step.content.set_field(path, "zone", flow.prompt[:1])

        flow.map("pages", flow.pages(), work)

    site.add_workflow(shout)
    staged = UUID(site.finish(site.start("flow"))["changeSetId"])
    redo(site, redos, staged)
    assert [change.after for change in site.changes(staged)] == ["Hours?", ""]


def test_the_old_proposal_stays_if_the_redo_fails(site, redos, staged):
    site.model.script(ModelError("The model is down."))
    progress = redo(site, redos, staged)
    assert (progress.state, site.changes(staged)[0].after) == ("failed", "First try.")
    assert "The model is down." in progress.reason


def test_a_late_answer_neither_replaces_an_amendment_nor_opens_a_set(site, redos, staged):
    site.model.script("Late.", "Later.")
    redo(
        site, redos, staged, meanwhile=lambda change: site.sets.amend(site.admin, staged, change.id, "Mine.")
    )
    progress = redo(site, redos, staged, meanwhile=lambda change: site.sets.reject(site.admin, staged))
    assert (site.changes(staged)[0].after, site.sets.listing(site.admin).total) == ("Mine.", 1)
    assert "was decided" in progress.reason


def test_a_colleague_becomes_an_author_and_does_not_learn_the_first_prompt(site, redos, staged):
    site.set_policy(secondReviewerPaths=["/a"])
    ann = site.add_user("ann")
    site.model.script("Open on Monday.")
    redo(site, redos, staged, ann)
    assert "Be plain." not in site.core.runs.listing(ann).items[0].request.prompt
    with pytest.raises(Forbidden, match="second reviewer"):
        site.sets.apply(ann, staged)


def test_it_needs_a_model_a_remark_and_the_rights(site, redos, staged):
    summary, [change] = site.sets.get(site.admin, staged), site.changes(staged)
    assert redos.is_offered(site.admin, summary)
    for right in "run", "apply":
        actor = site.add_user(f"no-{right}", denied_rights=[right])
        assert not redos.is_offered(actor, summary)
        with pytest.raises(Forbidden):
            redos.ask(actor, staged, change.id, "Again.")
    for remark in " ", "x" * 2001, "a\0":
        with pytest.raises(InvalidInput):
            redos.ask(site.admin, staged, change.id, remark)
    site.add_workflow(lambda flow: flow.step("s", lambda step: step.content.delete("/a")), uses_model=False)
    plain = site.sets.get(site.admin, UUID(site.finish(site.start("flow"))["changeSetId"]))
    assert not redos.is_offered(site.admin, plain)


def test_a_standard_agent_is_asked_again_with_its_tools(site, redos):
    site.add_page("/a", title="Hours")
    retitled = [call("set_field", path="/a", field="title", value=title) for title in ("Open", "Mondays")]
    site.model.script(retitled[0], "Done.", retitled[1], "Done.")
    staged = UUID(site.finish(site.start("assistant", "Retitle /a."))["changeSetId"])
    assert redo(site, redos, staged).state == "done"
    assert [(change.before, change.after) for change in site.changes(staged)] == [("Hours", "Mondays")]


@pytest.mark.parametrize(
    ("agent", "fields", "replies", "after"),
    [
        ("copy-editor", {"body": "Teh door."}, ["The door.", "Our door."], "Our door."),
        ("tagger", {"body": "Hi.", "tags": ["a"]}, ['{"tags": ["b"]}', '{"tags": ["c"]}'], ["a", "c"]),
        ("alt-text", {"body": "![](a.png)"}, ["A map", "A plan"], "![A plan](a.png)"),
    ],
)
def test_the_bulk_agents_hear_the_remark(site, redos, agent, fields, replies, after):
    site.add_page("/a", **fields)
    site.add_page("/a/below", **fields)
    site.model.script(*replies)
    staged = UUID(site.run(agent, paths=["/a"])["changeSetId"])
    assert redo(site, redos, staged).state == "done"
    assert [(change.path, change.after) for change in site.changes(staged)] == [("/a", after)]
    assert "Name the day." in site.model.requests[1].messages[0].text


@pytest.mark.parametrize("has_copy", [False, True])
def test_a_translated_copy_is_redone_from_its_original(any_site, has_copy):
    site, inputs = any_site, {"language": "de", "copyUnder": "/de", "overwrite": has_copy}
    site.add_page("/a", body="Come in.")
    if has_copy:
        site.add_page("/de/a", body="Alt.")
    site.model.script("Komm herein.", "Kommen Sie.")
    staged = UUID(site.run("translator", inputs=inputs)["changeSetId"])
    body, outsider = site.changes(staged)[-1], site.add_user("ann", content_roots=["/de"])
    assert [site.sets.read(each, staged).entries[-1].origin for each in (site.admin, outsider)] == [
        "/a",
        None,
    ]
    with pytest.raises(InvalidInput, match="within your reach"):
        site.core.redos.ask(outsider, staged, body.id, "Be formal.")
    asked = site.core.redos.ask(site.admin, staged, body.id, "Be formal.")
    usage = site.finish(site.core.runs.get(site.admin, asked.run_id))["usage"]
    assert site.core.redos.spent(site.admin, staged).tokens == usage["inputTokens"] + usage["outputTokens"]
    site.sets.apply(site.admin, staged)
    assert site.pages() == {"/a": {"body": "Come in."}, "/de/a": {"body": "Kommen Sie."}}
