import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from uuid import UUID

import pytest

from copydesk import Conflict, Forbidden, InvalidInput, NotFound, tool
from copydesk.accounts.users import Role
from copydesk.definitions.secrets import MASK, revealed_settings
from copydesk.testing import call
from copydesk.workbench.pages import shares
from support.receiver import SECRET
from support.services import until


def test_records_keep_their_order_and_belong_to_one_user(any_site):
    ann = any_site.add_user("ann")
    records = any_site.core.workbench(ann).records("test/notes")
    for key in "bac":
        records.put(key, {"text": key})
    records.put("b", {"text": "again"})
    records.remove("a")

    assert list(records.all().items()) == [("b", {"text": "again"}), ("c", {"text": "c"})]
    assert (list(records.all(1, 5)), records.count(), records.get("a"), records.get("\0")) == (
        ["c"],
        2,
        None,
        None,
    )
    assert any_site.core.workbench(any_site.admin).records("test/notes").all() == {}
    for key, value in ("", {}), ("k", {"text": "\0"}), ("k", {"number": float("nan")}):
        with pytest.raises(InvalidInput):
            records.put(key, value)
    any_site.core.accounts.users.delete(any_site.admin, "ann")
    assert records.count() == 0


def test_a_step_writes_its_users_records_even_if_it_fails(site):
    def fail(step):
        step.records("test/notes").put("why", {"text": "Because."})
        raise InvalidInput("No.")

    site.add_workflow(lambda flow: flow.step("fail", fail))

    assert site.run("flow")["status"] == "failed"
    assert site.core.workbench(site.admin).records("test/notes").all() == {"why": {"text": "Because."}}


def test_together_all_is_saved_or_nothing(any_site):
    bench = any_site.core.workbench(any_site.admin)

    def write_twice():
        with bench.together():
            bench.records("test/notes").put("a", {})
            bench.pages.create("/a", {})
            bench.pages.create("/a", {})

    with pytest.raises(Conflict):
        write_twice()
    assert (bench.pages.find("/a"), bench.records("test/notes").count()) == (None, 0)


def test_private_pages_are_merged_and_deleted_whole_and_the_site_is_out_of_reach(any_site):
    on_site, pages = any_site.add_page("/a"), any_site.core.workbench(any_site.admin).pages
    first = pages.create("/a", {"body": "One two three."})
    pages.create("/a/b", {"title": "B"})
    pages.create("/a/b/c", {})
    pages.edit(first, {"body": "1 two three."})

    assert pages.edit(first, {"body": "One two 3."}).fields["body"] == "1 two 3."
    with pytest.raises(Conflict):
        pages.edit(first, {"body": "Uno two three."})
    assert [each.version for each in pages.versions(first)] == [3, 2, 1]
    assert [each.path for each in pages.children("/a")] == ["/a/b"]
    assert pages.glance("/a/b", ["title"]) == {"/a/b": {"title": "B"}, "/a/b/c": {"title": None}}
    for deed in pages.delete, pages.versions, pages.share, lambda page: pages.edit(page, {"title": "X"}):
        with pytest.raises(NotFound):
            deed(on_site)
    pages.delete(first)
    assert (pages.glance("/", []), list(any_site.pages())) == ({}, ["/a"])


def test_a_share_reaches_only_its_subtree_and_only_while_it_lasts(any_site):
    database, pages = any_site.core.database, any_site.core.workbench(any_site.add_user("ann")).pages
    shared, below, beside = (pages.create(path, {}) for path in ("/a", "/a/b", "/ab"))
    pages.share(shared)

    (share,) = shares(database, None)
    assert (share.page.id, share.author, share.pages.get(below.id).path) == (shared.id, "", "/a/b")
    assert (share.pages.find("/ab"), shares(database, beside.id)) == (None, [])
    with pytest.raises(NotFound):
        share.pages.get(beside.id)
    pages.share(shared, False)
    assert (shares(database, None), pages.is_shared(shared)) == ([], False)


def test_sharing_is_publishing(site):
    pages = site.core.workbench(site.add_user("ann", denied_rights=["publish"])).pages

    with pytest.raises(Forbidden):
        pages.share(pages.create("/a", {}))


