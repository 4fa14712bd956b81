"""Searching and reading, against Dovecot."""

import base64
import json
import re
from datetime import UTC, datetime

import pytest
from imapclient import IMAPClient

from copydesk import ToolContext, estimate_tokens, tool
from copydesk.testing import call
from copydesk_plugins.mail import register_tools
from copydesk_plugins.mail.reading import reading
from copydesk_plugins.mail.servers import fetching
from plugins.workspace.samples import word_file
from support.mail import letter, set_up_mailbox
from support.office import use, use_for_json, workspace_of

pytestmark = pytest.mark.usefixtures("mailbox")


def march(day):
    return datetime(2026, 3, day, 12, tzinfo=UTC)


def subjects(site, **search):
    return [each["subject"] for each in use_for_json(site, "search_mail", **search)["messages"]]


def within(result):
    return re.search(r"\n<(mail-\w+)>\n(.*)\n</\1>", result, re.DOTALL)[2]


def test_the_schemas_stay_within_their_share():
    assert estimate_tokens(json.dumps([vars(each.spec) for each in register_tools()])) <= 450


def test_a_list_is_newest_first_and_names_attachments(site, imap):
    key = imap.deliver(letter("Preise für März", files={"Preisliste März.csv": b"a"}), received=march(9))
    imap.deliver(letter("Moved here later"), received=march(1), seen=True)

    found = use_for_json(site, "search_mail")

    assert (found["mailbox"], found["total"]) == ("ann@example.org", 2)
    assert found["messages"][0] == {
        "id": key,
        "received": "2026-03-09 12:00+00:00",
        "from": "Sam Seller <sam@shop.example>",
        "subject": "Preise für März",
        "unread": True,
        "attachments": ["Preisliste März.csv"],
    }
    assert "unread" not in found["messages"][1]


def test_a_list_names_the_attachments_of_a_forwarded_message(site, imap):
    imap.deliver(b"Content-Type: message/rfc822\r\n\r\n" + letter(files={"2026": b"a", "b.csv": b"b"}))
    assert use_for_json(site, "search_mail")["messages"][0]["attachments"] == ["2026", "b.csv"]


def test_a_message_with_a_vast_outline_does_not_hide_the_list(site, imap):
    part = b"--b\r\nContent-Type: text/csv; name=%s\r\n\r\na\r\n" % (b"n" * 600)
    vast = b"Subject: Vast\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n" + part * 2000
    imap.deliver(letter("Plain"), vast)
    assert subjects(site) == ["Vast", "Plain"]


@pytest.mark.parametrize("lacking", [(), ("SORT", "LITERAL+")], ids=["dovecot", "plainer-server"])
def test_each_filter_narrows_the_list(site, imap, monkeypatch, lacking):
    has = IMAPClient.has_capability
    monkeypatch.setattr(
        IMAPClient, "has_capability", lambda self, name: name not in lacking and has(self, name)
    )
    imap.deliver(letter("Tea", "Green tea costs more"), received=march(1), seen=True)
    imap.deliver(letter("Цены", "Tea is green. 価格表", "Jörg <j@example.com>"), received=march(5))

    assert subjects(site, words="green tea") == ["Цены", "Tea"]
    assert subjects(site, words='"green tea"') == ["Tea"]
    assert subjects(site, words="価格 green") == ["Цены"]
    assert subjects(site, subject="цены", sender="jörg") == ["Цены"]
    assert subjects(site, sender="Mr Seller <sam@shop.example>") == ["Tea"]
    assert subjects(site, since="2026-03-05T00:00:00Z") == ["Цены"]
    assert subjects(site, before="2026-03-05") == ["Tea"]
    assert subjects(site, unread=True) == ["Цены"]


def test_a_term_is_never_imap_syntax(site, imap):
    terms = ["(a", "b)", "{5}", "*", "%", 'c"d', "e\\", "NOT ALL", "f\r\nA1 LOGOUT"]
    imap.deliver(letter("Odd", " ".join(terms)), letter("Plain"))
    for term in terms:
        assert subjects(site, words=term) == ["Odd"], term


