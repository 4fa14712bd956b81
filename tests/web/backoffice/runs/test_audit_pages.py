import re
from datetime import UTC, datetime

from copydesk.audit.entries import AuditStatus
from copydesk.audit.queries import AuditQuery
from copydesk.testing import call
from support.audit import log_call


def words(client, **filters):
    return " ".join(re.sub("<[^>]+>", "", client.get("/audit", query_string=filters).text).split())


def test_the_log_is_told_in_words_and_every_entry_opens(site, client_for):
    page, admin = site.add_page("/hours", title="Hours"), client_for("admin")
    site.add_user("eve", content_roots=["/hours"])
    site.core.accounts.users.change(site.admin, "eve", {"role": "viewer"})
    site.set_policy(currency="EUR")
    site.model.script(call("set_field", path="/hours", field="title", value="<b>Late</b>"), "Done.")
    site.apply(site.run("assistant", "Retitle"))
    told = words(admin)
    for sentence in (
        "admin created the page /hours",
        "admin changed the user eve",
        "admin created the group eve",
        "the policy",
        "admin called the tool set_field through assistant",
        "admin asked the model script",
        "admin applied the change set Assistant: Retitle",
    ):
        assert sentence in told
    assert f"/{page.id}" in admin.get("/audit").text
    details = [admin.get(f"/audit/{e.id}") for e in site.core.audit.listing(site.admin, AuditQuery()).items]
    assert {each.status_code for each in details} == {200}
    shown = "".join(each.text for each in details)
    assert "&lt;b&gt;Late" in shown
    assert "<ins>viewer</ins>" in shown


def test_filters_narrow_the_log(site, client_for):
    admin, eve = client_for("admin"), site.add_user("eve")
    page = site.add_page("/hours", title="Hours")
    log_call(site, eve, status=AuditStatus.FAILED, start_time=datetime(2020, 1, 1, 23, 30, tzinfo=UTC))
    for filters in {"user": eve.id}, {"about": "model"}, {"status": "Failed"}, {"to": "2020-01-01"}:
        assert "1 entry Wednesday 01 January 2020 eve asked" in words(admin, **filters)
    for filters in {"q": "HOUR"}, {"about": "content"}, {"entity": page.id}:
        assert re.search(r" 1 entry .* created the page /hours", words(admin, **filters))
    admin.set_cookie("zone", "Asia/Tokyo")
    assert "No entry matches" in words(admin, to="2020-01-01")
    assert "No entry matches" in words(admin, **{"from": "9999-12-31", "to": "0001-01-01"})


def test_the_search_finds_a_changed_path(any_site):
    for path in "/café", "/other":
        any_site.add_page(path, title="A page")
    found = any_site.core.audit.listing(any_site.admin, AuditQuery(search_text="café")).items
    assert [entry.details["path"] for entry in found] == ["/café"]


def test_only_admins_read_the_log(site, client_for):
    entry = log_call(site, site.add_user("eve"))
    assert [client_for("eve").get(path).status_code for path in ("/audit", f"/audit/{entry.id}")] == [
        403,
        403,
    ]
