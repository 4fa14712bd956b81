"""Messages as real programs write them, and get them wrong."""

from base64 import b64encode

import pytest

from copydesk_plugins.mail.reading.attachments import safe_name
from copydesk_plugins.mail.reading.letter import MAX_CHARACTERS, Letter, heading
from support.mail import letter

RUSSIAN = "Добрый день! Высылаю вам новый прайс-лист на следующую неделю, цены немного выросли."


def part(kind, body, *headers):
    lines = [f"Content-Type: {kind}", *headers, "", ""]
    return "\r\n".join(lines).encode() + (body.encode() if isinstance(body, str) else body)


def multipart(kind, *parts, mark="b"):
    body = b"".join(f"--{mark}\r\n".encode() + each + b"\r\n" for each in parts) + f"--{mark}--\r\n".encode()
    return part(f'multipart/{kind}; boundary="{mark}"', body)


def read(raw):
    return Letter(raw, lambda name, data: pytest.fail("There is no HTML to convert"))


@pytest.fixture
def read_html(site):
    return lambda raw: Letter(raw, site.core.workbench(site.admin).markdown_of)


@pytest.mark.parametrize(
    ("label", "real", "text"),
    [
        ("iso-8859-1", "cp1252", "“Café” – 5 €"),
        ("us-ascii", "cp1252", "Grüße aus Köln"),
        ("utf-8", "cp1252", "Grüße aus Köln"),
        ("iso-8859-1", "utf-8", "Grüße aus Köln"),
        ("iso-8859-2", "iso-8859-2", "Zażółć gęślą"),
        ("gb2312", "gbk", "朱镕基的價格"),
        ("gb2312", "gbk", "一"),
        ("x-gbk", "gbk", "价格表"),
        ("ks_c_5601-1987", "cp949", "똠방각하 가격표"),
        ("iso-2022-jp", "iso-2022-jp", "価格表です"),
        ("", "iso-2022-jp", "価格表です"),
        ("shift_jis", "cp932", "①価格表"),
        ("koi8-r", "koi8-r", "Привет"),
        ("iso-8859-8-i", "iso-8859-8", "שלום"),
        ("windows-874", "cp874", "ราคา"),
        ("utf-7", "utf-7", "Grüße"),
        ("utf-16", "utf-16", "Grüße"),
        ("", "utf-8", "Grüße 😀"),
        ("", "cp1251", RUSSIAN),
        ("unknown-8bit", "koi8-r", RUSSIAN),
        ("zlib", "utf-8", "Plain"),
        ("unicode_escape", "utf-8", r"C:\new"),
    ],
)
def test_text_is_read_whatever_its_charset_is_said_to_be(label, real, text):
    kind = f"text/plain; charset={label}" if label else "text/plain"
    assert read(part(kind, b64encode(text.encode(real)), "Content-Transfer-Encoding: BASE64 ")).body == text


def test_a_stray_byte_spoils_only_itself():
    assert read(part("text/plain; charset=utf-8", "Привет ".encode() + b"\xff")).body == "Привет \ufffd"


@pytest.mark.parametrize(
    ("raw", "subject"),
    [
        (b"=?iso-8859-1?Q?Caf=E9_=80?= =?utf-8?B?IOS+oeagvA==?= now", "Café € 価格 now"),
        (b"=?utf-8?Q?Gr=C3?=\r\n =?utf-8?Q?=BC=C3=9Fe?=", "Grüße"),
        (b"Re:=?utf-8?q?caf=C3=A9 noir?=!", "Re:café noir!"),
        (b"=?utf-8*de?B?R3LDvMOfZQ?=", "Grüße"),
        (b"=?nonsense?Q?Caf=C3=A9?=", "Café"),
        (b"=?utf-8?B?A?=", "=?utf-8?B?A?="),
        (b"=?utf-8?Q?One=0D=0AFrom:_boss=00?=", "One From: boss"),
        ("Grüße =?utf-8?q?caf=C3=A9?=".encode(), "Grüße café"),
        ("Привет".encode("koi8-r"), "Привет"),
        ("価格表".encode("iso-2022-jp"), "価格表"),
    ],
)
def test_a_subject_is_one_readable_line(raw, subject):
    message = read(b"Subject: " + raw + b"\r\n" + part("text/plain; charset=koi8-r", "Hi")).message
    assert heading(message) == f"Subject: {subject}"


