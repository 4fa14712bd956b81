import contextlib
import http.client
import importlib.util
import io
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from uuid import UUID

import pytest
from PIL import Image

from copydesk import Cancellation, CopydeskError, InvalidInput, Message, ModelError
from copydesk.runs.run import RunRequest, Turn
from copydesk.testing import call
from copydesk_plugins.browsing.browser import process
from copydesk_plugins.browsing.browser.proxy import USER, Proxy
from copydesk_plugins.browsing.browser.steps import parsed_steps
from copydesk_plugins.browsing.readings import MAX_HTML_CHARACTERS
from support.browser import program
from support.office import use, workspace_of
from support.services import until

FORM = """<form method=post action=/sign-in><label>Email <input name=email></label>
<input type=password placeholder=Password name=pw>
<label>Plan <select name=plan><option>Free<option>Pro</select></label><button>Sign in</button></form>"""


@pytest.fixture
def browse(site):
    program()
    return lambda url, **options: use(site, "browse_page", url=url, **options)


def processes_of(site):
    """The environment of each process that has one of the site's profiles open."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if f"--user-data-dir={site.core.config.home}" in (folder / "cmdline").read_text():
                found.append((folder / "environ").read_text(errors="replace"))
    return found


def test_it_shows_what_scripts_made_and_asks_nobody_else(site, web, shop, browse, monkeypatch):
    monkeypatch.setenv("COPYDESK_SECRET_A", "hush")
    environments = []
    shop.add("/price", lambda asked: (environments.extend(processes_of(site)), asked.reply("12 euros")))
    url = shop.add(
        "/",
        f"""<title>Tea</title><style>.off {{display: none}}</style><p class=off>Unseen</p><p id=a></p>
        <div id=b><i>leaf</i></div>{FORM}<script>
        fetch('/price').then(r => r.text()).then(t => a.innerHTML = `<a href=buy>${{t}}</a>`);
        b.attachShadow({{mode: 'open'}}).innerHTML = '<h2>Loose <slot></slot></h2>'</script>""",
    )

    text = browse(url, screenshot="shots/tea")

    assert f"Title: Tea\n\n[12 euros]({shop.url}/buy)\n\n## Loose leaf" in text
    assert "Unseen" not in text
    assert "- Email (text)\n- Password (password)\n- Plan (select-one: Free, Pro)\n- Sign in (button)" in text
    assert Image.open(io.BytesIO(workspace_of(site).read("shots/tea.png"))).size == (1280, 900)
    assert set(web.looked_up) == {"shop.test"}
    assert not any("Proxy-Authorization" in headers for _, _, headers in shop.requests)
    assert environments
    assert not any("hush" in each for each in environments)
    until(lambda: not processes_of(site))


def test_a_sign_in_lasts_for_its_user_only(site, web, shop, browse):
    sent = []

    def sign_in(asked):
        sent.append(asked.body)
        asked.reply(status=303, location="/account", set_cookie="session=1; HttpOnly")

    shop.add("/sign-in", sign_in)
    account = shop.add(
        "/account",
        lambda asked: asked.reply(
            f"Cookies: {sorted(asked.headers.get('Cookie', '').split('; '))}",
            set_cookie="kept=2; Max-Age=999",
        ),
    )
    steps = ["fill Email = a@b.c", "fill input[name=pw] = x=y", "select Plan = Pro", 'click "Sign in"']

    assert f"Source: {account}" in browse(shop.add("/", FORM), steps=[*steps, "wait for Cookies"])
    assert sent == [b"email=a%40b.c&pw=x%3Dy&plan=Pro"]
    assert "['kept=2', 'session=1']" in browse(account)
    assert "Cookies: ['']" in browse(account, actor=site.add_user("eva"))
    assert set(web.looked_up) == {"shop.test"}


def test_it_shows_what_fields_hold_and_keeps_boxes_apart(shop, browse):
    page = """<input name=qty value=1 oninput="total.value = this.value * 12"><input id=total readonly>
    <input type=password name=pw value=hush><p>Tea<span style="display: block">12</span>euros</p>
    <button onclick="this.innerText = confirm('Sure?') ? 'Gone' : 'Kept'">Delete</button>"""

    text = browse(shop.add("/", page), steps=["click qty", "press ctrl+a", "press 3", "click Delete"])

    assert "Tea 12 euros" in text
    assert "- qty (text) = 3\n- #total (text) = 36\n- pw (password)\n- Kept (button)" in text


def test_an_error_without_a_body_gives_its_status(shop, browse):
    assert "shop.test answered 404 Not Found." in browse(shop.add("/", status=404))


def test_a_failed_step_ends_the_batch_and_later_parts_take_no_steps(shop, browse):
    shop.add("/tab", "<p>word</p>" * 3000 + "<a href=/never>Never</a>")
    url = shop.add("/", "<a href=/tab target=_blank>More</a>")
    steps = ["click More", "press Nonsense", "click Never"]

    assert 'Step 2 FAILED, and no later one was taken. Unknown key: "Nonsense"' in browse(url, steps=steps)
    assert "Part 2 of 2." in browse(url, steps=steps, part=2)
    assert shop.paths == ["/", "/tab"]


ALL_WAYS = """<img src=HTTP/img><iframe src=HTTP/frame></iframe><link rel=preconnect href=HTTP><script>
const peer = new RTCPeerConnection({iceServers: [{urls: 'stun:127.0.0.1:UDP'}]});
peer.createDataChannel('');
Promise.allSettled([
  fetch('HTTP/fetch', {mode: 'no-cors'}),
  new Promise(done => new WebSocket('HTTP/socket'.replace('http', 'ws')).onclose = done),
  navigator.serviceWorker.register('/worker.js').then(() => navigator.serviceWorker.ready),
  peer.setLocalDescription(),
  new Promise(done => {
    peer.onicecandidate = found => found.candidate || done();
    setTimeout(done, 2000);
  }),
]).then(() => document.body.append('All tried'))</script>"""


@pytest.mark.parametrize("is_listed", [True, False])
def test_every_way_out_passes_the_guard(web, browse, is_listed):
    outer, inner = web.serve("127.0.0.1"), web.serve("127.0.0.1", listed=is_listed)
    worker = f"oninstall = e => e.waitUntil(fetch('{inner.url}/worker', {{mode: 'no-cors'}}).catch(() => 0))"
    outer.add("/worker.js", worker, content_type="text/javascript")
    with socket.socket(type=socket.SOCK_DGRAM) as stun:
        stun.bind(("127.0.0.1", 0))
        page = ALL_WAYS.replace("HTTP", inner.url).replace("UDP", str(stun.getsockname()[1]))

        text = browse(outer.add("/", page), steps=["wait All tried"])

        with pytest.raises(BlockingIOError):
            stun.recv(1, socket.MSG_DONTWAIT)
    assert "FAILED" not in text
    if is_listed:
        assert set(inner.paths) == {"/img", "/frame", "/fetch", "/socket", "/worker"}
    else:
        assert inner.connections == 0
        assert "was refused: 1" in text


def test_it_opens_no_local_file_and_downloads_nothing(shop, browse, tmp_path):
    (file := tmp_path / "note.html").write_text("Private note")
    assert "Only http and https" in browse(file.as_uri())
    page = shop.add("/", f"<a href={file.as_uri()}>Note</a><iframe src={file.as_uri()}></iframe>")
    assert "Private note" not in browse(page, steps=["click Note"])
    assert "Use fetch_page" in browse(shop.add("/a.zip", "PK", content_type="application/zip"))


def test_a_page_cannot_make_its_report_endless(shop, tmp_path):
    program()
    page = "<script>String.prototype.replace = () => 'a'.repeat(11e6)</script>"
    with Proxy(lambda *_: socket.create_connection(shop.server_address)) as proxy:
        way_out = {"server": proxy.url, "username": USER, "password": proxy.password}
        order = {"address": shop.add("/", page), "steps": [], "wants_picture": False, "proxy": way_out}
        report = process.drive(tmp_path, order, Cancellation())
    assert len(report["seen"]["html"]) == MAX_HTML_CHARACTERS + 1


def test_a_certificate_is_checked_through_the_tunnel(web, browse):
    server = web.serve(certificate=web.authority.issue_cert("shop.test"))
    assert "ERR_CERT_AUTHORITY_INVALID" in browse(server.add("/", "Sealed"))
    assert not server.requests


def test_a_page_that_hangs_is_ended_by_cancelling_and_by_time(site, shop, browse, monkeypatch):
    url = shop.add("/", "<script>fetch('/began'); setTimeout(() => { while (true); }, 100)</script>")
    site.add_agent("surfer", allowedToolScopeIds=["web"])
    site.model.script(call("browse_page", url=url))
    run = site.start("surfer", "Read it.")
    shop.add("/began", lambda asked: site.core.runs.cancel(site.admin, run.id))
    assert site.finish(run)["status"] == "cancelled"
    until(lambda: not processes_of(site))

    monkeypatch.setattr(process, "SECONDS", 4)
    shop.add("/began")
    assert "more than 4 seconds" in browse(url)
    until(lambda: not processes_of(site))


def test_a_profile_serves_one_browser_and_few_run_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "QUEUE_SECONDS", 0.2)

    def refused(name):
        def enter():
            with process.turn(tmp_path / name, Cancellation()):
                pass

        with ThreadPoolExecutor() as pool:
            return isinstance(pool.submit(enter).exception(), CopydeskError)

    with process.turn(tmp_path / "ada", Cancellation()):
        assert (refused("ada"), refused("eva")) == (True, False)
        with process.turn(tmp_path / "eva", Cancellation()):
            assert refused("ida")
    assert not refused("ada")


@pytest.mark.parametrize("method", ["GET", "CONNECT"])
def test_the_proxy_serves_nobody_without_its_password(web, method):
    asked = threading.Event()
    with Proxy(lambda *_: asked.set()) as proxy:
        client = http.client.HTTPConnection(*proxy.server_address)
        client.request(method, "http://shop.test/", headers={"Proxy-Authorization": "Basic é"})
        assert client.getresponse().status == 407
    assert not asked.is_set()


def test_a_rehearsal_takes_no_steps(site, shop):
    site.add_agent("surfer", allowedToolScopeIds=["web"])
    site.model.script(call("browse_page", url=shop.add("/", FORM), steps=["click Sign in"]), "Done.")
    turn = Turn(messages=[Message("user", "Sign in.")], is_rehearsal=True)
    request = RunRequest(agent="surfer", prompt="Sign in.")
    site.core.turns.carry_out(site.core.turns.begin(site.admin, request, turn))
    assert site.model.requests[-1].messages[-1].text.startswith("This is a rehearsal")
    assert not shop.connections


def test_a_retry_sends_no_form_again(site, shop):
    program()
    site.add_agent("surfer", allowedToolScopeIds=["web"])
    signing_in = call("browse_page", url=shop.add("/", FORM), steps=["click Sign in"])
    site.model.script(signing_in, ModelError("The model is down."))
    site.model.respond(lambda request: "Done." if request.messages[-1].role == "tool" else signing_in)
    failed = site.run("surfer", "Sign in.")

    run = site.finish(site.core.runs.retry(site.admin, UUID(failed["id"])))

    assert (failed["status"], run["status"], shop.paths) == ("failed", "completed", ["/", "/sign-in"])


def test_the_missing_extra_is_named(site, monkeypatch):
    find = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name: None if name == "playwright" else find(name)
    )
    assert "copydesk[browser]" in use(site, "browse_page", url="shop.test")


@pytest.mark.parametrize("step", ["hover Menu", "click", "fill Email", "fill = x", ""])
def test_a_step_that_is_not_understood_names_the_valid_ones(step):
    with pytest.raises(InvalidInput, match=r"Step 2 .* \"fill TARGET = TEXT\""):
        parsed_steps(["Click: Menu", step])
