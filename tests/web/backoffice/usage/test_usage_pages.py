import re
from datetime import UTC, datetime, timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest

from copydesk.agents.agent import AGENT
from copydesk.audit.queries import UsageQuery
from copydesk.budgets.budget import Budget
from copydesk.values import now
from copydesk_web.backoffice.usage.periods import PERIODS
from copydesk_web.backoffice.usage.scales import short, ticks
from support.audit import log_call
from support.browser import form_data


@pytest.mark.parametrize(
    ("highest", "labels"),
    [
        (0, "0 0.5"),
        (0.00031, "0 0.0001 0.0002 0.0003 0.0004"),
        (0.3, "0 0.1 0.2 0.3"),
        (730, "0 200 400 600 800"),
        (1_200_000, "0 500k 1M 1.5M"),
    ],
)
def test_an_axis_ends_on_a_round_number(highest, labels):
    assert " ".join(map(short, ticks(highest))) == labels


def test_days_are_the_users_own(site):
    moment, zone, week = datetime(2026, 3, 30, 12, tzinfo=UTC), ZoneInfo("Europe/Berlin"), PERIODS["week"]
    for hour in 21, 22:  # The clocks went forward that morning.
        log_call(site, start_time=datetime(2026, 3, 29, hour, tzinfo=UTC))
    starts = week.starts(moment, zone)
    points = site.core.audit.analytics.time_series(
        site.admin, UsageQuery(from_=starts[0], to=moment), "Hourly"
    )
    assert [(day.label, day.calls) for day in week.buckets(starts, points)[-3:]] == [
        ("28 Mar", 0),
        ("29 Mar", 1),
        ("30 Mar", 1),
    ]


@pytest.mark.parametrize("zone", ["UTC", "Asia/Kathmandu", "America/St_Johns", "Pacific/Kiritimati"])
def test_a_day_has_the_same_calls_in_every_period_and_in_the_api(site, client_for, api, zone):
    for hours in range(5 * 24, 8 * 24):
        log_call(site, start_time=now() - timedelta(hours=hours))
    admin = client_for("admin")
    admin.set_cookie("zone", zone)
    row = r'<th scope="row">([^<]+)</th><td class="figure">(\d+)<'
    week, month = (dict(re.findall(row, admin.get(f"/usage?period={key}").text)) for key in ("week", "month"))
    assert week.items() <= month.items()
    start, _ = PERIODS["week"].window(now(), ZoneInfo(zone))
    summary = api("GET", f"analytics/usage-summary?from={start:%Y-%m-%dT%H:%MZ}")
    assert summary["totalRequests"] == sum(map(int, week.values())) > 0


@pytest.mark.parametrize(
    ("key", "moment", "earlier"),
    [("week", "2026-04-05T10:00Z", "2026-03-22T23:00Z"), ("year", "2029-02-10T10:00Z", "2027-03-01T00:00Z")],
    ids=["the clocks changed", "a leap year"],
)
def test_the_period_before_follows_the_calendar(key, moment, earlier):
    start, _ = PERIODS[key].window_before(datetime.fromisoformat(moment), ZoneInfo("Europe/Berlin"))
    assert start == datetime.fromisoformat(earlier)


def test_a_budgets_share_loses_nothing_to_rounding(site, client_for):
    site.set_policy(userBudget={"tokens": 100})
    log_call(site, input_tokens=19)
    assert "29 of 100 tokens</span><b>29%<" in client_for("admin").get("/budgets").text


def test_totals_are_set_against_the_period_before(site, client_for):
    for days in 1, 2, 3, 9, 10:
        log_call(site, start_time=now() - timedelta(days=days))
    admin = client_for("admin")
    week = admin.get("/usage?period=week").text
    assert "0.30\N{NO-BREAK SPACE}USD" in week
    assert "50% more than before" in week
    assert week.count(": 100 in, 10 out</title>") == 3
    for key, period in PERIODS.items():
        log_call(site)
        assert admin.get(f"/usage?period={key}").text.count('class="usage-slot"') == 2 * period.length


