import io
import sys

import openai
import openpyxl
import PIL.Image
import pptx
import pytest

from copydesk_plugins.documents import conversion, reader
from copydesk_web.app import create_app
from copydesk_web.chat_api.parameters import upload_id
from plugins.documents.document_files import archive, pdf, pdf_line, saved, word, word_paragraph
from support import chatting
from support.chat_api import openai_client
from support.files import send

LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<00><00>]"
HELLO = pdf_line("Grüße", 11, 700)


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Grüße"])
    return saved(book)


def slides():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Grüße"
    return saved(deck)


def picture(kind):
    PIL.Image.linear_gradient("L").save(data := io.BytesIO(), kind)
    return data.getvalue()


def named(value):
    return value if isinstance(value, str) else ""


def test_a_file_is_uploaded_read_downloaded_and_deleted(site, client):
    data = b"<h1>Hours</h1><p>Nine to five</p>"
    file = send(client, "hours.html", data)
    assert (file.object, file.filename, file.bytes, file.purpose) == ("file", "hours.html", 33, "user_data")
    assert (file.status, file.content_format, file.expires_at) == ("processed", "markdown", None)
    assert file.extracted_content == "# Hours\n\nNine to five"
    assert client.files.retrieve(file.id) == client.files.wait_for_processing(file.id) == file
    download = client.files.content(file.id)
    assert download.content == data
    assert download.response.headers["Content-Disposition"] == "attachment; filename=hours.html"
    assert download.response.headers["Content-Security-Policy"].startswith("sandbox;")
    assert download.response.headers["X-Content-Type-Options"] == "nosniff"
    assert client.files.delete(file.id).deleted
    assert not list(site.core.blobs.path("").glob("*"))
    with pytest.raises(openai.NotFoundError):
        client.files.retrieve(file.id)


@pytest.mark.parametrize(
    ("name", "data", "text"),
    [
        ("a.PDF", pdf(HELLO), "Grüße"),
        ("a.docx", word(word_paragraph("Grüße", "Titel")), "# Grüße"),
        ("a.xlsx", workbook(), "## Sheet\n\nGrüße"),
        ("a.pptx", slides(), "## Slide 1: Grüße"),
        (
            "a.csv",
            "Word;Count\r\nGrüße;2\r\n".encode("cp1252"),
            "| Word | Count |\n| --- | --- |\n| Grüße | 2 |",
        ),
        ("a.txt", "Grüße\r\n".encode("utf-16"), "Grüße"),
        ("a.json", '{"a": "Grüße"}'.encode(), '{"a": "Grüße"}'),
        ("server.log", "\x1b[1;32mGrüße\x1b[0m".encode(), "Grüße"),
        ("a.md", b"---\nauthor: Ann\n---\nHi", "---\nauthor: Ann\n---\nHi"),
        ("macros.xlsm", workbook(), "## Sheet\n\nGrüße"),
        ("Draft v1.2", word(word_paragraph("Grüße")), "Grüße"),
        ("upload", pdf(HELLO), "Grüße"),
        ("upload", word(word_paragraph("Grüße")), "Grüße"),
        ("upload", "Grüße".encode(), "Grüße"),
    ],
    ids=named,
)
def test_documents_become_markdown(client, name, data, text):
    assert send(client, name, data).extracted_content == text


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("song.mp3", b"ID3\0\1\2", "Its kind cannot be read"),
        ("all.zip", archive({"a.txt": "A"}), "Its kind cannot be read"),
        ("a.rtf", rb"{\rtf1\ansi Gr\'fc\'dfe}", "Its kind cannot be read"),
        ("fake.png", b"<script>", "Its kind cannot be read"),
        ("blank.txt", b" \n", "holds no text"),
    ],
    ids=named,
)
def test_what_cannot_be_read_is_kept_as_unsupported(client, name, data, reason):
    file = send(client, name, data)
    assert (file.status, file.extracted_content, reason in file.status_details) == ("unsupported", None, True)
    assert client.files.content(file.id).content == data


