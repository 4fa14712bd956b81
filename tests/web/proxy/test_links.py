"""What is passed on names the public address, even for a client that has come directly."""

import io
from dataclasses import dataclass

import pytest

from copydesk import Channel
from copydesk.media.service import Upload
from copydesk.testing import call
from copydesk_web.cli.base import origin
from copydesk_web.local_socket import Visit
from support.channels import running
from support.chatting import PNG
from support.services import until
from support.site import Desk, offering

ROOT = "https://example.org/desk"
RETITLE = call("set_field", path="/hours", field="title", value="Open")


@dataclass
class NoSettings:
    pass


@pytest.fixture
def contexts():
    return []


@pytest.fixture
def site(tmp_path, contexts):
    def serve(context):
        contexts.append(context)
        context.report("on")
        context.stopping.sleep(600)

    plugin = offering(channels=[Channel(id="radio", name="Radio", settings=NoSettings, serve=serve)])
    with Desk(tmp_path / "home", public_url=ROOT, plugins=[plugin]) as opened:
        opened.add_page("/hours", title="Hours")
        yield opened


def test_links_that_let_someone_in(site, api, client_for):
    ann = site.add_user("ann")
    assert api("POST", "users/ann/reset-link", status=201)["url"].startswith(f"{ROOT}/reset/cd_")
    page = client_for("admin").post(f"/users/{ann.id}/link", data={"purpose": "sign-in"})
    assert f"{ROOT}/sign-in/cd_" in page.text
    terminal = Visit(site.core, [])
    assert terminal.sign_in()["link"].startswith(f"{ROOT}/sign-in/cd_")
    assert terminal.hello()["origin"] == "http://127.0.0.1:5290"
    assert (origin(site.core), origin(site.core, 8000)) == (ROOT, "http://127.0.0.1:8000")


def test_links_in_chat_and_mcp(site, api, client_for):
    site.model.script(RETITLE, "Done.")
    body = {"model": "assistant", "messages": [{"role": "user", "content": "Retitle it"}]}
    reply = api("POST", "/v1/chat/completions", body)["choices"][0]["message"]["content"]
    assert f"{ROOT}/change-sets/" in reply

    arguments = {"path": "/hours", "field": "title", "value": "Shut"}
    message = {"method": "tools/call", "params": {"name": "set_field", "arguments": arguments}}
    answer = client_for("admin").post(
        "/mcp", json={"jsonrpc": "2.0", "id": 1} | message, headers={"Origin": "https://example.org"}
    )
    assert f"{ROOT}/change-sets/" in answer.text


def test_links_in_channels(site, contexts):
    site.model.script(RETITLE, "Done.")
    site.add_user("ann")
    with running(site, "radio", user="ann"):
        caller = until(lambda: contexts)[0].caller()
        assert caller.ask(caller.begin(), "Retitle it").link.startswith(f"{ROOT}/change-sets/")


def test_addresses_in_documents(site, api):
    image = site.core.media.upload(site.admin, Upload(name="a.png"), io.BytesIO(PNG))
    site.core.publishing.publish(site.admin, [image.id])
    site.set_policy(delivery={"paths": ["/"]})
    assert (
        api("GET", "delivery/content/media/a.png")["file"]["url"]
        == f"{ROOT}/api/v1/delivery/files/media/a.png"
    )
    assert api("GET", "openapi.json")["servers"] == [{"url": ROOT}]
