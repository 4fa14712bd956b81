"""Webhooks through the commands, the routes and a real server."""

import json
import signal

import pytest
import urllib3
from click.testing import CliRunner

from copydesk.accounts.token import NewToken
from copydesk_web.cli import main
from support.receiver import SECRET, Receiver
from support.services import until


@pytest.fixture
def receiver():
    with Receiver() as listening:
        yield listening


def test_commands_do_without_a_server(site, api, receiver):
    def webhooks(line, status=0):
        result = CliRunner().invoke(main, ["--home", str(site.core.config.home), "webhooks", *line.split()])
        assert result.exit_code == status, result.output
        return result

    assert "content.publish" in webhooks(f"add build {receiver.url} --event publish", 1).stderr
    secret = webhooks(f"add build {receiver.url} --event content.create --under /news").stdout.strip()
    assert webhooks("test build").stdout == "The receiver answered 204.\n"
    receiver.answers = [(500, {}, b"\x1b[2JOops")] * 2 + [(410, {}, b"")]
    assert webhooks("test build", 1).stderr == "Error: The receiver answered 500: \ufffd[2JOops\n"
    site.add_page("/news/a")
    assert "build: 1 waiting. Due again at" in webhooks("send", 1).stderr
    listed = f"build  {receiver.url}  content.create  /news  1 waiting, 1 failed\n"
    assert webhooks("list").stdout == listed
    assert "Given up" in webhooks("retry build", 1).stderr
    assert webhooks("retry build").stdout == "Queued 1 announcement.\nNothing waits.\n"
    announcement_id, *_ = row = webhooks("log build --status sent --take 1").stdout.split()
    assert row[-4:] == ["content.create", "1", "page", "sent"]
    webhooks(f"retry build {announcement_id}")
    assert [call.id for call in receiver.calls[2:]] == [announcement_id] * 4
    assert all(call.is_signed_with(secret) for call in receiver.calls)
    for line, route in ("list", "webhooks"), ("log build", "webhooks/build/announcements"):
        assert json.loads(webhooks(f"{line} --json").stdout) == api("GET", route)
        assert secret[6:] not in str(api("GET", route))
    webhooks("remove build")
    assert "no webhook 'build'" in webhooks("log build", 1).stderr


def test_only_admins_reach_the_routes(site, app, api, client_for, receiver):
    api(
        "POST",
        "webhooks",
        {"alias": "it", "name": "It", "settings": {"url": receiver.url, "secret": SECRET}},
        201,
    )
    test = api("POST", "webhooks/it/test")
    assert (test["status"], test["httpStatus"], test["payload"]) == ("sent", 204, receiver.calls[0].json)
    one = f"webhooks/it/announcements/{test['id']}/retry"
    site.add_user("ed")
    narrow = site.core.accounts.tokens.create(site.admin, NewToken(scopes=["content", "deploy"])).secret
    routes = [("GET", "webhooks/it"), ("GET", "webhooks/it/announcements")]
    for method, path in [*routes, ("POST", "webhooks/it/test"), ("POST", "webhooks/it/retry"), ("POST", one)]:
        headers = {"Authorization": f"Bearer {narrow}"}
        assert client_for("ed").open(f"/api/v1/{path}", method=method).status_code == 403
        assert app.test_client().open(f"/api/v1/{path}", method=method, headers=headers).status_code == 403
    assert (api("POST", "webhooks/it/retry", status=202), api("POST", one, status=202)) == (
        {"queued": 0},
        {"queued": 1},
    )
    assert api("GET", "webhooks/it/announcements?status=waiting")["total"] == 1
    actions = [entry.action for entry in site.audited("change") if entry.entity_type == "webhook"]
    assert actions == ["webhook.create", "webhook.test", "webhook.retry", "webhook.retry"]


def test_a_real_server_announces_a_page_that_it_then_delivers(home, receiver):
    home.set_up({"news/a.md": "---\ntitle: Hello\n---\nWorld.\n"})
    secret = home.cli("webhooks", "add", "build", receiver.url).stdout.strip()
    receiver.answers = [(200, {}, b""), receiver.hang]
    server = home.serve()
    home.api("PUT", "policy", {"delivery": {"paths": ["/news"]}})
    page_id = home.api("GET", "content?path=/news/a")["items"][0]["id"]
    home.api("POST", f"content/{page_id}/publish")
    (call,) = until(lambda: receiver.calls[:])
    assert (call.told, call.is_signed_with(secret)) == (("content.publish", "/news/a"), True)
    url = f"{home.origin}/api/v1/delivery/content/news/a"
    answer = urllib3.request(
        "GET", url, headers={"Host": "www.example.org", "Connection": "close"}, timeout=60
    )
    assert answer.json()["fields"] == {"title": "Hello", "body": "World.\n"}

    home.api("POST", f"content/{page_id}/unpublish")
    until(lambda: len(receiver.calls) == 2)
    server.send_signal(signal.SIGTERM)
    assert (server.wait(60), "Traceback" in server.log.read_text()) == (0, False)
    home.cli("webhooks", "send")
    assert [call.id for call in receiver.calls[1:]] == [receiver.calls[1].id] * 2