@pytest.mark.parametrize("change", [{"role": Role.VIEWER}, {"is_active": False}])
def test_a_share_counts_only_while_its_owner_may_publish(site, change):
    ann = site.add_user("ann")
    pages = site.core.workbench(ann).pages
    pages.share(pages.create("/a", {}))

    for user, shown in (replace(ann.user, **change), 0), (ann.user, 1):
        with site.core.database.write() as uow:
            uow.accounts.update_user(user)
        assert len(shares(site.core.database, None)) == shown


def test_a_viewer_only_reads_records(site):
    records = site.core.workbench(site.add_user("vi", "viewer")).records("test/notes")

    assert records.all() == {}
    for write in lambda: records.put("a", {}), lambda: records.remove("a"), records.clear:
        with pytest.raises(Forbidden, match="viewers only read"):
            write()


def test_pages_and_records_need_the_scope_content(site):
    bench = site.core.workbench(replace(site.admin, scopes=frozenset({"chat"})))

    for read in lambda: bench.pages.find("/a"), lambda: bench.records("test/notes").all():
        with pytest.raises(Forbidden, match="scope content"):
            read()


def test_no_record_can_be_made_into_a_share(site):
    with pytest.raises(InvalidInput, match="reserved"):
        site.core.workbench(site.admin).records("copydesk/shares")


def test_what_was_deleted_together_is_one_entry_in_the_bin(any_site):
    admin, the_bin, pages = any_site.admin, any_site.core.bin, any_site.core.workbench(any_site.admin).pages
    old, new = [], []
    for made in old, new:
        made += [pages.create(path, {}) for path in ("/a", "/a/b", "/a/b/c", "/a/gone")]
        pages.delete(made[3])
        pages.delete(made[0])

    def listed(skip=0):
        return [each.id for each in the_bin.listing(admin, "private", skip).items]

    assert (listed(), listed(3)) == ([old[0].id, new[0].id, old[3].id, new[3].id], [new[3].id])
    in_the_way = pages.create("/a/b", {})
    with pytest.raises(Conflict, match="/a/b"):
        the_bin.restore(admin, old[0].id)
    the_bin.restore(admin, old[0].id, "/z")
    the_bin.purge(admin, [new[0].id])

    assert sorted(pages.glance("/", [])) == [in_the_way.path, "/z", "/z/b", "/z/b/c"]
    assert (pages.find("/z/b").id, listed()) == (old[1].id, [old[3].id, new[3].id])


@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
def test_a_step_that_applies_does_not_deadlock_with_a_block_on_its_page_and_run(any_site):
    database, bench = any_site.core.database, any_site.core.workbench(any_site.admin)
    page, has_begun, may_end = bench.pages.create("/a", {}), threading.Event(), threading.Event()

    def retitle(step):
        step.content.set_field("/a", "title", "New")
        has_begun.set()
        may_end.wait(60)

    def is_anyone_blocked():
        with database.transaction(writing=False) as connection:
            return connection.exec_driver_sql(
                "SELECT count(*) FROM pg_stat_activity"
                " WHERE datname = current_database() AND wait_event_type = 'Lock'"
            ).scalar()

    any_site.add_workflow(lambda flow: flow.step("title", retitle), private=True, applies_steps=True)
    any_site.change("agent", "flow", applyAtOnce=True)
    run = any_site.start("flow")
    with ThreadPoolExecutor(1) as worker:
        ended = worker.submit(any_site.finish, run)
        assert has_begun.wait(60)
        with bench.together():
            bench.pages.edit(page, {"body": "Mine."})
            may_end.set()
            until(is_anyone_blocked)
            bench.runs.events({"id": str(run.id)})

    assert ended.result()["status"] == "completed"
    assert bench.pages.get(page.id).fields == {"title": "New", "body": "Mine."}


def test_a_plugin_cannot_approve_a_call_for_its_user(site):
    @tool(scope="mail", destructive=True)
    def send() -> str:
        """Send."""
        return "Sent."

    site.add_tools(send)
    site.add_agent("sender", allowedToolScopeIds=["mail"])
    site.model.script(call("send"))
    waiting = site.run("sender", "Send it.")

    with pytest.raises(Forbidden, match="approval"):
        site.core.workbench(site.admin).runs.answer(waiting, "approve")


