import io
import os
from datetime import timedelta

import pytest

from copydesk import InvalidInput, NotFound
from copydesk.conversations import uploads
from copydesk.conversations.replies import Notice
from copydesk.media.service import Upload
from copydesk.providers.chat import Image
from copydesk.providers.window import CUT_MARK
from support.chatting import PNG, ask, begin, latest, upload


def is_stored(site, attachment):
    return site.core.blobs.path(attachment.file.digest).exists()


def test_a_document_reaches_the_model_as_text_in_later_turns_too(any_site):
    site = any_site
    page = upload(site, "C:\\notes\\hours.html", b"<h1>Hours</h1><p>Nine to five</p>")
    site.model.script("Read.", "Nine.")
    chat = ask(site, "", upload_ids=[page.id])
    ask(site, "When?", chat)
    assert "'hours.html', as data:\n# Hours\n\nNine to five" in site.model.requests[-1].messages[1].text
    assert site.core.conversations.get(site.admin, chat).title == "hours.html"


def test_long_documents_are_cut_to_the_window_and_the_user_is_told(site):
    site.change("profile", "default", settings={"$type": "chat", "contextWindow": 4000})
    long, short = upload(site, "long.txt", b"many words " * 20_000), upload(site, "short.txt", b"Few.")
    site.model.script("Read.")
    exchange = latest(site, ask(site, "Read these", upload_ids=[long.id, short.id]))
    assert exchange.run.status == "completed"
    assert exchange.reply.parts[0] == Notice("Only the beginning of long.txt fits the model's window.")
    sent = site.model.requests[0].messages[-1].text
    assert CUT_MARK in sent
    assert sent.endswith("Few.")


def test_images_reach_the_model_while_it_has_room(any_site):
    site = any_site
    site.change("profile", "default", settings={"$type": "chat", "contextWindow": 3900})
    site.model.sees_images = True
    first, second = upload(site, "first.png", PNG), upload(site, "second", PNG)
    site.model.script("Red.")
    exchange = latest(site, ask(site, "Which colour?", upload_ids=[first.id, second.id]))
    assert site.model.requests[0].messages[-1].images == (Image.of(PNG),)
    assert exchange.reply.parts[0] == Notice("second was left out: the model has no room for it.")
    assert second.file.media_type == "image/png"


@pytest.mark.parametrize(
    ("name", "data", "fault"),
    [
        ("empty.txt", b"", "holds no text"),
        ("tool.exe", b"MZ", "cannot be read"),
        ("fake.png", b"<svg/>", "cannot be read"),
        ("broken.pdf", b"%PDF-1.4 no", "cannot be read"),
        ("huge.png", PNG + bytes(5_000_000), "larger than 5 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_used_is_refused_and_not_kept(site, name, data, fault):
    with pytest.raises(InvalidInput, match=fault):
        upload(site, name, data)
    assert not list(site.core.blobs.path("").glob("*"))


def test_a_user_has_only_so_many(site, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UPLOADS_OF_A_USER", 1)
    upload(site, "a.png", PNG)
    with pytest.raises(InvalidInput, match="Delete some"):
        upload(site, "b.png", PNG)


def test_an_upload_is_its_users_alone(site):
    theirs = upload(site, "a.png", PNG, site.add_user("eve"))
    for attempt in site.core.uploads.file, site.core.uploads.delete:
        with pytest.raises(NotFound):
            attempt(site.admin, theirs.id)
    with pytest.raises(NotFound):
        begin(site, "Read it", upload_ids=[theirs.id])


def test_it_survives_a_purge_and_goes_with_its_conversation(any_site):
    site = any_site
    note = upload(site, "a.txt", b"Note")
    site.model.script("Read.")
    chat = ask(site, "Read it", upload_ids=[note.id])
    os.utime(site.core.blobs.path(note.file.digest), (0, 0))
    site.core.bin.purge(site.admin, [site.core.bin.put(site.admin, site.add_page("/old").id).id])
    assert is_stored(site, note)
    site.core.conversations.delete(site.admin, chat)
    assert not is_stored(site, note)


def test_a_file_stays_while_anything_else_has_the_same_bytes(site):
    item = site.core.media.upload(site.admin, Upload(name="a.png"), io.BytesIO(PNG))
    site.core.uploads.delete(site.admin, upload(site, "a.png", PNG).id)
    assert site.core.media.file(site.admin, item.id)[1].exists()
    first, second = upload(site, "a.txt", b"Same"), upload(site, "b.txt", b"Same")
    site.core.uploads.delete(site.admin, second.id)
    assert is_stored(site, first)


def test_a_deleted_user_leaves_nothing_and_unsent_files_expire(any_site, monkeypatch):
    site, eve = any_site, any_site.add_user("eve")
    monkeypatch.setattr(uploads, "UNSENT_LIFETIME", timedelta(0))
    theirs, sent, unsent = (upload(site, "a.txt", b"%d" % n, who) for n, who in enumerate([eve, None, None]))
    site.model.script("Read.", "Read.")
    chat = ask(site, "Read it", actor=eve, upload_ids=[theirs.id])
    ask(site, "Read it", upload_ids=[sent.id])
    site.core.accounts.users.delete(site.admin, "eve")
    site.core.uploads.tidy()
    assert [is_stored(site, each) for each in (theirs, sent, unsent)] == [False, True, False]
    with site.core.database.read() as uow:
        assert (uow.conversations.get(chat), uow.conversations.messages(chat, 1)) == (None, [])
