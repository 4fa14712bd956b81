from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

import pytest

from copydesk import Conflict, Forbidden, InvalidInput, ModelError
from copydesk.runs.run import RunRequest

PATHS = [f"/p{number}" for number in range(8)]


@pytest.fixture
def site(any_site):
    for path in PATHS:
        any_site.add_page(path, body="Text.")

    def work(step, path):
        reply = step.model.chat([]).text
        step.content.set_field(path, "body", f"{step.content.get(path).fields['body']} {reply}")

    any_site.add_workflow(lambda flow: flow.map("pages", flow.pages(), work), "adder")
    any_site.model.respond(lambda request: "More.")
    return any_site


def rest_of(site, trial):
    return site.finish(site.core.runs.start_rest(site.admin, UUID(trial["id"])))


def staged(site, run):
    return {change.path: change.after for change in site.changes(run["changeSetId"])}


def test_a_run_can_name_pages_and_leave_some_out(site):
    run = site.run(
        "adder", paths=["p5/", "/p2", "/p1", "/p3", "/gone"], exceptPaths=["/p2"], each=["not:path:/p3"]
    )
    assert list(staged(site, run)) == ["/p1", "/p5"]
    assert list(site.items(site.run("assistant", "Read it.", paths=["/p4"]))) == ["/p4"]
    with pytest.raises(InvalidInput, match="dot"):
        site.start("adder", paths=["/../up"])


def test_the_path_selector_matches_one_page_and_none_below_it(site):
    site.add_page("/p1/below", body="Text.")
    assert list(site.items(site.run("adder", each=["path:p1/"]))) == ["/p1"]
    assert list(site.items(site.run("adder", each=["under:/p1", "not:path:/p1"]))) == ["/p1/below"]


def test_named_pages_stay_within_the_users_roots(site):
    editor = site.add_user("ed", content_roots=["/p1"])
    assert site.core.runs.estimate(editor, RunRequest(agent="adder", paths=PATHS)).paths == ["/p1"]


def test_a_trial_and_its_rest_do_each_page_once_in_one_change_set(site):
    site.model.script(ModelError("No."))
    trial = site.run("adder", trial=True)
    rest = rest_of(site, trial)
    assert (trial["items"]["total"], trial["items"]["failed"], rest["items"]["total"]) == (3, 1, 6)
    assert rest["changeSetId"] == trial["changeSetId"]
    assert staged(site, rest) == dict.fromkeys(PATHS, "Text. More.")
    with pytest.raises(Conflict, match="taken over"):
        site.core.runs.retry(site.admin, UUID(trial["id"]))


def test_a_double_click_starts_one_run(site):
    runs, request = site.core.runs, RunRequest(agent="adder", trial=True)
    with ThreadPoolExecutor(4) as pool:
        trials = list(pool.map(lambda _: runs.start_once(site.admin, request, "click"), range(4)))
        site.finish(trials[0])
        list(pool.map(lambda trial: runs.start_rest(site.admin, trial.id), trials))
    assert runs.listing(site.admin).total == 2
    assert runs.start_once(site.admin, request, "another").id != trials[0].id


def test_the_rest_does_the_trials_pages_again_if_their_changes_were_rejected(site):
    trial = site.run("adder", trial=True)
    site.sets.reject(site.admin, UUID(trial["changeSetId"]))
    assert list(staged(site, rest_of(site, trial))) == PATHS


def test_the_limits_count_for_the_trial_and_the_rest_together(site):
    trial = site.run("adder", trial=True, limit=5, budget={"tokens": 10_000})
    rest = rest_of(site, trial)
    assert rest["items"]["total"] == 2
    assert rest["request"]["budget"]["tokens"] == 10_000 - sum(trial["usage"].values())


def test_a_trial_is_never_applied_at_once(site):
    site.change("agent", "adder", applyAtOnce=True)
    site.run("adder", trial=True)
    assert site.page("/p0").fields["body"] == "Text."


def test_a_run_that_joins_a_change_set_is_no_trial(site):
    trial = site.start("adder", trial=True)
    assert not site.core.runs.start(site.admin, trial.request, trial.id).request.trial


def test_only_its_own_user_runs_the_rest_of_a_completed_trial(site):
    runs = site.core.runs
    with pytest.raises(Conflict, match="completed"):
        runs.start_rest(site.admin, site.start("adder", trial=True).id)
    with pytest.raises(Conflict, match="Only a trial"):
        rest_of(site, site.run("adder"))
    with pytest.raises(Forbidden, match="Only the person"):
        rest_of(site, site.finish(site.start("adder", actor=site.add_user("ed"), trial=True)))
