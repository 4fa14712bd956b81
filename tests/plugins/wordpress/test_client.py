"""Against a server that misbehaves in ways that WordPress itself does not."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from copydesk import Cancellation, Cancelled, CopydeskError, InvalidInput
from copydesk_plugins.wordpress.live import client as client_module
from copydesk_plugins.wordpress.live.client import Client
from copydesk_plugins.wordpress.live.paging import every_row
from copydesk_plugins.wordpress.settings import SiteSettings, base_url


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.asked.append(self.path)
        reply = self.server.replies.pop(0)
        if callable(reply):
            reply()
            self.server.ended.wait(60)
            return
        status, body, headers = reply
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    do_POST = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


class Sleepless(Cancellation):
    def __init__(self):
        super().__init__()
        self.slept = []

    def sleep(self, seconds):
        self.slept.append(seconds)


@pytest.fixture
def far():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.replies, server.ended = [], [], threading.Event()
        server.url, server.cancellation = f"http://127.0.0.1:{server.server_port}", Sleepless()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings = SiteSettings(url=server.url, username="jo", password="secret")
        with contextlib.closing(Client(settings, server.cancellation, print)) as server.client:
            yield server
        server.ended.set()
        server.shutdown()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" example.org/blog/ ", "https://example.org/blog"),
        ("https://example.org/blog/wp-admin/edit.php?x=1", "https://example.org/blog"),
        ("HTTP://localhost:8080/wp-json/", "http://localhost:8080"),
        ("http://[::1]", "http://[::1]"),
    ],
)
def test_an_address_is_taken_as_people_paste_it(typed, meant):
    assert base_url(typed) == meant


def test_an_address_that_would_expose_the_password_is_not_saved(site):
    for url in (
        "http://example.org",
        "http://127.0.0.1.example.org",
        "https://jo:pw@example.org",
        "ftp://x",
        "",
    ):
        with pytest.raises(InvalidInput, match="https"):
            site.define("source", "blog", type="wordpress", settings={"url": url, "username": "jo"})


def test_an_address_that_cannot_exist_is_explained():
    client = Client(
        SiteSettings(url="https://127.0.0.999", username="jo", password="x"), Cancellation(), print
    )
    with contextlib.closing(client), pytest.raises(InvalidInput, match="Invalid IPv4 address"):
        client.find_home()


def test_a_redirect_is_not_followed(far):
    far.replies += [(301, "", {"Location": f"{far.url}/new/?rest_route=/"})]
    with pytest.raises(CopydeskError, match=f"redirects to {far.url}/new/,"):
        far.client.rows("/posts")
    assert len(far.asked) == 1


def test_retry_after_is_honoured(far):
    dated = {"Date": "Mon, 01 Jan 2024 00:00:00 GMT", "Retry-After": "Mon, 01 Jan 2024 00:00:07 GMT"}
    far.replies += [(429, "", {"Retry-After": "3"}), (503, "", dated), (429, "", {}), (200, '{"id":1}', {})]
    assert far.client.row("POST", "/posts", {}) == {"id": 1}
    assert far.cancellation.slept == [3, 7, 4]


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([(503, "", {"Retry-After": "600"})], "Try in 600 seconds"),
        ([(429, "", {})] * 4, "busy"),
        ([(503, "<p>Gateway</p>", {})], "503 with “Gateway”"),
        ([(200, '<html><script>a={"id":1}</script><h1>Sign in</h1>', {})], "200 with “Sign in”"),
        ([(200, '[{"id":1},{"id', {})], "not with WordPress's JSON"),
        ([(200, '{"ok":true}', {})], "not what WordPress sends"),
        ([(200, 'Notice {"code":"no","message":"No.","data":{"status":403}}', {})], "answered 403: No."),
        ([(200, "[" * 900, {"Content-Length": "901"})], "connection to .* failed"),
        ([(200, " " * 2000, {})], "larger than 1,000 bytes"),
    ],
)
def test_a_failure_is_explained_and_the_write_is_not_repeated(far, monkeypatch, replies, message):
    monkeypatch.setattr(client_module, "MAX_ANSWER_BYTES", 1000)
    far.replies += replies
    with pytest.raises(CopydeskError, match=message):
        far.client.row("POST", "/posts", {})
    assert len(far.asked) == len(replies)


def test_a_silent_site_is_given_up(far, monkeypatch):
    monkeypatch.setattr(client_module, "ANSWER_SECONDS", 0.1)
    far.replies.append(lambda: None)
    with pytest.raises(CopydeskError, match=r"took over 0\.1 seconds"):
        far.client.rows("/posts")


def test_a_request_can_be_cancelled(far):
    far.replies.append(far.cancellation.request)
    with pytest.raises(Cancelled):
        far.client.rows("/posts")


@pytest.mark.parametrize("has_total", [True, False])
@pytest.mark.parametrize("deleted", [0, 1, 6, 150, 280])
def test_paging_survives_deletions_and_hidden_rows(has_total, deleted):
    ids, hidden = list(range(400)), range(90, 120)

    def rows(route, offset, per_page, **_):
        if offset > 280 and ids[0] == 0:
            del ids[:deleted]
        page = ids[offset : offset + per_page]
        site.total = len(ids) * bool(page) if has_total else None
        return [{"id": each} for each in page if each not in hidden]

    site = SimpleNamespace(rows=rows)
    assert [row["id"] for row in every_row(site, "/posts")] == [n for n in range(400) if n not in hidden]


def test_a_list_that_never_ends_is_an_error():
    with pytest.raises(CopydeskError, match="never ends"):
        every_row(SimpleNamespace(rows=lambda *_, **__: [{"id": 1}], total=None), "/posts")
