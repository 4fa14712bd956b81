import pypdfium2
import pytest
from playwright.sync_api import expect

from copydesk_plugins.office.decks import making
from copydesk_plugins.office.decks.document import deck_in
from copydesk_plugins.office.decks.themes import THEMES
from support.browser import button, chromium, serious_faults
from support.libreoffice import pages_of

OVERFLOWING = """() => [...document.querySelectorAll('.body')]
    .filter(b => b.scrollHeight > b.clientHeight + 2 || b.scrollWidth > b.clientWidth + 2)
    .map(b => b.closest('section').id)"""
SENTENCE = "Warehouse managers recommend moving **timber** before the summer. "
CROWDED = "\n\n---\n".join(
    [
        f"# {SENTENCE * 2}\n{SENTENCE * 2}",
        f"## {SENTENCE * 2}\n" + f"- {SENTENCE * 2}\n  - {SENTENCE}\n" * 9,
        "## Columns\n" + f"### {SENTENCE}\n{SENTENCE * 4}\n" * 3,
        "## Figures\n" + f"- **$12,345,678.90** {SENTENCE}\n" * 4,
        f"## Picture\n![](yard.png)\n\n{SENTENCE * 14}",
        f"> {SENTENCE * 9}\n\nSomeone",
        "| A | B | C |\n|-|-|-|\n" + f"| 1 | {SENTENCE} | {SENTENCE * 2} |\n" * 12,
        "|Extraordinary" * 20 + "|\n" + "|-" * 20 + "|\n" + "|Warehouses" * 20 + "|",
        f"```\n{SENTENCE * 3}\n" + "x = 1\n" * 30 + f"```\n{'W' * 300}",
    ]
)


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def open_deck(browser, tmp_path, every_layout, yard):
    """Fails if the page logs an error, or asks for anything but itself."""
    file, faults = tmp_path / "deck.html", []

    def opened(markdown=every_layout, theme="", at="", **options):
        file.write_bytes(making.write("a.html", None, markdown, (theme, "", ""), {"yard.png": yard})[0])
        page = browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options).new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(file.as_uri()) or faults.append(sent.url))
        page.goto(file.as_uri() + at)
        return page

    yield opened
    for context in browser.contexts:
        context.close()
    assert faults == []


def shown(page):
    return [int(each.get_attribute("id")) for each in page.locator(".page:visible").all()]


def test_keys_clicks_and_the_address(open_deck):
    page = open_deck(at="#3")
    assert shown(page) == [3]

    for key, number in [
        ("ArrowRight", 4),
        ("Space", 5),
        ("PageUp", 4),
        ("End", 10),
        ("ArrowDown", 10),
        ("Home", 1),
    ]:
        page.keyboard.press(key)
        assert (shown(page), page.url.rpartition("#")[2]) == ([number], str(number))
    page.mouse.click(1200, 100)
    button(page, "Next slide").click()
    assert shown(page) == [3]
    page.mouse.click(20, 300)
    expect(page.locator("nav")).to_contain_text("2 / 10")
    page.evaluate("location.hash = '#99'")
    expect(page.locator("nav")).to_contain_text("10 / 10")


def test_notes_show_on_request(open_deck):
    page = open_deck()
    expect(page.get_by_text("Welcome everyone.")).to_be_hidden()

    page.keyboard.press("n")

    expect(page.get_by_text("Welcome everyone.")).to_be_in_viewport(ratio=1)
    assert serious_faults(page) == []


def test_a_phone_shows_the_whole_slide_and_swipes(open_deck):
    page = open_deck(viewport={"width": 400, "height": 800}, has_touch=True)
    assert page.locator(".slide:visible").bounding_box() == pytest.approx(
        {"x": 0, "y": 287.5, "width": 400, "height": 225}, abs=1
    )

    fingers = page.context.new_cdp_session(page)
    for kind, points in [("Start", [300]), ("Move", [200]), ("Move", [100]), ("End", [])]:
        touches = [{"x": x, "y": 400} for x in points]
        fingers.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})

    expect(page.locator("nav")).to_contain_text("2 / 10")


def test_right_to_left(open_deck):
    page = open_deck("# שלום עולם\n---\n## מחירים חדשים\n- עלו השנה\n---\n## English\n- Yes")

    page.keyboard.press("ArrowLeft")

    assert shown(page) == [2]
    directions = page.locator("li").evaluate_all("all => all.map(li => getComputedStyle(li).direction)")
    assert directions == ["rtl", "ltr"]


@pytest.mark.parametrize("theme", THEMES)
def test_every_layout_fits_and_is_accessible(open_deck, theme):
    page = open_deck(theme=theme)
    page.evaluate("document.documentElement.classList.remove('live')")

    assert serious_faults(page) == []
    assert page.evaluate(OVERFLOWING) == []
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3


@pytest.mark.parametrize("theme", ["bold", "paper"])
def test_crowded_slides_all_show_and_fit_without_a_script(open_deck, theme):
    page = open_deck(CROWDED, theme, java_script_enabled=False)

    assert len(shown(page)) == page.locator(".page").count() > 9
    assert page.evaluate(OVERFLOWING) == []


def test_the_script_shrinks_what_the_estimate_missed(open_deck, monkeypatch):
    monkeypatch.setattr("copydesk_plugins.office.decks.fitting._HEIGHT", 28)
    assert open_deck("- Item\n" * 14, java_script_enabled=False).evaluate(OVERFLOWING) == ["1"]

    assert open_deck("- Item\n" * 14).evaluate(OVERFLOWING) == []


def test_print_has_one_slide_to_a_page(open_deck):
    pdf = open_deck(at="#4").pdf(prefer_css_page_size=True)

    pages = pages_of(pdf)
    assert len(pages) == 10
    assert "Keeps goodwill" in pages[3]
    assert "Welcome" not in pages[0]
    assert pypdfium2.PdfDocument(pdf)[0].get_size() == pytest.approx((960, 540), abs=1)


def test_text_stays_text(open_deck, tmp_path):
    text = '</title></script><img src=x onerror="document.title=1"><!--'
    links = "[a](javascript:void(0)) [b](data:text/html,x) [c](other.html) [d](https://example.org) [e](#2)"
    markdown = f"# {text}\n{links}\n---\n| {text} |\n|-|\n\nNotes: {text}"
    page = open_deck(markdown)

    assert page.title() == page.locator("h1").text_content() == page.locator("th").text_content() == text
    assert page.locator("img").count() == 0
    assert [each.get_attribute("href") for each in page.locator("a").all()] == ["https://example.org", "#2"]
    assert "\n---\n".join(deck_in((tmp_path / "deck.html").read_bytes()).slides) == markdown


def test_the_files_policy_refuses_a_script_that_is_added(browser):
    html = making.write("a.html", None, "# Ours", ("", "", ""), {})[0].decode()
    page = browser.new_page()

    page.set_content(html.replace("<main>", "<script>document.title = 'Ran'</script><main>"))

    assert page.title() == "Ours"
