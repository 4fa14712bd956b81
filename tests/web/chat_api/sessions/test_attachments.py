import io

import openai
import pytest

from copydesk.providers.chat import Image
from copydesk_web.chat_api.parameters import file_id
from support.chat_api import ask
from support.sessions import Chat, seen

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


@pytest.fixture
def upload(site):
    return lambda name, data, actor=site.admin: file_id(
        site.core.uploads.add(actor, name, io.BytesIO(data)).id
    )


def images(site):
    return [image for message in site.model.requests[-1].messages for image in message.images]


def test_files_are_attached_without_a_session(site, client, upload):
    ask(client, "Compare", extra_body={"file_ids": [upload("a.md", b"# Prices"), upload("b.png", PNG)]})
    [question] = seen(site)
    assert question.startswith("Compare")
    assert "'a.md', as data:\n# Prices" in question
    assert images(site) == [Image.of(PNG)]


@pytest.mark.parametrize("is_named", [False, True])
@pytest.mark.parametrize("is_sent_again", [False, True])
def test_a_file_stays_in_the_conversation_once(site, client, session, upload, is_named, is_sent_again):
    chat, ids = Chat(client, session_id=session if is_named else None), [upload("a.md", b"# Prices")]
    chat.say("One", file_ids=ids)
    chat.say("Two")
    chat.say("Three", file_ids=ids if is_sent_again else [])
    assert ["# Prices" in text for text in seen(site)[::2]] == [not is_sent_again, False, is_sent_again]
    [kept] = site.core.conversations.listing(site.admin).items
    assert site.core.conversations.exchanges(site.admin, kept.id)[0].uploads[0].file.name == "a.md"


def test_an_image_within_a_message_stays_in_the_session(site, say):
    say({"role": "user", "content": [{"type": "image_url", "image_url": {"url": Image.of(PNG).url}}]})
    say("What was that?")
    assert images(site) == [Image.of(PNG)]


def test_a_file_is_cut_to_the_window_with_a_warning(site, client, upload, add_profile):
    add_profile("small", 8000)
    extras = {"file_ids": [upload("long.txt", b"word " * 50_000)], "llm_provider": "small"}
    reply = ask(client, "Sum up", extra_body=extras)
    assert reply.warnings == ["Only the beginning of long.txt fits the model's window."]
    assert 10_000 < len(seen(site)[0]) < 16_000


def test_another_users_file_is_unknown(site, client, upload, say):
    ids = [upload("pay.md", b"Wages", site.add_user("ann"))]
    for session in {"session_id": None}, {}:
        with pytest.raises(openai.NotFoundError):
            say("Read it", file_ids=ids, **session)
    assert not site.model.requests
