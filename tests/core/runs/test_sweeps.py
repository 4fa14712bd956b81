import threading
from uuid import UUID

import pytest

from copydesk import Conflict, InvalidInput, ModelError, NotFound, Skip
from copydesk.runs.run import RunRequest
from copydesk.testing import call
from support.services import until

PATHS = [f"/p{number:02}" for number in range(12)]


@pytest.fixture
def site(any_site):
    for path in PATHS:
        any_site.add_page(path, body="Open on Monday.")
    return any_site


def extend(request):
    """Doing this twice to a page would show."""
    last = request.messages[-1]
    return (
        "Done."
        if last.role == "tool"
        else call("replace_text", path=last.text, old="Monday", new="Monday too")
    )


def staged(site, run):
    return {change.path: change.after for change in site.changes(run["changeSetId"])}


def retry(site, run):
    return site.finish(site.core.runs.retry(site.admin, UUID(run["id"])))


def test_a_sweep_stages_one_change_set_with_so_many_items_at_once(site):
    four_at_once, active, most = threading.Barrier(4), set(), []

    def in_step(request):
        active.add(threading.get_ident())
        four_at_once.wait(30)
        most.append(len(active))
        return extend(request)

    site.model.respond(in_step)
    run = site.run("assistant", "{{path}}", each=["all"], limit=8, concurrency=4)
    assert (run["items"], max(most)) == ({"total": 8, "done": 8, "failed": 0, "skipped": 0}, 4)
    assert staged(site, run) == dict.fromkeys(PATHS[:8], "Open on Monday too.")


def test_a_failed_item_stages_nothing_and_only_it_is_retried(site):
    def fail_after_the_edit(request):
        return ModelError("Busy.") if request.messages[-1].text.endswith("once in /p03.") else extend(request)

    site.model.respond(fail_after_the_edit)
    run = site.run("assistant", "{{path}}", each=["all"])
    assert (run["status"], run["items"]["failed"], site.items(run)["/p03"].error.message) == (
        "completed",
        1,
        "Busy.",
    )
    assert "/p03" not in staged(site, run)

    site.model.respond(extend)
    site.model.requests.clear()
    again = retry(site, run)
    assert (again["items"], len(site.model.requests)) == (
        {"total": 12, "done": 12, "failed": 0, "skipped": 0},
        2,
    )
    assert staged(site, run) == dict.fromkeys(PATHS, "Open on Monday too.")
    with pytest.raises(Conflict, match="nothing to retry"):
        retry(site, run)


def test_an_outage_ends_the_sweep_early_and_a_retry_finishes_it(site):
    site.model.respond(lambda request: ModelError("The key is wrong.", code="unauthorized"))
    run = site.run("assistant", "{{path}}", each=["all"], concurrency=1)
    assert (run["status"], run["error"]["code"], len(site.model.requests)) == ("failed", "unauthorized", 5)
    site.model.respond(extend)
    assert retry(site, run)["items"]["done"] == 12


def test_items_that_always_time_out_do_not_keep_a_retry_from_the_rest(site):
    slow = ModelError("Too slow.", code="timeout")
    site.model.respond(lambda request: slow if request.messages[-1].text in PATHS[:5] else extend(request))
    again = retry(site, site.run("assistant", "{{path}}", each=["all"], concurrency=1))
    assert (again["status"], again["items"]["done"], again["items"]["failed"]) == ("completed", 7, 5)


def test_a_sweep_with_failures_fails_only_if_no_item_succeeds(site):
    def work(step, item):
        if item != "good":
            raise Skip("Not today.") if item == "skipped" else ValueError("A bug")

    site.add_workflow(lambda flow: flow.map("all", flow.prompt.split(), work))
    assert [site.run("flow", items)["status"] for items in ("bad good", "skipped")] == ["completed"] * 2
    assert site.run("flow", "bad skipped")["error"]["message"].startswith(
        "No item succeeded. ValueError: A bug"
    )


