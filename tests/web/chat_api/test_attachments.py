import base64
import dataclasses

import openai
import pytest

from copydesk import Image
from plugins.documents.document_files import pdf, pdf_line
from support.chat_api import ask
from support.chatting import PNG
from support.files import file_part, send

HOURS = pdf(pdf_line("Closed on Mondays", 11, 700))
QUESTION = {"type": "text", "text": "When?"}


def by_id(file_id):
    return {"type": "file", "file": {"file_id": file_id}}


def seen(site):
    return next(each for each in site.model.requests[-1].messages if each.role == "user")


def go_on(client, parts, turns):
    messages = [{"role": "user", "content": parts}]
    for _ in range(turns):
        messages += [{"role": "assistant", "content": "Read."}, {"role": "user", "content": "And?"}]
    return client.chat.completions.create(model="assistant", messages=messages)


@pytest.fixture(autouse=True)
def reads(site):
    site.model.respond(lambda request: "Read.")


def test_a_file_part_reaches_the_model_as_markdown(site, client):
    bare = {"type": "file", "file": {"filename": "h.pdf", "file_data": base64.b64encode(HOURS).decode()}}
    for part in file_part("h.pdf", HOURS), bare, by_id(send(client, "h.pdf", HOURS).id):
        ask(client, [QUESTION, part])
        assert seen(site).text == "When?\n\nThe attached file 'h.pdf', as data:\nClosed on Mondays"


def test_a_file_alone_is_a_question(site, client):
    ask(client, [file_part(None, b"a;b\n1;2", "text/csv")])
    assert seen(site).text.endswith("'attachment.csv', as data:\n| a | b |\n| --- | --- |\n| 1 | 2 |")


def test_an_image_may_come_as_a_file(site, client):
    for part in file_part("a.png", PNG), by_id(send(client, "a.png", PNG).id):
        ask(client, [QUESTION, part])
        assert seen(site).images == (Image.of(PNG),)


def test_a_resent_file_is_stored_and_converted_once(site, client):
    converters, read = site.core.registry.converters, []
    converters["text"] = dataclasses.replace(
        converters["text"], convert=lambda data: read.append(data) or "Nine"
    )
    for turns in range(4):
        go_on(client, [QUESTION, file_part("a.txt", b"Nine")], turns)
        assert "".join(each.text for each in site.model.requests[-1].messages).count("Nine") == 1
    assert read == [b"Nine"]
    (kept,) = client.files.list()
    assert kept.expires_at > kept.created_at


def test_a_bad_file_fails_only_the_turn_that_brings_it(site, client):
    gone = send(client, "a.txt", b"A").id
    client.files.delete(gone)
    broken = file_part("a.pdf", b"%PDF-1.4 no")
    photo = {"type": "image_url", "image_url": {"url": Image.of(PNG + bytes(5_000_000)).url}}
    refusals = openai.NotFoundError, openai.BadRequestError, openai.BadRequestError
    for part, error in zip((by_id(gone), broken, photo), refusals, strict=True):
        with pytest.raises(error):
            go_on(client, [QUESTION, part], 0)
        go_on(client, [QUESTION, part], 1)
        assert "can no longer be read" in seen(site).text


def test_the_model_and_the_user_hear_of_what_was_not_read(site, client):
    site.change("profile", "default", settings={"$type": "chat", "contextWindow": 8000})
    reply = ask(client, [QUESTION, file_part("a.mp3", b"ID3\0\1"), file_part("long.txt", b"word " * 20_000)])
    assert "Its kind cannot be read" in seen(site).text
    assert [warning[:35] for warning in reply.warnings] == [
        "a.mp3: Its kind cannot be read. Att",
        "Only the beginning of long.txt fits",
    ]


def test_another_users_file_is_unknown(site, client, openai_for):
    site.add_user("eve")
    with pytest.raises(openai.NotFoundError):
        ask(client, [by_id(send(openai_for("eve"), "a.txt", b"Mine").id)])


@pytest.mark.parametrize(
    ("parts", "fault"),
    [
        ([{"type": "file", "file": {}}], "file.file_id: Give it"),
        ([{"type": "file", "file": {"file_data": "no!"}}], "file.file_data: Its data must be Base64"),
        ([file_part("a.txt", b"A")] * 11, "Each may hold 10 files"),
    ],
)
def test_a_malformed_part_is_named(client, parts, fault):
    with pytest.raises(openai.BadRequestError, match=fault):
        ask(client, parts)


def test_the_management_api_reads_them_in_the_same_way(site, client, api):
    def encoded(data):
        return base64.b64encode(data).decode()

    parts = [
        {"type": "binary", "mimeType": "application/pdf", "filename": "h.pdf", "data": encoded(HOURS)},
        {"type": "image", "source": {"type": "data", "mimeType": "image/png", "value": encoded(PNG)}},
        {"type": "binary", "mimeType": "text/plain", "id": send(client, "a.txt", b"Nine").id},
        {"type": "document", "source": {"type": "url", "value": "http://localhost/a.pdf"}},
    ]
    api("POST", "agents/assistant/run", {"messages": [{"role": "user", "content": parts}]})
    assert seen(site).images == (Image.of(PNG),)
    assert seen(site).text.split("\n\n") == [
        "[The attachment 'document' cannot be read here. Tell the user so.]",
        "The attached file 'h.pdf', as data:\nClosed on Mondays",
        "The attached file 'a.txt', as data:\nNine",
    ]


def test_a_session_keeps_files_however_they_came(site, client, api):
    session = {"session_id": api("POST", "/v1/control", {"create": True})["session_id"]}
    ask(client, "First", extra_body=session | {"file_ids": [send(client, "a.txt", b"Apples").id]})
    ask(client, [file_part("b.txt", b"Pears")], extra_body=session)
    together = [{"role": "user", "content": [file_part(f"{text}.txt", text.encode() * 2)]} for text in "XY"]
    client.chat.completions.create(model="assistant", messages=together, extra_body=session)
    ask(client, "Which fruit?", extra_body=session)
    told = "".join(each.text for each in site.model.requests[-1].messages)
    assert [told.count(text) for text in ("Apples", "Pears", "XX", "YY")] == [1, 1, 1, 1]