@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        ("=?utf-8?q?M=C3=BCller=2C_J=C3=B6rg?= <j@x.example>", '"Müller, Jörg" <j@x.example>'),
        ("=?utf-8?q?=3Cboss=40example.org=3E?= <j@x.example>", '"<boss@example.org>" <j@x.example>'),
        ("Jörg <j@x.example>, k@x.example (Kim)", "Jörg <j@x.example>, Kim <k@x.example>"),
        ("Mail Delivery System", "Mail Delivery System"),
    ],
)
def test_a_name_stays_apart_from_its_address(raw, shown):
    assert read(f"From: {raw}\r\n\r\nHi".encode()).message.named("from") == shown


@pytest.mark.parametrize(
    ("parameters", "name"),
    [
        ("filename*=utf-8''pr%C3%A4is.csv", "präis.csv"),
        ("filename*0*=koi8-r'ru'%C3%C5; filename*1*=%CE%D9; filename*2=.csv", "цены.csv"),
        ("filename=\"prais.csv\"; filename*=utf-8''pr%C3%A4is.csv", "präis.csv"),
        ("filename*=pr%C3%A4is.csv", "präis.csv"),
        ('filename="=?utf-8?B?cHLDpGlzLmNzdg==?="', "präis.csv"),
        ('filename="präis; neu.csv"', "präis; neu.csv"),
        ("FILENAME=price list.csv", "price list.csv"),
        ("filename*=a; filename*0=b", "attachment.csv"),
    ],
)
def test_an_attachments_name_is_decoded(parameters, name):
    raw = part("text/csv", "a,b", f"Content-Disposition: attachment; {parameters}")
    assert [each.name for each in read(raw).attachments] == [name]


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("../../notes/plan.md", "plan.md"),
        ("C:\\Users\\sam\\list.csv", "list.csv"),
        ("..", "attachment.pdf"),
        (".git", "git"),
        ("NUL.txt", "_NUL.txt"),
        ("con .txt", "_con.txt"),
        ("\u200f\u200fPrices.pdf", "Prices.pdf"),
        ('a<b>:"c?.txt', "a_b___c_.txt"),
        ("é" * 300 + ".xlsx", "é" * 75 + ".xlsx"),
        ("TAKEN.csv", "TAKEN (2).csv"),
    ],
)
def test_an_attachments_name_is_made_safe(given, name):
    assert safe_name(given, "application/pdf", ["taken.csv"]) == name


@pytest.mark.parametrize(
    "body",
    [
        "SGVsbG8gd29ybGQ",
        "SGVsbG8=\r\nIHdvcmxk",
        "SGVsbG8g\r\nd29y!bGQ=",
        "SGVsbG8gd29ybGQ=\r\n\r\n-- \r\nUnsubscribe\r\n",
        "SGVsbG8gd29ybGQgI",
        "Hello world",
    ],
)
def test_broken_base64_is_read_with_a_warning(body):
    text = read(part("text/plain", body, "Content-Transfer-Encoding: base64")).body
    assert text == "Hello world\n\n[This text arrived damaged, so some may be missing.]"


def test_flowed_lines_are_joined():
    body = "> One \r\n> two \r\nThree \r\nfour\r\n From here\r\n-- \r\nSam"
    assert read(part("text/plain; format=flowed", body)).body == "> One two \nThree four\nFrom here\n-- \nSam"
    assert read(part("text/plain; format=Flowed; DelSp=Yes", "価格 \r\n表")).body == "価格表"


def test_html_is_markdown_in_the_charset_that_the_header_names(read_html):
    html = '<meta charset="big5"><style>p{}</style><h1>Цены</h1><p><a href="https://shop.example/a">Тут</a>'
    raw = part("text/html; charset=koi8-r", html.encode("koi8-r"))
    assert read_html(raw).body == "# Цены\n\n[Тут](https://shop.example/a)"


def test_the_plain_alternative_is_read_unless_it_is_a_stub(read_html):
    html = part("text/html", "<p>Tea now costs <b>3</b> euros, and coffee costs 4 euros.</p>")
    logo = part("image/png; name=logo.png", "PNG", "Content-ID: <logo>")
    rich = multipart("related", html, logo, mark="c")

    whole = read_html(multipart("alternative", part("text/plain", "Tea costs *3*, coffee costs 4."), rich))
    assert whole.body == "Tea costs *3*, coffee costs 4."
    assert list(map(str, whole.attachments)) == ["logo.png (3 B; inline image)"]
    assert "4 euros" in read_html(multipart("alternative", part("text/plain", "See HTML."), rich)).body
    assert (
        read_html(multipart("alternative", part("text/plain", "OK"), part("text/html", "<br>"))).body == "OK"
    )


