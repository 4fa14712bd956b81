"""Getting announcements to receivers that fail in all sorts of ways."""

import contextlib
import email.utils
import socket
import threading
from datetime import timedelta

import pytest

from copydesk import NotFound
from copydesk.cancellation import Cancellation, Cancelled
from copydesk.values import now
from copydesk.webhooks import calling, sending, service
from copydesk.webhooks.webhook import WEBHOOK
from support.receiver import SECRET, Receiver
from support.services import until
from support.site import Desk

BUSY = (503, {}, b"Down\r\nfor \x00repairs \xff")


def hook(site, url, alias="hook"):
    return site.define("webhook", alias, settings={"url": url, "secret": SECRET})


def send(site):
    return site.core.webhooks.catch_up(Cancellation())


def log(site, alias="hook"):
    return site.core.webhooks.log(site.admin, alias).items[::-1]


def pause(announcement):
    return (announcement.due_at - announcement.attempted_at).total_seconds()


@pytest.fixture
def later(monkeypatch):
    def move_to(**ahead):
        for module in sending, service:
            monkeypatch.setattr(module, "now", lambda: now() + timedelta(**ahead))

    return move_to


@contextlib.contextmanager
def sending_meanwhile(site):
    def work():
        with contextlib.suppress(Cancelled):
            site.core.webhooks.catch_up(stopping)

    stopping, thread = Cancellation(), threading.Thread(target=work)
    thread.start()
    try:
        yield
    finally:
        stopping.request()
        thread.join(60)
    assert not thread.is_alive()


def test_a_failure_holds_back_the_rest_and_is_repeated_with_its_id(any_site, receiver, later):
    hook(any_site, receiver.url)
    receiver.answers = [BUSY, BUSY]
    any_site.add_page("/a")
    any_site.add_page("/b")
    send(any_site)
    first, second = log(any_site)
    assert (first.status, first.http_status, second.attempts) == ("waiting", 503, 0)
    assert first.reason == "The receiver answered 503: Down for \ufffdrepairs \ufffd"
    assert 4.5 <= pause(first) <= 5
    later(seconds=6)
    send(any_site)
    assert 9 <= pause(log(any_site)[0]) <= 10
    later(seconds=17)
    send(any_site)
    assert [call.id for call in receiver.calls] == [str(first.id)] * 3 + [str(second.id)]
    assert len({call.body for call in receiver.calls[:3]}) == 1
    assert len({call.headers["webhook-timestamp"] for call in receiver.calls[:3]}) == 3
    assert [(a.status, a.attempts, a.reason) for a in log(any_site)] == [("sent", 3, None), ("sent", 1, None)]


def test_retry_after_is_kept_to_within_reason(site, receiver):
    hook(site, receiver.url)
    site.add_page("/a")
    in_an_hour = email.utils.format_datetime(now() + timedelta(hours=1), usegmt=True)
    for header, least, most in [
        ("120", 120, 120),
        (in_an_hour, 3300, 3601),
        ("9" * 400, 86_400, 86_400),
        *((junk, 4.5, 5) for junk in ("0", "-3", "nan", "soon", "Mon, 01 Jan 99999 00:00:00 GMT")),
    ]:
        receiver.answers = [(429, {"Retry-After": header}, b"")]
        site.core.webhooks.retry(site.admin, "hook")
        send(site)
        assert least <= pause(log(site)[0]) <= most, header


def test_it_gives_up_after_three_days_says_so_and_can_send_again(any_site, receiver, later, caplog):
    site = any_site
    hook(site, receiver.url)
    receiver.answers = [BUSY] * 3
    site.add_page("/a")
    site.add_page("/b")
    site.core.webhooks.test(site.admin, "hook")
    later(days=3)
    send(site)
    assert [each.status for each in log(site)] == ["failed"] * 3
    assert log(site)[0].reason.startswith("Given up after 3 days. The receiver answered 503")
    assert f"The webhook hook did not get {log(site)[0].id}. Given up" in caplog.text

    assert site.core.webhooks.retry(site.admin, "hook").queued == 2
    send(site)
    site.core.webhooks.retry(site.admin, "hook", log(site)[0].id)
    send(site)
    assert [told[1] for told in receiver.told()[3:]] == ["/a", "/b", "/a"]
    hook(site, receiver.url, "other")
    with pytest.raises(NotFound):
        site.core.webhooks.retry(site.admin, "other", log(site)[0].id)