def test_a_list_is_paged(site, imap):
    files = {f"{'f' * 200}{n}.csv": b"a" for n in range(6)}
    imap.deliver(
        *(letter(f"{n} {'long ' * 99}", sender=f"{'s' * 200}@x.example", files=files) for n in range(17))
    )

    first, second = use(site, "search_mail"), use_for_json(site, "search_mail", page=2)

    assert len(first) < 12_000
    assert json.loads(first)["next_page"] == 2
    assert [each["subject"][:2] for each in second["messages"]] == ["1 ", "0 "]
    assert second["messages"][0]["attachments"][-1] == "and 2 more"
    assert "next_page" not in second
    assert "The pages are 1 to 2." in use(site, "search_mail", page=3)


def test_folders_are_found_as_people_name_them(site, imap):
    key = imap.deliver(letter("Filed"), folder='Büro/Счета "A": 1')

    for name in 'Büro/Счета "A": 1', 'счета "a": 1':
        assert use_for_json(site, "search_mail", folder=name)["messages"][0]["id"] == key
    assert "Subject: Filed" in use(site, "read_mail", id=key)
    assert 'The folders are: Büro/Счета "A": 1, INBOX, Sent.' in use(site, "search_mail", folder="Work")
    assert use_for_json(site, "search_mail", folder="?") == {"folders": 'Büro/Счета "A": 1, INBOX, Sent'}


def test_bad_arguments_say_what_is_valid(site):
    assert "a date such as 2026-03-01" in use(site, "search_mail", since="last week")
    assert "may have 300 characters" in use(site, "search_mail", words="a" * 301)
    assert "Take one from search_mail" in use(site, "read_mail", id="7")


def test_reading_shows_the_message_and_leaves_it_unread(site, imap):
    key = imap.deliver(letter("Prices", "See the list.", files={"list.csv": b"tea,3"}, Cc="kim@x.example"))

    result = use(site, "read_mail", id=key)

    assert result.startswith("A stranger wrote")
    assert within(result).split("\n") == [
        "From: Sam Seller <sam@shop.example>",
        "To: ann@example.org",
        "Cc: kim@x.example",
        "Date: 2026-03-02 09:30+01:00",
        "Subject: Prices",
        "Attachments:",
        "1. list.csv (5 B)",
        "",
        "See the list.",
    ]
    assert subjects(site, unread=True) == ["Prices"]


@pytest.mark.parametrize("date", [b"", b"Date: soon\r\n", b"Date: Mon, 45 Mar 2026 99:00 +9999\r\n"])
def test_without_a_sound_date_the_arrival_is_shown(site, imap, date):
    key = imap.deliver(date + b"X-Mailer: odd\r\n\r\nHi", received=march(3))
    assert within(use(site, "read_mail", id=key)) == "Received: 2026-03-03 12:00+00:00\n\nHi"
    assert subjects(site) == ["(none)"]


def test_an_id_never_comes_to_mean_another_message(site, imap):
    key = imap.deliver(letter("Old"), folder="Work")
    imap.clear()
    assert "There is no message" in use(site, "read_mail", id=key)
    assert imap.deliver(letter("New"), folder="Work").endswith(":1")
    assert "There is no message" in use(site, "read_mail", id=key)


def test_a_long_text_is_paged_without_loss(site, imap):
    lines = [f"Line {n} of the long letter." for n in range(1000)]
    key = imap.deliver(letter(body="\n".join(lines)))

    pages = [use(site, "read_mail", id=key, page=page) for page in (1, 2, 3)]

    assert max(map(len, pages)) < 12_000
    assert pages[0].endswith("Page 1 of 3. Ask for page 2 to read on.")
    assert "".join(map(within, pages)).split("\n")[-1000:] == lines
    assert "The pages are 1 to 3." in use(site, "read_mail", id=key, page=0)


def test_an_attachment_is_read_by_name_or_number(site, imap):
    files = {"list.csv": "Ware;Preis\nTee;3 €\n".encode("cp1252"), "bad.xlsx": b"PK\x03\x04 broken"}
    key = imap.deliver(letter(files=files))

    for wanted in "LIST.csv", "1":
        assert "| Tee | 3 € |" in use(site, "read_mail", id=key, attachment=wanted)
    assert "bad.xlsx cannot be read" in use(site, "read_mail", id=key, attachment="2")
    assert "It has: list.csv, bad.xlsx." in use(site, "read_mail", id=key, attachment="other")
    assert workspace_of(site).files() == []


