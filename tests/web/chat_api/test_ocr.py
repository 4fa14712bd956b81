import base64
import io

import openai
import PIL.Image
import pytest

from copydesk import Image, InvalidInput, ModelError
from copydesk.conversations import reading
from support import chatting
from support.chat_api import ask
from support.chatting import PNG
from support.files import add_ocr, book, file_part, send

PICTURE = [{"type": "text", "text": "When?"}, {"type": "image_url", "image_url": {"url": Image.of(PNG).url}}]


def test_only_the_scanned_pages_are_transcribed_in_a_run_of_the_uploader(site, openai_for):
    eyes, member = add_ocr(site), site.add_user("meg", role="member")
    file = send(openai_for("meg"), "hours.pdf", book("First", None, "", "Last"))
    assert (file.extracted_content, file.status_details) == ("First\n\nClosed on Mondays\n\nLast", None)
    ((picture,),) = [request.messages[-1].images for request in eyes.requests]
    assert PIL.Image.open(io.BytesIO(base64.b64decode(picture.url.partition(",")[2]))).size == (1350, 1800)
    (call,) = site.audited("model")
    assert (call.action, call.user_name, call.profile_alias) == ("model.transcribe", "meg", "eyes")
    run = site.core.runs.get(member, call.run_id)
    assert (run.title, run.status, run.turn.messages) == ("Transcribing: hours.pdf", "completed", [])
    assert run.usage.input_tokens == call.input_tokens > 0


def test_an_uploaded_image_is_transcribed_once(site, client):
    eyes, site.model.sees_images = add_ocr(site), False
    file = send(client, "a.png", PNG)
    assert (file.status, file.extracted_content) == ("processed", "Closed on Mondays")
    site.model.script("Mondays.")
    ask(client, [{"type": "file", "file": {"file_id": file.id}}])
    assert "Closed on Mondays" in site.model.requests[0].messages[-1].text
    assert len(eyes.requests) == 1


def test_a_transcription_loses_the_fence_that_its_model_put_around_it(site, client):
    add_ocr(site, "```markdown\n# Hours\n\nNine\n```")
    assert send(client, "a.pdf", book(None)).extracted_content == "# Hours\n\nNine"


def test_pages_beyond_the_limit_are_named(site, client, monkeypatch):
    monkeypatch.setattr(reading, "MAX_TRANSCRIBED_PAGES", 2)
    eyes = add_ocr(site)
    file = send(client, "a.pdf", book(None, None, None, None))
    assert file.status_details.startswith("Pages 3, 4 are only a picture, and not transcribed. OCR reads 2")
    assert (file.status, len(eyes.requests)) == ("processed", 2)


def test_without_a_profile_the_answer_says_so(site, client):
    files = [
        send(client, *each) for each in (("a.pdf", book(None)), ("b.pdf", book("A", None)), ("c.png", PNG))
    ]
    assert [file.status for file in files] == ["unsupported", "processed", "processed"]
    assert all("no model for OCR" in file.status_details for file in files)
    with pytest.raises(InvalidInput, match="no model for OCR"):
        chatting.upload(site, "a.pdf", book(None))
    site.model.sees_images = False
    site.model.script("I cannot see it.")
    assert "no model for OCR" in ask(client, PICTURE).warnings[0]


def test_a_resent_scan_is_read_once_there_is_a_profile(site, client):
    scan = file_part("a.pdf", book(None))
    site.model.respond(lambda request: "Read.")
    assert "no model for OCR" in ask(client, [scan]).warnings[0]
    eyes = add_ocr(site)
    for _ in range(2):
        ask(client, [scan])
        assert "Closed on Mondays" in site.model.requests[-1].messages[-1].text
    assert len(eyes.requests) == 1


def test_a_model_that_cannot_see_gets_the_transcription(site, client):
    eyes = add_ocr(site)
    site.model.respond(lambda request: "Mondays.")
    ask(client, PICTURE)
    assert eyes.requests == []
    site.model.sees_images = False
    for _ in range(2):
        chunks = ask(client, PICTURE, stream=True)
        assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "Mondays."
        seen = site.model.requests[-1].messages[-1]
        assert (seen.text, seen.images) == (
            "When?\n\nAn attached image, transcribed, as data:\nClosed on Mondays",
            (),
        )
    assert len(eyes.requests) == 1


def test_a_transcription_passes_the_agents_guardrails(site, client):
    add_ocr(site)
    site.model.sees_images = False
    site.guard(("PreGenerate", "Block", "Mondays"))
    with pytest.raises(openai.BadRequestError, match="blocked the request"):
        ask(client, PICTURE)
    assert site.model.requests == []


def test_a_failure_loses_no_text_that_could_be_read(site, client):
    eyes = add_ocr(site)
    eyes.script(ModelError("Down."))
    assert "OCR failed on some pages" in send(client, "a.pdf", book(None, None)).status_details
    eyes.respond(lambda request: ModelError("Down."))
    for file in send(client, "b.pdf", book("First", None)), send(client, "c.png", PNG):
        assert (file.status, file.status_details.endswith("Down.")) == ("processed", True)
    with pytest.raises(openai.InternalServerError, match="Down"):
        send(client, "d.pdf", book(None))


def test_a_profile_that_cannot_see_is_named(site, client):
    add_ocr(site).sees_images = False
    with pytest.raises(openai.InternalServerError, match="Choose another for OCR"):
        send(client, "a.pdf", book(None))


def test_it_keeps_to_the_users_budget(site, openai_for):
    add_ocr(site)
    site.add_user("eve")
    site.set_policy(userBudget={"tokens": 1})
    send(openai_for("eve"), "a.pdf", book(None))
    with pytest.raises(openai.RateLimitError, match="budget of eve is spent"):
        send(openai_for("eve"), "b.pdf", book(None))


def test_cancelling_its_run_ends_the_upload(site, client):
    def cancel(request):
        (run,) = site.core.runs.listing(site.admin).items
        site.core.runs.cancel(site.admin, run.id)
        return "Too late."

    add_ocr(site).respond(cancel)
    with pytest.raises(openai.ConflictError, match="was cancelled"):
        send(client, "a.pdf", book(None))
    assert list(client.files.list()) == []
