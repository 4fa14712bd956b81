import threading
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from copydesk import ModelError
from support.browser import button, link, serious_faults


def test_a_whole_job_from_trial_to_review(site, visit, finish):
    page = visit("/jobs")
    link(page, "New job").click()
    page.get_by_role("radio", name="Describer").check()
    estimate = page.locator("#estimate")
    expect(estimate).to_have_attribute("data-pages", "7")
    page.get_by_label("Value").fill("/nowhere")
    expect(button(page, "Try three")).to_be_disabled()
    page.get_by_label("Value").fill("/news")
    expect(estimate).to_have_attribute("data-pages", "6")
    button(page, "Add a rule").click()
    page.get_by_role("group", name="Rule 2").get_by_label("Condition").select_option("Has the status")
    page.get_by_role("group", name="Rule 2").get_by_role("combobox", name="Value").select_option("draft")
    assert serious_faults(page) == []

    button(page, "Try three").click()
    expect(page.get_by_text("Waiting for its turn")).to_be_visible()
    finish(page.url)
    expect(page.locator("ins")).to_have_count(3)
    expect(estimate).to_have_attribute("data-pages", "3")
    assert serious_faults(page) == []

    button(page, "Run the rest").click()
    expect(page.get_by_text("Waiting for its turn")).to_be_visible()
    site.model.script(ModelError("The model is sulking."))
    finish(page.url)
    expect(page.get_by_text("The model is sulking.")).to_be_visible()
    assert serious_faults(page) == []

    button(page, "Retry 1 failure").click()
    expect(page.get_by_text("Waiting for its turn")).to_be_visible()
    run = finish(page.url)
    link(page, "Review 6 changes").click()
    page.wait_for_url(f"**/{run['changeSetId']}")
    assert (len(site.model.requests), site.sets.listing(site.admin).total) == (7, 1)
    page.goto("/jobs")
    assert serious_faults(page) == []


def test_progress_is_live_and_resumes_after_a_dropped_connection(site, visit, finish):
    visit.allow("ERR_")
    turns = threading.Semaphore(2)
    site.model.respond(lambda request: turns.acquire(timeout=60) and "A page.")
    job = f"/jobs/{site.start('describer', concurrency=1).id}"
    page = visit("/jobs")
    page.route("**/events", lambda route: route.abort())
    page.goto(job)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(finish, job)
        expect(page.get_by_text("The connection dropped")).to_be_visible()
        page.unroute("**/events")
        expect(page.get_by_text("2 of 7 pages")).to_be_visible()
        expect(page.get_by_text("The connection dropped")).to_be_hidden()
        expect(page.get_by_text("Not known yet")).to_be_hidden()
        turns.release(5)
    expect(link(page, "Review 7 changes")).to_be_visible()


def test_enter_counts_the_pages_and_stays_on_the_form(visit):
    page = visit("/jobs/new?agent=describer")
    page.get_by_label("Value").fill("/news")
    page.get_by_label("Value").press("Enter")
    expect(page.locator("#estimate")).to_have_attribute("data-pages", "6")
    assert page.url.endswith("?agent=describer")
