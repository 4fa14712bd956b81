import io

import pytest
from PIL import Image
from telethon import types

from copydesk import ToolContext, tool
from copydesk.testing import call
from copydesk_plugins.telegram import wording
from support.telegram import Refusal

pytestmark = pytest.mark.usefixtures("bot")


def last_message(site):
    return site.model.requests[-1].messages[-1]


def give(site, desk, files):
    @tool(scope="gifts")
    def hand_over(context: ToolContext) -> str:
        """Give the files."""
        for name, data in files.items():
            context.give_file(name, data)
        return "Given."

    site.add_tools(hand_over)
    site.add_agent("giver", allowedToolScopeIds=["gifts"])
    desk.configure({"agent": "giver"})
    site.model.script(call("hand_over"), "Here.")


def test_a_document_from_another_data_centre_reaches_the_agent(site, telegram, ann):
    site.model.script("Read.")
    text = b"We open at nine. " * 9000 + b"The end."
    assert ann.asks("Sum it up", media=telegram.document("hours.txt", text, dc=1)) == "Read."
    assert all(words in last_message(site).text for words in ("Sum it up", "hours.txt", "We open at nine."))
    assert [each.offset for each in telegram.asked("GetFile")] == [0, 0, 128 * 1024]
    assert len(telegram.asked("ImportAuthorization")) == 1


def test_an_album_is_one_turn(site, telegram, slow, ann):
    photos = []
    for colour in ("red", "blue"):
        Image.new("RGB", (8, 8), colour).save(photo := io.BytesIO(), "JPEG")
        photos.append(photo.getvalue())
    slow.hold(ann)
    ann.says("Which is better?", media=telegram.photo(photos[0]), grouped_id=5)
    ann.says(media=telegram.photo(photos[1]), grouped_id=5)
    telegram.settle(site)
    slow.release()
    telegram.until_idle()

    assert (len(ann.received), len(last_message(site).images)) == (2, 2)
    assert "Which is better?" in last_message(site).text
    assert {each.location.thumb_size for each in telegram.asked("GetFile")} == {"y"}


def test_what_cannot_be_taken_is_refused_before_any_download(site, telegram, ann):
    sticker = types.DocumentAttributeSticker("🙂", types.InputStickerSetEmpty())
    refused = [
        (telegram.document("big.pdf", b"x", size=25_000_001), "big.pdf is too large. A file may have 25 MB."),
        (telegram.document("none.txt", b""), "none.txt is empty."),
        (telegram.document("sticker.webp", b"x", sticker), wording.UNREADABLE),
        (types.MessageMediaContact("+15550100", "Bob", "", "", 0), wording.UNREADABLE),
        (types.MessageMediaGeo(types.GeoPoint(0.1, 51.5, 0)), wording.UNREADABLE),
        (types.MessageMediaPhoto(ttl_seconds=5), wording.UNREADABLE),
        (types.MessageMediaUnsupported(), wording.UNREADABLE),
        (None, wording.UNREADABLE),
    ]
    assert [ann.asks(media=media) for media, _ in refused] == [told for _, told in refused]
    assert (telegram.asked("GetFile"), site.model.requests) == ([], [])


def test_an_album_has_a_limit_of_its_own(site, telegram, slow, ann):
    slow.hold(ann)
    for _ in range(3):
        ann.says(media=telegram.document("a.pdf", b"x", size=25_000_000), grouped_id=5)
    telegram.settle(site)
    slow.release()
    assert (ann.hears(), ann.hears()) == ("Re: slow", "An album may have 50 MB. Send its files one by one.")
    assert telegram.asked("GetFile") == []


def test_a_links_preview_is_no_attachment(telegram, ann):
    page = types.WebPage(1, "https://example.com", "example.com", 0, photo=telegram.photo(b"jpeg").photo)
    assert ann.asks("See example.com", media=types.MessageMediaWebPage(page)) == "Re: See example.com"
    assert telegram.asked("GetFile") == []


def test_a_failed_download_is_told_and_one_that_is_cut_off_is_done_again(site, telegram, ann):
    note = telegram.document("note.txt", b"Read me")
    telegram.fail("GetFile", Refusal(400, "FILE_ID_INVALID"), ConnectionResetError())
    assert ann.asks(media=note) == "note.txt could not be fetched from Telegram. Please send it again."
    assert "Read me" in ann.asks(media=note)


def test_the_agents_files_come_back_under_their_names(site, desk, ann):
    table = b"day,opens\n" + b"Monday,9\n" * 20_000
    give(site, desk, {"hours.csv": table})
    assert (ann.asks("The table, please"), ann.gets().file) == ("Here.", ("hours.csv", "text/csv", table))


def test_a_file_that_cannot_be_sent_is_named_and_the_next_goes(site, telegram, desk, ann):
    give(site, desk, {"a.txt": b"A", "b.txt": b"B"})
    telegram.fail("SaveFilePart", Refusal(400, "FILE_PART_INVALID"))
    assert (ann.asks("Both"), ann.hears(), ann.gets().file[2]) == ("Here.", "a.txt could not be sent.", b"B")
