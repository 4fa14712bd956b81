import dataclasses
import json
import re
import threading
import zipfile

import pytest
from playwright.sync_api import expect

from support.browser import button, link, serious_faults
from support.ghostwriter import prose
from support.services import until

HOSTILE = '<img src=x onerror="alert(1)"></textarea></title><script>alert(2)</script>{{ 7*7 }}'


@pytest.fixture
def hold(site, visit, monkeypatch):
    """`hold(word)` gives an event. The model waits for it after it next streams that word."""
    gates, made, chat = {}, [], site.model.chat

    def pausing(request, call):
        def on_text(text):
            call.on_text(text)
            if gate := gates.pop(text.strip(), None):
                until(lambda: call.cancellation.check() or gate.is_set())

        return chat(request, dataclasses.replace(call, on_text=on_text))

    def at(word):
        made.append(gates.setdefault(word, threading.Event()))
        return made[-1]

    monkeypatch.setattr(site.model, "chat", pausing)
    yield at
    for gate in made:
        gate.set()


def answer(page, text):
    page.get_by_label("Your answer").fill(text)
    button(page, "Answer").click()


def test_from_a_new_book_through_questions_to_the_download(visit, ann, ghost, hold):
    ghost.queue("questions", json.dumps({"questions": ["Does the ferry sink?"]}))
    ghost.queue(
        ("write", 1), "Mara rang the bell twice over. [ASK: Who answers it?]", "The keeper came down."
    )
    cast, sentence = hold('"Tom'), hold("bell")
    page = visit("/", "ann")
    stage, question = page.locator("#book-stage"), page.locator("#book-question")
    link(page, "Books").click()
    link(page, "New book").click()
    page.get_by_label("Title").fill("The Last Ferry")
    page.get_by_label("Chapters").fill("2")
    button(page, "Create the book").click()
    button(page, "Write the book").click()

    expect(question).to_contain_text("Does the ferry sink?")
    expect(button(page, "Write the book")).to_be_disabled()
    answer(page, "Never.")
    expect(stage.get_by_role("heading", name="Mara Quill")).to_be_visible()
    page.reload()
    expect(stage).to_contain_text("Tall, with green eyes.")
    assert serious_faults(page) == []
    cast.set()

    expect(stage).to_contain_text("Mara rang the bell")
    sentence.set()
    expect(question).to_contain_text("Who answers it?")
    page.reload()
    expect(stage.locator(".book-streamed")).to_have_text("Mara rang the bell twice over.")
    assert serious_faults(page) == []
    answer(page, "The keeper.")

    expect(page.locator("#book-title")).to_contain_text("Complete")
    expect(button(page, "Check the book")).to_be_enabled()
    page.locator("#book-download").click()
    with page.expect_download() as download:
        link(page, "EPUB").click()
    with zipfile.ZipFile(download.value.path()) as epub:
        text = "".join(epub.read(name).decode() for name in epub.namelist())
    assert re.search(r"(?s)twice over\..*The keeper came down\..*So ended crossing 2", text)
    assert "ASK" not in text


def test_streamed_prose_is_neither_lost_nor_doubled(visit, ann, hold):
    book = ann.begin(texts=[""])
    early, late = hold("ferry"), hold("ended")
    page = visit(f"{book.at}/chapters/{book.chapters.all()[0].id}", "ann")
    page.get_by_role("button", name="Write", exact=True).click()
    streamed = page.locator(".book-streamed")
    expect(streamed).to_contain_text("ferry")
    page.reload()
    early.set()
    expect(streamed).to_have_text(prose(1).partition(" crossing")[0])
    late.set()
    expect(page.locator("#chapter")).to_contain_text("So ended crossing 1.")
    expect(streamed).to_have_count(0)


def test_finished_lines_of_streamed_prose_are_set_as_markdown(visit, ann, ghost, hold):
    ghost.queue(("write", 1), "Mara cast off, and the *Tern* slid out.\n\nThen night fell on the water.")
    book, begun, _ = ann.begin(texts=[""]), hold("off,"), hold("fell")
    page = visit(f"{book.at}/chapters/{book.chapters.all()[0].id}", "ann")
    page.get_by_role("button", name="Write", exact=True).click()
    expect(page.locator(".book-streamed")).to_contain_text("Mara cast")
    begun.set()
    expect(page.locator(".book-streamed em")).to_have_text("Tern")


def test_a_run_leaves_alone_what_is_being_typed(visit, ann, ghost):
    ghost.queue("edit", "[ASK: Shall I?]")
    book = ann.begin(texts=["The sea was grey.\n\nTom slept."])
    chapter = book.chapters.all()[0]
    page = visit(f"{book.at}/chapters/{chapter.id}/edit", "ann")
    text = page.get_by_label("Text", exact=True)
    text.fill("The sea was grey.\n\nTom woke.")
    book.runs.start("edit", chapter.id)
    answer(page, "Do.")
    expect(page.locator("#toasts")).to_have_text("The agents have finished.")
    expect(text).to_have_value("The sea was grey.\n\nTom woke.")
    button(page, "Save").click()
    expect(page.locator("#chapter")).to_contain_text("The sea was silver. Tom woke.")


