"""The pages, in Chromium."""

import pytest
from playwright.sync_api import expect

from copydesk import from_json
from copydesk_plugins.schedules.web.form import Typed, schedule_of, spelled_out
from support.browser import button, link, serious_faults
from support.scheduling import ring, schedule, schedules_of

MARKUP = '<img src=x onerror="alert(1)">'


def test_a_schedule_is_made_in_the_browsers_zone_paused_run_and_removed(site, visit):
    page = visit("/apps/schedules/", timezone_id="Asia/Tokyo")
    expect(page.get_by_text("Nothing is scheduled")).to_be_visible()
    link(page, "New schedule").click()
    page.get_by_label("Agent", exact=True).select_option("all-files")
    page.get_by_label("Task", exact=True).fill(MARKUP)
    page.get_by_label("On", exact=True).select_option("FRI")
    page.get_by_label("At", exact=True).fill("half past")
    visit.allow("status of 400")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Give a time such as")
    page.get_by_label("At", exact=True).fill("7:30")
    assert serious_faults(page) == []
    button(page, "Save").click()
    expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
    [saved] = schedules_of(site).all()
    assert (saved.when, saved.time_zone, schedules_of(site).time_zone()) == (
        "30 7 * * FRI",
        "Asia/Tokyo",
        "Asia/Tokyo",
    )

    button(page, "Pause").click()
    expect(page.get_by_text("It is paused.")).to_be_visible()
    button(page, "Resume").click()
    button(page, "Run now").click()
    page.wait_for_url("**/runs/*")
    page.goto(f"/apps/schedules/{saved.id}")
    expect(page.get_by_text("Started by hand.")).to_be_visible()
    assert serious_faults(page) == []
    button(page, "Remove").click()
    expect(page.get_by_text("Nothing is scheduled")).to_be_visible()


def test_a_trigger_asks_for_no_time(site, visit):
    page = visit("/apps/schedules/new")
    page.get_by_label("Agent", exact=True).select_option("describer")
    page.get_by_label("Runs", exact=True).select_option("created")
    expect(page.get_by_label("Time zone")).to_have_count(0)
    button(page, "Save").click()
    expect(page.get_by_text("Saved. When pages are created.")).to_be_visible()


def test_an_admin_sees_everyones_and_can_only_pause_them(site, visit):
    ring(site, schedule(site, site.add_user("ed"), name="Of another"))
    page = visit("/apps/schedules/", timezone_id="America/Lima")
    page.reload()
    button(page, "Use America/Lima").click()
    expect(page.get_by_text("it means America/Lima time")).to_be_visible()
    expect(link(page, "Of another")).to_have_count(0)
    link(page, "Everyone’s").click()
    assert serious_faults(page) == []
    link(page, "Of another").click()
    expect(button(page, "Pause")).to_be_visible()
    expect(button(page, "Save")).to_have_count(0)


@pytest.mark.parametrize(
    "when",
    [
        "0 9 * * *",
        "5 17 * * MON-FRI",
        "0 0 28 * *",
        "*/10 * * * *",
        "0 9 1 1 *",
        "in 90 minutes",
        "published",
    ],
)
def test_saving_the_form_untouched_keeps_the_time(site, when):
    saved = schedule(site, when=when, time_zone="Europe/Paris")
    assert schedule_of(from_json(Typed, spelled_out(saved)), saved).when == saved.when


def test_an_admin_switches_tools_on_and_off(site, visit):
    page = visit("/plugins/tools")
    for name, stored in (
        ("Switch off: set_schedule", {"set_schedule": False}),
        ("Switch all off: schedules", {"schedules": False}),
        ("Switch all on: schedules", {}),
    ):
        button(page, name).click()
        expect(button(page, name)).to_have_count(0)
        assert site.core.workbench(site.admin).definitions.find("policy", "policy")["tools"] == stored
    assert serious_faults(page) == []
