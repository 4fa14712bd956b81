import threading
from datetime import timedelta

from playwright.sync_api import expect

from copydesk import tool
from copydesk.testing import call
from copydesk.values import now
from support.audit import log_call
from support.browser import button, link, serious_faults
from support.evals import add_test, says


@tool(scope="mail", destructive=True)
def send_mail(to: str) -> str:
    """Send a mail."""
    return "The mail went out."


def test_an_admin_follows_a_run_its_cost_a_budget_a_test_and_the_log(site, visit):
    site.add_tools(send_mail)
    site.add_agent("mailer", allowedToolScopeIds=["mail"])
    add_test(site, says("Hi"))
    log_call(site, start_time=now() - timedelta(days=1))
    released = threading.Event()
    site.model.script(call("send_mail", to="all@example.org"))
    site.model.respond(lambda request: (released.wait(60), "Hi, it is sent.")[1])
    run = site.start("mailer", "Mail them")
    site.finish(run)

    page = visit("/runs")
    assert serious_faults(page) == []
    link(page, "Mail them").click()
    expect(page.locator(".run-waiting")).to_contain_text("all@example.org")
    assert serious_faults(page) == []
    button(page, "Approve").click()
    expect(page.locator(".run-byline")).to_contain_text("Queued")
    threading.Thread(target=site.finish, args=[site.core.runs.get(site.admin, run.id)]).start()
    mailing = page.locator(".run-call", has=page.locator("summary", has_text="send_mail"))
    expect(mailing).to_contain_text("The mail went out.")
    mailing.locator("summary").press("Enter")
    released.set()
    expect(page.locator("#run")).to_contain_text("Hi, it is sent.")
    expect(mailing.get_by_text("The mail went out.")).to_be_visible()
    assert serious_faults(page) == []
    mailing.locator("summary").press("Enter")
    expect(page.locator("#timeline")).not_to_contain_text("Running")

    page.goto("/usage?period=week")
    bar = page.locator(".usage-chart g:has(.usage-part-0)").first
    bar.hover()
    expect(bar.locator(".usage-tip")).to_be_visible()
    expect(bar.locator(".usage-tip")).to_contain_text("1 call")
    assert serious_faults(page) == []

    link(page, "Budgets").click()
    button(page, "Set its budget").click()
    page.get_by_label("Limit all its runs together").check()
    page.locator("[name='budget.tokens']").fill("5000")
    button(page, "Save").click()
    expect(page.get_by_role("meter", name="of 5,000 tokens")).to_be_visible()
    assert serious_faults(page) == []

    page.goto("/evals")
    button(page, "Run all").click()
    expect(page.locator("tbody")).to_contain_text("Passed")
    assert serious_faults(page) == []
    link(page, "check").click()
    button(page, "Make this the baseline").click()
    expect(page.locator(".eval-title")).to_contain_text("Baseline")
    assert serious_faults(page) == []

    page.goto("/audit")
    page.get_by_label("About").select_option("Approval")
    expect(page.locator("main")).to_contain_text("1 entry")
    assert serious_faults(page) == []
    link(page, "Details").click()
    expect(page.locator("h1")).to_have_text("admin approved a call of send_mail")
    assert serious_faults(page) == []
