import json
import re
from datetime import timedelta
from uuid import uuid4

import pytest

from copydesk.changesets import scheduling
from copydesk.runs.run import RunRequest
from copydesk.values import now
from copydesk_web.backoffice.review import listing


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
