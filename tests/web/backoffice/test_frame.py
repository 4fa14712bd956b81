import gzip
import re

from playwright.sync_api import expect

from support.browser import button, link, serious_faults


def test_styles_are_kept_for_good_only_under_their_stamp(app):
    client = app.test_client()
    address = re.search(r'href="([^"]+copydesk.css)"', client.get("/sign-in").text)[1]
    stamped, plain = (
        client.get(address, headers={"Accept-Encoding": "gzip"}),
        client.get("/static/copydesk.css"),
    )
    assert gzip.decompress(stamped.data) == plain.data
    assert ("immutable" in stamped.headers["Cache-Control"], plain.headers["Cache-Control"]) == (
        True,
        "no-store",
    )


def test_the_theme_follows_the_system_until_one_is_chosen(visit):
    page = visit("/account", color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 23, 22)")
    button(page, "Switch between light and dark").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(248, 247, 243)")


def test_on_a_phone_the_menu_opens_by_keyboard(visit):
    page = visit("/account", viewport={"width": 360, "height": 700})
    expect(link(page, "Media")).to_be_hidden()
    for key in "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    assert serious_faults(page) == []
    for key in *["Tab"] * 4, "Enter":
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("Media")


def test_axe_and_the_watch_on_the_console_notice_faults(visit):
    page = visit("/account")
    page.evaluate(
        "document.querySelector('main').append(document.createElement('input')); console.error('Oh')"
    )
    assert [fault for fault, *_ in serious_faults(page)] == ["label"]
    assert visit.errors.pop() == "Oh"