@pytest.mark.parametrize(
    ("name", "data", "fault"),
    [
        ("a.txt", b"", "is empty"),
        ("a.bin", bytes(25_000_001), "larger than 25 MB"),
        ("a.png", chatting.PNG + bytes(5_000_000), "larger than 5 MB"),
        ("a.pdf", pdf(HELLO, trailer=LOCK), "protected by a password"),
        ("a.pdf", b"%PDF-1.4 no", "damaged"),
        *(("a.img", picture(kind)[:-20], "its end is missing") for kind in ("PNG", "JPEG", "WEBP")),
        ("a.docx", word("")[:200], "damaged"),
        ("a.docx", word(word_paragraph("a") * 400_000), "zip bomb"),
    ],
    ids=named,
)
def test_a_bad_upload_is_refused_and_not_kept(site, client, name, data, fault):
    with pytest.raises(openai.BadRequestError, match=fault):
        send(client, name, data)
    assert not list(site.core.blobs.path("").glob("*"))


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "GIF"])
def test_an_image_may_have_data_after_its_end(client, kind):
    assert send(client, "photo", picture(kind) + b"\xff\xda a video").status == "processed"


def test_an_oversized_upload_is_refused_unread(client_for):
    body = io.BytesIO(b"--x")
    answer = client_for("admin").post(
        "/v1/files",
        content_type="multipart/form-data; boundary=x",
        input_stream=body,
        environ_overrides={"CONTENT_LENGTH": "900000000"},
    )
    assert (answer.status_code, body.tell()) == (400, 0)
    assert "larger than 25 MB" in answer.json["error"]["message"]


def test_a_request_without_a_file_says_how_to_send_one(api):
    assert "curl -F" in api("POST", "/v1/files", {"file": "a"}, 400)["error"]["message"]


def test_a_missing_extra_is_501_and_named(client, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    monkeypatch.setattr(reader.READER, "_ask", conversion.answer)
    with pytest.raises(openai.InternalServerError, match=r"copydesk\[office\]") as raised:
        send(client, "a.pdf", pdf(HELLO))
    assert raised.value.status_code == 501


def test_files_are_listed_in_pages(any_site):
    core = any_site.core
    client = openai_client(create_app(core), core.accounts.create_token(any_site.admin, "admin"))
    ids = [send(client, f"{n}.bin", b"\0", purpose="vision" if n == 2 else "batch").id for n in range(5)]
    chatting.upload(any_site, "of-a-conversation.png", chatting.PNG)
    page = client.files.list(limit=2)
    assert ([each.id for each in page.data], page.has_more) == ([ids[4], ids[3]], True)
    assert [each.id for each in page] == ids[::-1]
    assert [each.id for each in client.files.list(limit=2, order="asc")] == ids
    assert [each.id for each in client.files.list(purpose="vision")] == [ids[2]]
    for wrong in {"limit": 0}, {"limit": "²"}, {"order": "up"}, {"purpose": "\0"}:
        with pytest.raises(openai.BadRequestError, match=next(iter(wrong))):
            client.files.list(**wrong)


def test_a_file_may_be_given_a_lifetime(client):
    file = send(client, "a.txt", b"A", expires_after={"anchor": "created_at", "seconds": 3600})
    assert file.expires_at - file.created_at in (3599, 3600)


def test_a_file_is_its_users_alone(site, client, openai_for):
    site.add_user("eve")
    site.add_user("vic", role="viewer")
    theirs = send(openai_for("eve"), "a.txt", b"Mine")
    assert list(client.files.list()) == []
    for attempt in client.files.retrieve, client.files.content, client.files.delete:
        for key in theirs.id, "file-nonsense":
            with pytest.raises(openai.NotFoundError):
                attempt(key)
    with pytest.raises(openai.PermissionDeniedError):
        send(openai_for("vic"), "a.txt", b"A")


def test_a_file_serves_many_conversations_and_outlives_them(site, client):
    file = send(client, "a.txt", b"Closed on Mondays")
    site.model.script("Read.", "Read.")
    first, second = (chatting.ask(site, "Read it", upload_ids=[upload_id(file.id)]) for _ in range(2))
    assert ["Closed on Mondays" in each.messages[-1].text for each in site.model.requests] == [True, True]
    site.core.conversations.delete(site.admin, first)
    assert [each.file.name for each in chatting.latest(site, second).uploads] == ["a.txt"]
    site.core.conversations.delete(site.admin, second)
    assert client.files.content(file.id).content == b"Closed on Mondays"
