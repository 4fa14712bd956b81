import threading

from playwright.sync_api import expect

from support.browser import button, link, serious_faults
from support.receiver import SECRET, Receiver
from support.sources import Elsewhere


def check(page):
    assert serious_faults(page) == [], page.url


def test_an_admin_walks_people_sources_and_plugins(site, visit):
    far, may_answer = Elsewhere(site, name="The website"), threading.Event()
    far.put("hours", body="Open at nine.")
    far.pulled()
    far.put("hours", body="Open at ten.")
    site.edit("/hours", body="Open at six.")

    page = visit("/users", permissions=["clipboard-read", "clipboard-write"])
    link(page, "New user").click()
    page.get_by_label("Username").fill("ann")
    check(page)
    button(page, "Create user").click()
    button(page, "Copy").click()
    expect(page.get_by_text("Copied.")).to_be_visible()
    assert "/reset/" in page.evaluate("navigator.clipboard.readText()")
    check(page)
    page.reload()
    expect(button(page, "Switch off")).to_be_visible()
    check(page)

    page.goto("/groups/new")
    page.get_by_label("Name", exact=True).fill("News desk")
    page.get_by_label("Alias").fill("news")
    button(page, "Create group").click()
    page.get_by_label("Username to add").fill("ann")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="1 member")).to_be_visible()
    check(page)

    page.goto("/tokens/new")
    page.get_by_label("Name", exact=True).fill("CI")
    button(page, "Create token").click()
    secret = page.locator("#secret").inner_text()
    assert secret not in page.url + str(page.context.cookies())
    page.reload()
    expect(button(page, "Revoke")).to_have_count(1)
    check(page)

    page.goto("/sources")
    check(page)
    far.pull = lambda stamps: may_answer.wait(60) and list(far.entries.values())
    button(page, "Pull").click()
    expect(page.get_by_text("admin began a pull")).to_be_visible()
    may_answer.set()
    expect(button(page, "The source wins")).to_be_visible()
    check(page)
    button(page, "The source wins").click()
    expect(page.get_by_text("1 updated.").first).to_be_visible()

    with Receiver() as receiver:
        site.define("webhook", "build", settings={"url": receiver.url, "secret": SECRET})
        page.goto("/webhooks")
        link(page, "build").click()
        button(page, "Send a test").click()
        expect(page.get_by_text("The test arrived")).to_be_visible()
    check(page)
    for path in "/users", "/groups", "/indexing", "/webhooks", "/plugins", "/plugins/tools":
        page.goto(path)
        check(page)
