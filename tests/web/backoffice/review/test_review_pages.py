import dataclasses
import json
import re
from datetime import timedelta
from uuid import uuid4

import pytest

from copydesk.changesets import scheduling
from copydesk.runs.run import RunRequest
from copydesk.values import now
from copydesk_web.backoffice.review import listing
from support.browser import form_data


@pytest.fixture
def admin(client_for):
    return client_for("admin")


def addresses(app, set_id, change_id):
    for rule in app.url_map.iter_rules():
        if rule.endpoint.startswith("review.") and "set_id" in rule.arguments:
            url = rule.rule.replace("<uuid:set_id>", str(set_id)).replace("<uuid:change_id>", str(change_id))
            yield from ((method, url) for method in sorted(rule.methods - {"HEAD", "OPTIONS"}))


def test_sets_are_listed_by_status_and_page(site, admin, set_id, monkeypatch):
    monkeypatch.setattr(listing, "PER_PAGE", 1)
    other = site.stage(lambda content: content.delete("/a"))
    site.sets.reject(site.admin, other)

    def listed(query):
        return re.findall(r'class="title"[^>]*/change-sets/([\w-]+)', admin.get(f"/change-sets?{query}").text)

    assert listed("") == listed("status=all&page=2") == listed("status=junk") == [str(set_id)]
    assert listed("status=rejected") == [str(other)]
    assert "Nothing has been undone" in admin.get("/change-sets?status=undone").text


def test_nobody_without_the_right_sees_or_changes_a_set(site, app, client_for, set_id):
    site.add_user("viewer", "viewer")
    site.add_user("member", "member")
    site.add_user("elsewhere", content_roots=["/news"])
    form = {"left_out": "true", "all": "3", "after": "Mine", "remark": "Again", "at": "2999-01-01T00:00"}
    logged = len(site.audited("change"))
    for name in "viewer", "member", "elsewhere":
        client = client_for(name)
        for method, url in addresses(app, set_id, site.changes(set_id)[0].id):
            if name != "viewer" or method == "POST":
                assert client.open(url, method=method, data=form).status_code in (403, 404), (name, url)
        assert (str(set_id) in client.get("/change-sets").text) == (name == "viewer")
    assert [e.action for e in site.audited("change")[logged:] if e.entity_type != "token"] == []


@pytest.mark.parametrize("junk", ["", "\0", "-1", "9" * 5000, "9" * 30, '"\\ud800"', "%_"])
def test_junk_never_gives_a_server_error(site, app, admin, junk):
    site.add_page("/a", title="Hours")
    staged = site.stage(lambda content: (content.set_field("/a", "title", "New"), content.move("/a", "/b")))
    names = "show field kind q view page id level revision at remark before after side left_out conflicts"
    values = dict.fromkeys([*names.split(), "keep", "all"], junk)
    for change_id in uuid4(), *(change.id for change in site.changes(staged)):
        for method, url in addresses(app, staged, change_id):
            if not url.endswith(("/apply", "/reject")):
                assert admin.open(url, method=method, query_string=values, data=values).status_code < 500, url


def test_a_refused_value_is_kept_with_its_fault(site, admin):
    site.add_page("/a", seats=4)
    staged = site.stage(lambda content: content.set_field("/a", "seats", 6))
    url = f"/change-sets/{staged}/changes/{site.changes(staged)[0].id}"
    answer = admin.post(url, data={"before": "4", "after": "a <dozen>"})
    assert answer.status_code == 400
    assert re.search(r"(?s)a &lt;dozen&gt;</textarea>.*holds a number", answer.text)


def test_taking_the_pages_words_keeps_the_agents_other_edits(site, admin):
    site.add_page("/a", body="Monday, in teh shop.")
    staged = site.stage(lambda content: content.set_field("/a", "body", "Friday, in the shop."))
    site.edit("/a", body="Sunday, in teh shop.")
    form = {"before": json.dumps("Sunday, in teh shop."), "side": "page"}
    admin.post(f"/change-sets/{staged}/changes/{site.changes(staged)[0].id}", data=form)
    site.sets.apply(site.admin, staged)
    assert site.page("/a").fields["body"] == "Sunday, in the shop."


