from dataclasses import dataclass

from copydesk import Entry, Message, Source, SourceType
from copydesk.content import history
from copydesk.runs.run import RunRequest, Turn
from copydesk.testing import call
from support.scheduling import run_of, schedule, schedules_of


@dataclass
class Nothing:
    pass


def triggered(site, saved):
    """The paths of each run that it has started, oldest first."""
    site.core.starter.catch_up_on_pages()
    return [run_of(site, each).request.paths for each in schedules_of(site).firings(saved.id)[::-1]]


def finish_latest(site, saved):
    return site.finish(run_of(site, schedules_of(site).firings(saved.id)[0]))


def writer(site, alias):
    site.add_agent(alias, allowedToolScopeIds=["content-read", "content-write"])
    site.change("agent", alias, applyAtOnce=True)


def creating(path):
    return call("create_content", path=path, fields={"title": "New"}), "Done."


def publish(site, path):
    site.core.publishing.publish(site.admin, [site.page(path).id])


def test_new_pages_that_match_share_a_run_and_edits_start_none(any_site):
    site = any_site
    site.add_page("/news/old", title="Old")
    saved = schedule(site, when="created", each=["under:/news"], prompt="Check {{path}}.")
    for path in ("/news/a", "/news/b", "/about"):
        site.add_page(path, title="New")
    site.edit("/news/old", title="Older")
    assert triggered(site, saved) == [["/news/a", "/news/b"]]
    site.model.script("Fine.", "Fine.")
    assert finish_latest(site, saved)["items"]["done"] == 2
    site.add_page("/elsewhere", title="New")
    assert len(triggered(site, saved)) == 1


def test_pages_that_come_during_a_run_wait_for_the_next(site):
    saved = schedule(site, when="created")
    site.add_page("/a", title="A")
    triggered(site, saved)
    site.add_page("/b", title="B")
    assert triggered(site, saved) == [["/a"]]
    site.model.script("Fine.")
    finish_latest(site, saved)
    assert triggered(site, saved) == [["/a"], ["/b"]]


def test_only_pages_that_its_user_reaches_count(site):
    saved = schedule(site, site.add_user("ed", content_roots=["/news"]), when="created")
    site.add_page("/hr/pay", title="Pay")
    site.core.workbench(site.admin).pages.create("/news/private", {"title": "Mine"})
    assert triggered(site, saved) == []


def test_an_agent_does_not_trigger_itself(any_site):
    site = any_site
    writer(site, "echo")
    saved = schedule(site, agent="echo", when="created")
    site.add_page("/a", title="A")
    triggered(site, saved)
    site.model.script(*creating("/a-again"))
    finish_latest(site, saved)
    assert site.page("/a-again")
    assert triggered(site, saved) == [["/a"]]


def test_two_agents_do_not_trigger_each_other_for_ever(site):
    for alias in ("ping", "pong"):
        writer(site, alias)
    ping = schedule(site, agent="ping", when="created", each=["under:/ping"])
    pong = schedule(site, agent="pong", when="created", each=["under:/pong"])
    site.add_page("/ping/1", title="Serve")
    for saved, path in ((ping, "/pong/1"), (pong, "/ping/2")):
        triggered(site, saved)
        site.model.script(*creating(path))
        finish_latest(site, saved)
    assert site.page("/ping/2")
    assert (triggered(site, ping), triggered(site, pong)) == ([["/ping/1"]], [["/pong/1"]])


def test_publishing_triggers_but_not_the_publishing_of_its_own_edit(site):
    writer(site, "polisher")
    saved = schedule(site, agent="polisher", when="published")
    site.add_page("/a", title="A")
    assert triggered(site, saved) == []
    publish(site, "/a")
    assert triggered(site, saved) == [["/a"]]
    site.model.script(call("set_field", path="/a", field="title", value="Polished"), "Done.")
    finish_latest(site, saved)
    publish(site, "/a")
    assert triggered(site, saved) == [["/a"]]
    site.edit("/a", title="By hand")
    publish(site, "/a")
    assert triggered(site, saved) == [["/a"], ["/a"]]


def test_a_paused_one_hears_nothing(site):
    saved = schedule(site, when="created")
    site.add_page("/before", title="A")
    schedules_of(site).pause(saved.id)
    site.add_page("/after", title="B")
    assert triggered(site, saved) == []


def test_a_page_that_is_published_at_its_source_is_not_created_again(site):
    status = ["draft"]

    class Remote(Source):
        origin = "remote"

        def pull(self, stamps):
            return [Entry(key="a", path="/a", fields={"title": "A"}, status=status[0])]

    site.core.registry.sources["remote"] = SourceType(
        id="remote", name="Remote", settings=Nothing, connect=lambda _: Remote()
    )
    site.define("source", "remote", type="remote", root="/", settings={})
    created, published = (schedule(site, when=when) for when in ("created", "published"))
    site.core.sources.pull(site.admin, "remote")
    assert (triggered(site, created), triggered(site, published)) == ([["/a"]], [])
    site.model.script("Fine.")
    finish_latest(site, created)
    status[0] = "published"
    site.core.sources.pull(site.admin, "remote")
    assert (triggered(site, created), triggered(site, published)) == ([["/a"]], [["/a"]])


def test_pages_wait_while_their_selector_waits_for_the_index(site, monkeypatch):
    saved = schedule(site, when="created", each=["search:price"])
    monkeypatch.setattr(history, "KEYWORDS_AT_ONCE", 0)
    site.add_page("/a", title="Price")
    assert triggered(site, saved) == []
    site.search("price")
    assert triggered(site, saved) == [["/a"]]


def test_an_agent_does_not_trigger_itself_through_a_set_that_it_shares(any_site):
    site = any_site
    site.add_agent("second", allowedToolScopeIds=["content-write"])
    saved = schedule(site, agent="second", when="created")
    for agent, path in (("assistant", "/a"), ("second", "/b")):
        site.model.script(*creating(path))
        request, turn = RunRequest(agent=agent, prompt="Write."), Turn(messages=[Message("user", "Write.")])
        run = site.core.turns.carry_out(site.core.turns.begin(site.admin, request, turn, thread="one"))
    site.sets.apply(site.admin, site.core.runs.get(site.admin, run.id).change_set_id)
    assert site.page("/b")
    assert triggered(site, saved) == []