def test_a_receiver_that_is_gone_is_not_asked_twice(site, receiver):
    hook(site, receiver.url)
    receiver.answers = [(410, {}, b"")]
    site.add_page("/a")
    send(site)
    assert (log(site)[0].status, "wants no more" in log(site)[0].reason) == ("failed", True)


def test_mending_a_webhook_ends_the_pause_and_switching_it_off_keeps_what_waits(any_site, receiver):
    hook(any_site, receiver.url)
    receiver.answers = [(404, {"Retry-After": "3600"}, b"")]
    any_site.add_page("/a")
    send(any_site)
    any_site.change("webhook", "hook", isActive=False)
    send(any_site)
    any_site.change("webhook", "hook", isActive=True, settings={"url": f"{receiver.url}2", "secret": SECRET})
    send(any_site)
    assert [call.path for call in receiver.calls] == ["/hook", "/hook2"]


def test_each_way_of_failing_has_its_reason(site, receiver):
    def endless(handler):
        handler.answer(500, {}, b"")
        while not receiver.closing.is_set():
            handler.wfile.write(b"x" * 65536)

    hook(site, receiver.url)
    for answer, reason in [
        ((307, {"Location": f"{receiver.url}2"}, b""), "307, a redirect, which is not followed"),
        (endless, f"500: {'x' * 200}$"),
        (lambda handler: None, "The call failed: Server disconnected"),
        (lambda handler: handler.wfile.write(b"not http\r\n\r\n"), "The call failed: illegal status line"),
    ]:
        receiver.answers = [answer]
        assert reason in site.core.webhooks.test(site.admin, "hook").reason + "$"
    assert [call.path for call in receiver.calls] == ["/hook"] * 4

    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        hook(site, f"http://127.0.0.1:{unheard.getsockname()[1]}/t0ken", "dead")
        reason = site.core.webhooks.test(site.admin, "dead").reason
    assert ("the connection was refused" in reason, "t0ken" in reason) == (True, False)


def test_an_answer_that_trickles_is_broken_off(site, receiver, monkeypatch):
    def trickle(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while not receiver.closing.wait(0.02):
            handler.wfile.write(b"x")

    monkeypatch.setattr(calling, "CALL_SECONDS", 0.3)
    hook(site, receiver.url)
    receiver.answers = [trickle]
    assert "did not answer within 0.3 seconds" in site.core.webhooks.test(site.admin, "hook").reason


def test_a_hung_receiver_holds_up_no_one_and_a_stop_loses_nothing(
    any_site, receiver, database_url, monkeypatch
):
    monkeypatch.setattr(calling, "CALL_SECONDS", 600)
    with Receiver() as hung:
        hung.answers = [hung.hang]
        hook(any_site, hung.url, "hung")
        any_site.add_page("/a")
        with sending_meanwhile(any_site):
            until(lambda: hung.calls)
            hook(any_site, receiver.url)
            any_site.add_page("/b")
            until(lambda: log(any_site)[0].status == "sent")
            assert send(any_site) is False
        assert [(each.status, each.attempts) for each in log(any_site, "hung")] == [("waiting", 0)] * 2
        with Desk(any_site.core.config.home, database_url=database_url) as restarted:
            assert send(restarted)
    assert [told[1] for told in hung.told()] == ["/a", "/a", "/b"]
    assert (hung.calls[0].id, receiver.told()) == (hung.calls[1].id, [("content.create", "/b")])


def test_a_webhook_may_be_removed_during_a_call(any_site, receiver):
    def remove(handler):
        any_site.core.definitions.delete(any_site.admin, WEBHOOK, "hook")
        handler.answer(200, {}, b"")

    first_id = hook(any_site, receiver.url)
    receiver.answers = [remove]
    any_site.add_page("/a")
    any_site.add_page("/b")
    send(any_site)
    any_site.define("webhook", "hook", id=first_id, settings={"url": receiver.url, "secret": SECRET})
    assert (len(receiver.calls), log(any_site)) == (1, [])


def test_the_log_forgets_after_thirty_days_but_not_what_waits(any_site, receiver, later):
    hook(any_site, receiver.url)
    receiver.answers = [(200, {}, b""), BUSY]
    any_site.add_page("/a")
    any_site.add_page("/b")
    send(any_site)
    any_site.change("webhook", "hook", isActive=False)
    for days, statuses in (29, ["sent", "waiting"]), (31, ["waiting"]):
        later(days=days)
        send(any_site)
        assert [each.status for each in log(any_site)] == statuses