def test_cancel_interrupts_the_model_and_keeps_finished_items(site):
    chat, waiting = site.model.chat, threading.Event()

    def stall_on_the_third(request, call):
        if request.messages[-1].text.endswith("once in /p02."):
            waiting.set()
            call.cancellation.sleep(60)
        return chat(request, call)

    site.model.chat = stall_on_the_third
    site.model.respond(extend)
    started = site.start("assistant", "{{path}}", each=["all"], concurrency=1)
    worker = threading.Thread(target=site.finish, args=[started])
    worker.start()
    until(waiting.is_set)
    assert site.core.runs.cancel(site.admin, started.id).status == "cancelled"
    worker.join(30)
    run = site.finish(started)
    assert (worker.is_alive(), run["status"], list(staged(site, run))) == (False, "cancelled", PATHS[:2])
    assert site.events(run)[-1].type == "run.cancelled"


def test_an_item_that_ends_after_a_cancel_stages_nothing(site):
    def work(step):
        step.content.delete("/p00")
        site.core.runs.cancel(site.admin, started.id)

    site.add_workflow(lambda flow: flow.step("only", work))
    started = site.start("flow")
    run = site.finish(started)
    assert (run["status"], run["changeSetId"]) == ("cancelled", None)


def test_applying_during_a_run_opens_another_set(site):
    def apply_halfway(request):
        if request.messages[-1].text == "/p04":
            site.sets.apply(site.admin, site.sets.listing(site.admin).items[0].id)
        return extend(request)

    site.model.respond(apply_halfway)
    run = site.run("assistant", "{{path}}", each=["all"], concurrency=1)
    assert [(each.status, each.total) for each in site.sets.listing(site.admin).items] == [
        ("pending", 8),
        ("applied", 4),
    ]
    assert list(staged(site, run)) == PATHS[4:]


def test_a_dry_run_counts_and_estimates_without_starting_anything(site):
    def estimate(agent, **options):
        return site.core.runs.estimate(site.admin, RunRequest(agent=agent, **options))

    few, all_ = (
        estimate("assistant", prompt="Fix {{path}}", each=["all"], limit=limit) for limit in (3, None)
    )
    assert (few.paths, all_.items) == (PATHS[:3], 12)
    assert all_.usage.input_tokens == 4 * few.usage.input_tokens > 0
    assert 0 < estimate("describer").usage.input_tokens < all_.usage.input_tokens
    assert estimate("renamer", inputs={"old": "Monday", "new": "Friday"}).usage.input_tokens == 0
    assert (site.core.runs.listing(site.admin).total, site.model.requests) == (0, [])


def test_a_bad_request_is_refused_before_it_is_accepted(site):
    with pytest.raises(NotFound, match="Did you mean 'assistant'"):
        site.start("asistant", "Hi")
    for agent, prompt, options in [
        ("assistant", " ", {}),
        ("assistant", "Hi", {"each": ["everything"]}),
        ("renamer", "", {"inputs": {"old": "a", "new": "a"}}),
        ("describer", "", {"inputs": {"field": "title"}}),
    ]:
        with pytest.raises(InvalidInput):
            site.start(agent, prompt, **options)
    assert site.core.runs.listing(site.admin).total == 0


def test_a_run_is_seen_only_by_its_user_and_admins(site):
    mine, other = site.add_user("ed"), site.add_user("flo")
    run = site.start("assistant", "Hi", mine)
    assert [site.core.runs.listing(actor).total for actor in (site.admin, mine, other)] == [1, 1, 0]
    for peek in site.core.runs.get, site.core.runs.follow, site.core.runs.items, site.core.runs.cancel:
        with pytest.raises(NotFound):
            peek(other, run.id)


def test_slots_cannot_multiply_a_page_without_end(site):
    site.add_page("/long", body="x" * 100_000)
    run = site.run("assistant", "{{body}}" * 100_000, each=["under:/long"])
    assert ("slots may take" in run["error"]["message"], site.model.requests) == (True, [])
