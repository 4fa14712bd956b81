import dataclasses
from uuid import UUID

import pytest

from copydesk import ChatReply, Message, Usage
from copydesk.runs.run import RunRequest
from support.site import kind_named


@pytest.fixture
def site(any_site):
    for number in range(19):
        any_site.add_page(f"/p{number:02}", body="Open on Monday.")
    reply = ChatReply(message=Message("assistant", "Hours."), finish_reason="stop", usage=Usage(1000, 10))
    any_site.model.respond(lambda request: reply)
    return any_site


def estimate(site, agent="describer", **options):
    return site.core.runs.estimate(site.admin, RunRequest(agent=agent, **options))


def took(site, run, seconds):
    with site.core.database.write() as uow:
        for item in site.items(run).values():
            uow.runs.add_step(UUID(run["id"]), dataclasses.replace(item, seconds=seconds))


def test_cost_comes_from_the_profiles_price(site):
    assert estimate(site).cost is None
    assert estimate(site, "renamer", inputs={"old": "Monday", "new": "Friday"}).cost == 0
    site.change("profile", "default", price={"input": 1_000_000, "output": 0})
    assert estimate(site).cost == estimate(site).usage.input_tokens > 0


def test_time_is_unknown_until_the_agent_or_its_profile_has_worked(site):
    assert (estimate(site).seconds, estimate(site).timed_by) == (None, None)
    took(site, site.run("describer", limit=2), 4)
    assert (estimate(site, limit=16).seconds, estimate(site).timed_by) == (8, "agent")
    assert estimate(site, limit=16, concurrency=1).seconds == 64
    assert estimate(site, "reporter", inputs={"lookFor": "dates"}).timed_by == "profile"


def test_another_models_pace_does_not_count(site):
    site.run("describer", limit=2)
    default = site.core.definitions.get(site.admin, kind_named("profile"), "default").document()
    other = site.define(
        "profile", "other", **{key: default[key] for key in ("capability", "connectionId", "model")}
    )
    site.change("agent", "describer", profileId=other)
    assert estimate(site).seconds is None


def test_the_rest_is_estimated_from_the_trials_own_figures(site):
    trial = site.run("describer", trial=True)
    took(site, trial, 5)
    rest = site.core.runs.estimate_rest(site.admin, UUID(trial["id"]))
    assert (rest.items, rest.usage, rest.timed_by) == (16, Usage(16_000, 160), "trial")
    assert rest.seconds == pytest.approx(10)


def test_tokens_are_estimated_from_a_sample(site, monkeypatch):
    whole, asked = estimate(site), []
    monkeypatch.setattr("copydesk.runs.estimate.SAMPLE_SIZE", 5)
    assert estimate(site) == whole
    site.add_workflow(lambda flow: None, estimate=lambda job, page: asked.append(page) or Usage(1, 1))
    assert (estimate(site, "flow").usage, len(asked)) == (Usage(19, 19), 5)


def test_time_left_follows_from_the_pace_so_far(site):
    def work(step, path):
        return site.core.runs.progress(site.admin, run.id).seconds_left

    site.add_workflow(lambda flow: list(flow.map("pages", flow.pages(), work).values()))
    run = site.start("flow", limit=3, concurrency=1)
    first, *later = site.finish(run)["output"]
    assert first is None
    assert min(later) > 0
    assert site.core.runs.progress(site.admin, run.id).seconds_left is None