def test_an_answer_from_elsewhere_spares_a_half_typed_one(visit, ann, ghost):
    ghost.queue("questions", json.dumps({"questions": ["Sink?", "Swim?"]}))
    book = ann.begin()
    page = visit(book.at, "ann")
    button(page, "Plan only").click()
    page.get_by_label("Your answer").fill("I was thinking")
    book.runs.answer("No.")
    expect(page.locator("#book-messages")).to_contain_text("No.")
    visit.allow("status of 409")
    button(page, "Answer").click()
    expect(page.locator("#toasts")).to_contain_text("answered already")
    expect(page.get_by_label("Your answer")).to_have_value("I was thinking")
    page.get_by_label("Your answer").clear()
    expect(page.locator("#book-question")).to_contain_text("Swim?")
    button(page, "Stop").click()
    expect(button(page, "Plan only")).to_be_enabled()
    expect(page.locator("#book-question")).to_be_empty()


def test_browser_notices_come_once_they_are_asked_for(visit, ann, ghost):
    ghost.queue("questions", json.dumps({"questions": ["Sink?"]}))
    page = visit("/", "ann")
    page.add_init_script("""
        window.shown = [];
        window.Notification = class {
          static permission = "granted";
          static requestPermission = async () => "granted";
          constructor(title, { body }) { shown.push(`${title}: ${body}`); }
        };""")
    page.goto(ann.begin("Ferry").at)
    button(page, "Plan only").click()
    answer(page, "No.")
    expect(page.locator("#toasts")).to_have_text("The agents have finished.")
    assert page.evaluate("shown") == []
    button(page, "Notify me").click()
    ghost.queue(("write", 1), "Dusk. [ASK: Rain?]")
    button(page, "Write the book").click()
    expect(page.locator("#book-question")).to_contain_text("Rain?")
    answer(page, "Yes.")
    expect(page.locator("#toasts")).to_have_text("The agents have finished.")
    assert page.evaluate("shown") == [
        "Ferry: The agents are waiting for you. Rain?",
        "Ferry: The agents have finished.",
    ]


def test_a_models_download_shows_its_progress_also_on_a_page_opened_meanwhile(site, visit, ann, monkeypatch):
    loaded, chat = threading.Event(), site.model.chat

    def loading(request, call):
        if not loaded.is_set():
            call.progress("Downloading the model", 1, 4)
            until(loaded.is_set)
        return chat(request, call)

    monkeypatch.setattr(site.model, "chat", loading)
    page = visit(ann.begin().at, "ann")
    button(page, "Plan only").click()
    progress = page.get_by_label("Downloading the model: 25%")
    expect(progress).to_be_visible()
    page.reload()
    expect(progress).to_be_visible()
    loaded.set()
    expect(page.locator("#book-loading")).to_be_hidden()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_every_page_keeps_hostile_text_as_text_fits_and_is_accessible(visit, ann, ghost, scheme, width):
    ghost.queue("characters", json.dumps({"characters": [{"name": HOSTILE, "arc": HOSTILE}]}))
    ghost.queue("outlines", json.dumps({"chapters": [{"number": 1, "title": HOSTILE, "outline": HOSTILE}]}))
    ghost.queue("write", f"{HOSTILE}\n\n[Go](javascript:alert(3)) on.", f"So {HOSTILE} [ASK: {HOSTILE}?]")
    book = ann.begin(HOSTILE, premise=HOSTILE, genre=HOSTILE)
    book.runs.start("whole")
    until(lambda: book.runs.status() == "WaitingForInput")
    chapter, shelved = f"chapters/{book.chapters.all()[0].id}", f"library/{book.book.id}"
    own = ["/plan/characters", f"/{chapter}", f"/{chapter}/edit", f"/{chapter}/versions", "/messages"]
    own += ["", "/tokens", "/settings", "/delete", f"/snapshots/{book.logs.snapshots.all()[1].id}"]
    others = ["", f"new?base={book.book.id}", "library", shelved, f"{shelved}/1"]
    page = visit("/", "ann", color_scheme=scheme, viewport={"width": width, "height": 800})
    for address in [book.at + each for each in own] + [f"/apps/books/{each}" for each in others]:
        page.goto(address)
        expect(page.locator("main")).to_contain_text(HOSTILE)
        assert page.locator("main :is(img, script, [href^=javascript])").count() == 0, address
        assert page.evaluate("document.documentElement.scrollWidth") <= width, address
        assert serious_faults(page) == [], address