def test_a_plugin_starts_steers_and_reads_its_users_runs(site):
    tries = []

    def write(step):
        tries.append(None)
        if len(tries) == 1:
            raise InvalidInput("Not yet.")
        return "Written."

    def work(flow):
        if not flow.orders():
            flow.wait("plan", "Is it good?", ["approve"], approval=True)
        return [flow.prompt, flow.step("write", write)]

    def finish(run):
        return site.finish(site.core.runs.get(site.admin, UUID(run["id"])))

    site.add_workflow(work)
    runs = site.core.workbench(site.add_user("ann")).runs

    run = finish(runs.start("flow", {}, prompt="Write"))
    with pytest.raises(Forbidden, match="approval"):
        runs.answer(run, "approve")
    run = finish(runs.order(run, "plan", "approve", approval=True))
    assert (run["status"], runs.outcomes(run)["write"].error) == ("failed", "Not yet.")
    run = finish(runs.retry(run, ["write"]))

    assert (runs.get(UUID(run["id"])), run["output"]) == (run, ["Write", "Written."])
    assert [(each.name, each.value) for each in runs.orders(run)] == [
        ("plan", "approve"),
        ("retry", ["write"]),
    ]


def test_the_runs_of_some_agents_are_those_that_the_user_may_see(any_site):
    for alias in "flow", "other":
        any_site.add_workflow(lambda flow: None, alias)
    ann, bo, admin = (
        any_site.core.workbench(actor).runs
        for actor in (any_site.add_user("ann"), any_site.add_user("bo"), any_site.admin)
    )
    first, second, theirs = ann.start("flow", {}), ann.start("flow", {}), bo.start("flow", {})
    ann.start("other", {})
    agents = [UUID(first["agentId"])]

    assert ann.of(agents) == (2, [second, first])
    assert (admin.of(agents, 1, 1), ann.of([])) == ((3, [second]), (0, []))
    assert admin.get(UUID(theirs["id"])) == theirs
    with pytest.raises(NotFound):
        ann.get(UUID(theirs["id"]))


def test_an_admin_saves_definitions_by_their_aliases(site):
    catalog = site.core.workbench(site.admin).definitions

    made = catalog.save("agent", {"alias": "aa", "name": "Aa", "description": "First"})
    saved = catalog.save("agent", {"alias": "AA", "name": "Aa", "description": "Second"})

    assert (saved["id"], saved["version"], saved["description"]) == (made["id"], 2, "Second")
    assert catalog.find("agent", made["id"]) == catalog.all("agent")[0] == saved
    assert catalog.find("agent", "nobody") is None
    with pytest.raises(NotFound, match="no kind"):
        catalog.all("opera")
    with pytest.raises(InvalidInput):
        catalog.save("agent", {"name": "No alias"})


def test_definitions_that_are_saved_together_fail_together(site):
    bench = site.core.workbench(site.admin)

    def save_both():
        with bench.together():
            bench.definitions.save("agent", {"alias": "good", "name": "Good"})
            bench.definitions.save("agent", {"alias": "bad", "name": ""})

    with pytest.raises(InvalidInput):
        save_both()

    assert bench.definitions.find("agent", "good") is None


def test_definitions_are_read_and_saved_with_the_users_rights(site):
    site.define("webhook", "hook", settings={"url": "http://127.0.0.1:9/", "secret": SECRET})
    site.define("agent", "open", openToMembers=True)
    narrow = replace(site.admin, scopes=frozenset(["content"]))

    for actor in site.add_user("ed"), narrow:
        catalog = site.core.workbench(actor).definitions
        assert catalog.find("agent", "assistant")["alias"] == "assistant"
        for alias in "assistant", "new":
            with pytest.raises(Forbidden):
                catalog.save("agent", {"alias": alias, "name": "Mine"})
        with pytest.raises(Forbidden):
            catalog.all("webhook")
    members = site.core.workbench(site.add_user("mo", "member")).definitions
    assert {each["openToMembers"] for each in members.all("agent")} == {True}
    assert members.find("agent", "describer") is None


def test_a_secret_is_masked_and_outlasts_being_saved_again(site):
    catalog = site.core.workbench(site.admin).definitions
    settings = {"url": "http://127.0.0.1:9/", "secret": SECRET}

    made = catalog.save("webhook", {"alias": "hook", "name": "Hook", "settings": settings})
    saved = catalog.save("webhook", made | {"name": "Renamed"})

    shown = [made, saved, catalog.find("webhook", "hook"), *catalog.all("webhook")]
    assert [each["settings"]["secret"] for each in shown] == [MASK] * 4
    with site.core.database.read() as uow:
        record = uow.definitions.by_id(UUID(made["id"]))
    assert revealed_settings(site.core.vault, record)["secret"] == SECRET