def test_an_undo_leaves_out_only_as_many_conflicts_as_were_shown(site, admin, url, set_id):
    site.sets.apply(site.admin, set_id)
    site.edit("/a", description="Mine.")
    site.edit("/b", body="Mine.")
    assert (
        "Nothing was undone" in admin.post(f"{url}/undo", data={"conflicts": 1}, follow_redirects=True).text
    )


def test_publishing_is_offered_only_to_those_who_may(site, client_for, url, set_id):
    site.add_user("ann", denied_rights=["publish"])
    site.sets.apply(site.admin, set_id)
    assert ["Publish 2 pages" in client_for(name).get(url).text for name in ("admin", "ann")] == [True, False]
    assert client_for("ann").post(f"{url}/publish").status_code == 403


def test_a_missed_time_is_explained(site, admin, url, set_id, monkeypatch):
    later = now() + timedelta(hours=1)
    scheduled = admin.post(f"/api/v1{url}/apply", json={"at": later.isoformat()}).json
    assert (scheduled["status"], scheduled["scheduledRevision"]) == ("pending", 1)
    site.sets.amend(site.admin, set_id, site.changes(set_id)[0].id, "Later.")
    assert "unless it is scheduled again" in admin.get(url).text
    monkeypatch.setattr(scheduling, "now", lambda: later)
    site.sets.apply_due()
    assert "It was not applied at its time" in admin.get(url).text
    assert admin.post(f"/api/v1{url}/call-off").json["scheduleFailure"] is None


def test_a_page_of_huge_rewrites_stays_small(site, admin):
    text = "Some words on a line.\n" * 15_000
    for number in range(6):
        site.add_page(f"/{number}", body=text)
    staged = site.stage(
        lambda c: [c.set_field(f"/{n}", "body", text.replace("words", "text")) for n in range(6)]
    )
    for view in "source", "rendered":
        page = admin.get(f"/change-sets/{staged}?view={view}").text
        assert len(page) < 100_000
        assert "More has changed than fits here" in page
        assert "Show this change" in page


def test_a_later_run_of_the_same_job_counts_and_a_colleague_is_told_of_it(site, admin, client_for):
    site.add_page("/a", body="We open on Monday.")
    site.add_page("/b", body="We close on Friday.")
    site.add_user("bo")
    site.model.respond(lambda request: "Our hours.")
    first = site.finish(site.start("describer", limit=1))
    url, summary = f"/change-sets/{first['changeSetId']}", site.sets.listing(site.admin).items[0]
    rest = site.core.runs.start(
        site.admin, RunRequest(agent="describer", each=["path:/b"]), summary.conversation_id
    )
    assert "The agent is still working" in client_for("bo").get(url).text
    site.finish(rest)
    usages = [run.usage for run in site.core.runs.listing(site.admin).items]
    assert f"{sum(each.input_tokens + each.output_tokens for each in usages)} tokens" in admin.get(url).text


def editing(site, admin, staged):
    """The address and the form that edit a set's first change."""
    url = f"/change-sets/{staged}/changes/{site.changes(staged)[0].id}"
    return url, sent_back(admin.get(url))


def sent_back(answer):
    return {name: values[0] for name, values in form_data(answer.text).items()}


def test_an_edit_does_not_replace_a_colleagues_unseen(site, admin, set_id):
    url, form = editing(site, admin, set_id)
    site.sets.amend(site.add_user("bo"), set_id, site.changes(set_id)[0].id, "Theirs.")
    refused = admin.post(url, data=form | {"after": "Mine."})
    assert (site.changes(set_id)[0].after, "<ins>Theirs.</ins>" in refused.text) == ("Theirs.", True)
    admin.post(url, data=sent_back(refused))
    assert site.changes(set_id)[0].after == "Mine."