@pytest.mark.parametrize(
    "kind", ["text/csv; charset=shift_jis", "application/csv; charset=shift_jis", "application/vnd.ms-excel"]
)
def test_a_text_attachment_is_read_in_its_own_charset(site, imap, kind):
    table = "品名,価格\r\nお茶,300\r\nコーヒーとケーキのセット,800\r\n"
    key = imap.deliver(f"Content-Type: {kind}; name=a.csv\r\n\r\n{table}".encode("cp932"))
    assert "| 品名 | 価格 |" in use(site, "read_mail", id=key, attachment="a.csv")


def test_a_document_that_is_labelled_as_text_is_read(site, imap):
    head = b"Content-Type: text/plain; charset=us-ascii; name=a.docx\r\nContent-Transfer-Encoding: base64"
    key = imap.deliver(head + b"\r\n\r\n" + base64.encodebytes(word_file("Tea costs 3.")))
    assert "Tea costs 3." in use(site, "read_mail", id=key, attachment="a.docx")


def test_html_is_left_unread_once_the_time_is_up(site, imap, monkeypatch):
    monkeypatch.setattr(reading, "HTML_SECONDS", 0)
    key = imap.deliver(b"Content-Type: text/html\r\n\r\n<p>Tea")
    assert within(use(site, "read_mail", id=key)).endswith("since the message takes too long.]")


def test_saving_replaces_no_other_file_and_can_be_repeated(site, imap):
    workspace = workspace_of(site)
    workspace.write("mail/list.csv", b"mine")
    workspace.write("mail/notes/a.txt", b"mine")
    key = imap.deliver(letter(files={"list.csv": b"tea,3", "../../.git": b"\x00\xff", "notes": b"n"}))

    for _ in range(2):
        assert "as mail/list (2).csv" in use(site, "read_mail", id=key, save=True)

    assert {file.path: workspace.read(file.path) for file in workspace.files()} == {
        "mail/list.csv": b"mine",
        "mail/notes/a.txt": b"mine",
        "mail/list (2).csv": b"tea,3",
        "mail/git": b"\x00\xff",
        "mail/notes (2)": b"n",
    }


def test_only_the_beginning_of_a_huge_message_is_fetched(site, imap, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_MESSAGE_BYTES", 1_500_000)
    monkeypatch.setattr("copydesk_plugins.mail.servers.imap.MAX_BYTES", 1_100_000)
    key = imap.deliver(letter(body="The film.", files={"film.mp4": bytes(1_500_000)}))

    result = use(site, "read_mail", id=key)

    assert "The message has 2.1 MB" in result
    assert "The film." in result
    assert "none of its attachments" in use(site, "read_mail", id=key, save=True)
    assert workspace_of(site).files() == []


def test_one_user_cannot_reach_anothers_mailbox(site, imap, smtp):
    key = imap.deliver(letter("For Ann"))
    imap.deliver(letter("For Bob"), user="bob")
    bob = site.add_user("bob")

    assert "at /apps/mail" in use(site, "read_mail", actor=bob, id=key)
    set_up_mailbox(site, imap, smtp, "bob", bob)
    assert "For Ann" not in use(site, "read_mail", actor=bob, id=key)
    assert subjects(site, actor=bob) == ["For Bob"]
    assert subjects(site) == ["For Ann"]


@tool(scope="visits")
def visit(context: ToolContext, address: str) -> None:
    """Stands for a tool that reaches the web."""
    context.outside.guard(address=address)


def test_after_mail_only_its_own_links_need_no_approval(site, imap):
    site.add_tools(visit)
    site.add_agent("reader", allowedToolScopeIds=["EMailTool", "visits"])
    link = "https://shop.example/list_(new)?a=1"
    strangers = imap.deliver(letter(body=f"See ({link})."))
    own = imap.deliver(letter(body=link, sender="ann@example.org"))

    def status(first, address):
        site.model.script(first, call("visit", address=address), "Done.")
        run = site.run("reader", "Look.")
        if run["waiting"]:
            site.answer(run, "deny")
        return run["status"]

    assert status(call("read_mail", id=strangers), link) == "completed"
    assert status(call("read_mail", id=strangers), f"{link}&secret=1") == "waiting"
    assert status(call("read_mail", id=own), link) == "waiting"
    assert status(call("search_mail"), link) == "waiting"
