import pytest
from playwright.sync_api import expect, sync_playwright

from copydesk import Heard, Speaking, Unavailable
from copydesk.speech import wav
from support.browser import button, program, serious_faults
from support.site import Desk
from support.speech import ScriptedSpeech, joined, silence

MICROPHONE = {"permissions": ["microphone"]}
REPLY = """# Hours

We **open** at [nine](https://desk.example/hours), see https://desk.example/more. Set `title` or `a.b()`.

```python
print("never")
```

- Monday
- Tuesday
"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Its microphone says one sentence."""
    folder = tmp_path_factory.mktemp("microphone")
    with Desk(folder / "home") as site:
        said = site.core.voices.open().speak(Speaking(text="Good morning.", rate=48_000))
    (folder / "said.wav").write_bytes(wav.write(joined(silence(0.3, 48_000), said).samples, 48_000))
    flags = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={folder}/said.wav"]
    with sync_playwright() as playwright:
        expect.set_options(timeout=60_000)
        yield playwright.chromium.launch(executable_path=program(), args=flags)


@pytest.fixture
def scripted(site):
    engine = ScriptedSpeech()
    site.core.registry.speech["scripted"] = engine.register_speech()[0]
    return engine


def ask(site, page, reply):
    site.model.script(reply)
    page.get_by_label("Message the copilot").fill("Hello")
    page.keyboard.press("Enter")
    return button(page, "Read aloud")


def record(page):
    """Waits for the sound itself, since a busy machine records less of it in a given time."""
    page.evaluate(
        """async () => {
          const context = new AudioContext();
          const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
          const meter = new AnalyserNode(context), values = new Float32Array(meter.fftSize);
          context.createMediaStreamSource(stream).connect(meter);
          for (let loud = 0; loud < 40; await new Promise((wake) => setTimeout(wake, 50))) {
            meter.getFloatTimeDomainData(values);
            loud += values.some((value) => value > 0.02);
          }
          stream.getTracks()[0].stop();
        }"""
    )


def test_dictation_goes_into_the_draft(site, visit):
    speech, recordings = site.core.voices.open(), []
    # A busy browser drops pieces of what it records, so the words are scripted. The file is really decoded.
    speech.hear = lambda request: recordings.append(request.sound) or Heard("<b>Good</b> morning.", "en")
    page = visit("/copilot", **MICROPHONE)
    text, dictate = page.get_by_label("Message the copilot"), button(page, "Dictate")
    text.fill("Say:")
    dictate.click()
    expect(dictate).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_role("status").filter(has_text="Listening")).to_be_visible()
    record(page)
    assert serious_faults(page) == []
    dictate.click()
    expect(text).to_have_value("Say: <b>Good</b> morning.")
    expect(text).to_be_focused()
    expect(dictate).to_have_attribute("aria-pressed", "false")
    assert max(memoryview(recordings[0].samples).cast("h")) > 500
    page.reload()
    expect(text).to_have_value("Say: <b>Good</b> morning.")


def test_escape_or_closing_the_panel_drops_a_recording(site, visit, scripted):
    page = visit("/", **MICROPHONE)
    page.keyboard.press("Control+j")
    dictate = page.locator("#copilot-dictate")
    for key, stays_open in (("Escape", True), ("Control+j", False)):
        dictate.click()
        expect(dictate).to_have_attribute("aria-pressed", "true")
        page.keyboard.press(key)
        expect(dictate).to_have_attribute("aria-pressed", "false")
        assert page.locator("#copilot").is_visible() == stays_open
    assert site.audited("model") == []


def test_a_blocked_microphone_is_explained(visit):
    page = visit("/copilot", permissions=[])
    button(page, "Dictate").click()
    expect(page.get_by_role("alert")).to_contain_text("The microphone is blocked")


def test_a_reply_is_read_without_markup_code_or_addresses(site, visit, scripted):
    page = visit("/copilot")
    read = ask(site, page, REPLY)
    with page.expect_response(lambda answer: "Tuesday" in (answer.request.post_data or "")):
        read.click()
    expect(read).to_have_attribute("aria-pressed", "false")
    assert [each.text for each in scripted.requests] == [
        "Hours.",
        "We open at nine, see. Set title or. Monday. Tuesday.",
    ]
    expect(page.locator("#copilot-fault")).to_be_hidden()


def test_reading_stops_on_request_and_tells_of_faults(site, visit, scripted):
    def refuse(request):
        raise Unavailable("The voice is not there.")

    scripted.speak = lambda request: silence(200)
    page = visit("/copilot")
    read = ask(site, page, "A long story.")
    with page.expect_response("**/v1/audio/speech"):
        read.click()
    expect(read).to_have_attribute("aria-pressed", "true")
    assert serious_faults(page) == []
    read.click()
    expect(read).to_have_attribute("aria-pressed", "false")

    visit.allow("status of 501")
    scripted.speak = refuse
    read.click()
    expect(page.get_by_role("alert")).to_have_text("The voice is not there.")
    expect(read).to_have_attribute("aria-pressed", "false")


def test_without_speech_there_are_no_buttons(site, visit):
    site.core.registry.speech.clear()
    page = visit("/copilot")
    read = ask(site, page, "Hello to you.")
    expect(page.locator("#copilot-spoken")).to_contain_text("Hello to you.")
    assert read.count() == button(page, "Dictate").count() == 0