def test_usage_breaks_down_and_only_admins_see_other_peoples(site, client_for):
    eve = site.add_user("eve")
    log_call(site, eve, model_id="<large>", input_tokens=7000)
    log_call(site, feature_id=UUID(int=9), feature_alias="private-eye")
    admin, own = client_for("admin"), client_for("eve")
    assert "&lt;large&gt;" in admin.get("/usage?by=model").text
    assert "private-eye" in admin.get("/usage").text
    for page in admin.get(f"/usage?user={eve.id}").text, own.get("/usage").text:
        assert ("7,010" in page, "private-eye" in page) == (True, False)
    assert own.get(f"/usage?user={site.admin.id}").status_code == 403


def test_the_page_says_when_nothing_has_a_price(site, client_for):
    log_call(site, cost=0)
    page = client_for("admin").get("/usage").text
    assert ("No profile has a price" in page, "Cost each day" in page) == (True, False)
    site.change("profile", "default", price={"input": 1, "output": 2})
    assert "No profile has a price" not in client_for("admin").get("/usage").text


@pytest.mark.parametrize("period", ["day", "month"])
def test_a_budget_starts_afresh_after_its_period(period):
    budget = Budget(period=period)
    assert budget.next_start(datetime(2026, 1, 31, 23, tzinfo=UTC)) == datetime(2026, 2, 1, tzinfo=UTC)
    assert budget.next_start(datetime(2026, 2, 28, tzinfo=UTC)) == datetime(2026, 3, 1, tzinfo=UTC)


def test_a_spent_budget_shows_the_run_that_it_holds_up(site, client_for):
    eve, admin = site.add_user("eve"), client_for("admin")
    site.set_policy(userBudget={"tokens": 100})
    log_call(site, eve)
    run = site.finish(site.start("assistant", "Held errand", actor=eve))
    page = admin.get("/budgets").text
    assert all(part in page for part in ("110 of 100 tokens", "Held errand", "Holds up 1 run"))
    assert page.count("Holds up") == 1
    form = form_data(admin.get("/budgets/defaults").text) | {"userBudget.tokens": "50000"}
    assert "110 of 50,000 tokens" in admin.post("/budgets/defaults", data=form, follow_redirects=True).text
    assert admin.post(f"/runs/{run['id']}/resume?back=/budgets").location == "/budgets"
    site.model.script("Done.")
    assert site.finish(site.core.runs.get(eve, UUID(run["id"])))["status"] == "completed"


def test_an_agents_budget_is_set_and_nothing_else_changes(site, client_for):
    admin, address = client_for("admin"), "/budgets/agent?key=assistant"
    before = site.core.definitions.get(site.admin, AGENT, "assistant").body
    form = form_data(admin.get(address).text) | {"budget": "on", "budget.period": "day"}
    refused = admin.post(address, data=form | {"budget.cost": "-5"})
    assert (refused.status_code, form_data(refused.text)["budget.cost"]) == (400, ["-5"])
    assert "Give a number from 0" in refused.text
    assert (
        "2.50\N{NO-BREAK SPACE}USD a day"
        in admin.post(address, data=form | {"budget.cost": "2.5"}, follow_redirects=True).text
    )
    after = site.core.definitions.get(site.admin, AGENT, "assistant").body
    assert vars(after) == vars(before) | {"budget": Budget(cost=2.5, period="day")}
    site.set_policy(deployOnly=True)
    locked = admin.post(address, data=form | {"budget.cost": "9"})
    assert ("Only a deploy" in locked.text, form_data(locked.text)["budget.cost"]) == (True, ["9"])


def test_others_see_only_their_own_budget_and_change_none(site, client_for):
    site.set_policy(userBudget={"tokens": 100})
    site.change("agent", "assistant", budget={"tokens": 500})
    for role, holders in ("editor", ["editor", "assistant"]), ("member", ["member"]):
        site.add_user(role, role)
        client = client_for(role)
        assert re.findall(r'<meter [^>]*aria-label="(\w+):', client.get("/budgets").text) == holders
        for path in "/budgets/defaults", "/budgets/agent?key=assistant":
            assert (client.get(path).status_code, client.post(path).status_code) == (403, 403)