def test_saving_after_a_fault_does_not_overwrite_what_was_saved_meanwhile(site, admin):
    site.add_page("/a", seats=4)
    staged = site.stage(lambda content: content.set_field("/a", "seats", 6))
    url, form = editing(site, admin, staged)
    site.edit("/a", seats=5)
    admin.post(url, data=sent_back(admin.post(url, data=form | {"after": "many"})) | {"after": "7"})
    assert [clash.field for clash in site.sets.conflicts(site.admin, staged)] == ["seats"]


def test_tags_are_read_and_typed_without_json(site, admin):
    site.add_page("/a", tags=["pay"])
    staged = site.stage(lambda content: content.set_field("/a", "tags", ["pay", "sick leave"]))
    assert "pay<ins>, sick leave</ins>" in admin.get(f"/change-sets/{staged}").text
    url, form = editing(site, admin, staged)
    assert form["after"].splitlines() == ["pay", "sick leave"]
    admin.post(url, data=form | {"after": 'pay\r\n\r\n "2024" \r\n'})
    assert site.changes(staged)[0].after == ["pay", '"2024"']


def test_an_edit_keeps_the_line_ends_of_a_text(site, admin):
    imported = dataclasses.replace(site.add_page("/a"), version=2, fields={"body": "a\r\nb\nc\r\n"})
    with site.core.database.write() as uow:
        uow.content.save([imported], "import", site.admin.id, None)
    staged = site.stage(lambda content: content.set_field("/a", "body", "a\r\nb\nd\r\n"))
    url, form = editing(site, admin, staged)
    admin.post(url, data=form | {"after": "a\r\nb\r\ne\r\n"})
    assert site.changes(staged)[0].after == "a\r\nb\ne\r\n"


def test_the_agents_side_of_a_conflict_may_be_to_remove_the_field(site, admin):
    site.add_page("/a", title="Hours")
    staged = site.stage(lambda content: content.set_field("/a", "title", None))
    site.edit("/a", title="Mine")
    url, form = editing(site, admin, staged)
    assert admin.post(url, data=form | {"side": "agent"}).status_code == 303
    site.sets.apply(site.admin, staged)
    assert site.page("/a").fields.get("title") is None


def test_the_rendered_view_escapes_text_once(site, admin):
    site.add_page("/a", body="- It's here\n- Old")
    staged = site.stage(lambda content: content.set_field("/a", "body", "- It's here\n- New"))
    assert "<li>It&#x27;s here</li>" in admin.get(f"/change-sets/{staged}?view=rendered&level=1").text


def test_the_rendered_view_owns_up_to_addresses_that_it_cannot_show(site, admin):
    site.add_page("/a", body="See [it](a.md) now.")
    staged = site.stage(lambda content: content.set_field("/a", "body", "See [it](b.md) soon."))
    assert "only its source shows" in admin.get(f"/change-sets/{staged}?view=rendered").text


def test_a_copy_shows_its_original_the_agents_notes_and_what_redos_cost(site, admin):
    site.add_page("/a", body="See [it](b).")
    site.model.respond(lambda request: request.messages[-1].text.replace("See", "Siehe"))
    staged = site.run("translator", inputs={"language": "de", "copyUnder": "/de"})["changeSetId"]
    url = f"/change-sets/{staged}"
    redo = f"{url}/changes/{site.changes(staged)[-1].id}/redo"
    assert all(part in admin.get(url).text for part in ("Made from", "Its relative links", redo))
    admin.post(redo, data=sent_back(admin.get(redo)) | {"remark": "Be formal."})
    site.finish(site.core.runs.listing(site.admin).items[0])
    usages = [run.usage for run in site.core.runs.listing(site.admin).items]
    assert f"{sum(each.input_tokens + each.output_tokens for each in usages)} tokens" in admin.get(url).text