def test_a_stub_is_one_however_long_its_links_and_footer_are(read_html):
    stub = f"View this in a browser: https://x.example/{'a' * 1500}\r\n" + "You can unsubscribe. " * 15
    html = part("text/html", "<p>Tea now costs 3 euros.</p>" * 60)
    assert "3 euros" in read_html(multipart("alternative", part("text/plain", stub), html)).body


def test_invisible_letters_are_dropped_from_entities_too(read_html):
    assert read_html(part("text/html", "<p>Tea&#xE0041;&#x202E;\0 costs")).body == "Tea costs"


@pytest.mark.parametrize("is_encoded", [False, True])
def test_a_forwarded_message_is_read_with_its_attachments(is_encoded):
    inner = letter("Prices", "New list.", files={"list.csv": b"tea,3"})
    encoded = (b64encode(inner), "Content-Transfer-Encoding: base64") if is_encoded else (inner,)
    found = read(multipart("mixed", part("text/plain", "FYI"), part("message/rfc822", *encoded)))
    assert found.body.startswith("FYI\n\n--- Forwarded message ---\n\nFrom: Sam Seller <sam@shop.example>")
    assert "Subject: Prices\n\nNew list." in found.body
    assert [(each.name, each.data) for each in found.attachments] == [("list.csv", b"tea,3")]


def test_a_bounce_says_why():
    status = part("message/delivery-status", "Reporting-MTA: dns; x\r\n\r\nStatus: 5.1.1\r\n")
    assert "Status: 5.1.1" in read(multipart("report", part("text/plain", "Undelivered"), status)).body


def test_a_multipart_without_its_boundary_still_shows_its_text():
    assert read(part("multipart/mixed; boundary=lost", "Tea costs 3.")).body == "Tea costs 3."


@pytest.mark.parametrize(
    "raw",
    [
        multipart("encrypted", part("application/pgp-encrypted", "Version: 1")),
        part("application/pkcs7-mime; smime-type=enveloped-data; name=smime.p7m", "xx"),
        part("text/plain", "-----BEGIN PGP MESSAGE-----\r\nxx"),
    ],
    ids=["pgp-mime", "s-mime", "inline-pgp"],
)
def test_encrypted_mail_is_called_so(raw):
    assert read(raw).body.startswith("[This is encrypted")


def test_a_signature_is_no_attachment_and_winmail_is_explained():
    signed = multipart("signed", part("text/plain", "Hi"), part("application/pgp-signature", "xx"))
    assert (read(signed).body, read(signed).attachments) == ("Hi", [])
    [winmail] = read(part("application/ms-tnef; name=winmail.dat", "xx")).attachments
    assert "Outlook's own format, which cannot be read" in str(winmail)


def nested(levels):
    raw = part("text/plain", "Deep")
    for level in range(levels):
        raw = multipart("mixed", raw, mark=f"level{level}.")
    return raw


@pytest.mark.parametrize(
    "rest",
    [
        lambda: [nested(1200)],
        lambda: [part("text/plain", "x")] * 600,
        lambda: [part("text/plain", "\n" * 1_700_000)],
    ],
    ids=["levels", "parts", "lines"],
)
def test_an_endless_message_is_read_up_to_a_limit(rest):
    body = read(multipart("mixed", part("text/plain", "First"), *rest())).body
    assert body.startswith("First")
    assert body.endswith("too many parts, levels or lines.]")


def test_endless_forwards_end_in_an_attachment():
    found = read(b"Content-Type: message/rfc822\r\n\r\n" * 2000 + part("text/plain", "Deep"))
    assert found.body.count("--- Forwarded message") == 5
    assert [each.name for each in found.attachments] == ["message.eml"]


def test_endless_text_is_read_up_to_a_limit_and_keeps_its_attachments():
    text = part("text/plain", "a" * (MAX_CHARACTERS // 2 + 1))
    found = read(multipart("mixed", text, text, part("text/csv; name=a.csv", "1")))
    assert found.body.endswith("a\n\n[The rest was not read: a message may have 2,000,000 characters.]")
    assert len(found.body) < MAX_CHARACTERS + 100
    assert [each.name for each in found.attachments] == ["a.csv"]


def test_a_large_message_is_not_parsed_again_for_each_forward():
    found = read(b"Content-Type: message/rfc822\r\n\r\n" * 5 + part("application/pdf", b"a" * 26_000_000))
    assert found.body.count("--- Forwarded message") == 2
    assert [each.name for each in found.attachments] == ["message.eml"]
