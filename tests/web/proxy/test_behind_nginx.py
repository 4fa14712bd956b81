"""A real server under a prefix, behind a real nginx that does TLS, in Chromium."""

import json
import re
import ssl
import threading

import httpx2
from playwright.sync_api import expect

from support.browser import button, link
from support.model_server import obey, order
from support.nginx import nginx
from support.services import free_port

PAGES = {
    f"news/n{number}.md": f"---\ntitle: News {number}\n---\nSee [the first](/news/n0).\n"
    for number in range(3)
}


def test_an_editors_day(home, model_server, browser, tmp_path):
    port, errors, strays = free_port(), [], []
    root = home.env["COPYDESK_PUBLIC_URL"] = f"https://localhost:{port}/desk"
    home.set_up(PAGES)
    printed = re.search(r"\S+/sign-in/\S+", home.serve().log.read_text())[0]
    with (
        nginx(tmp_path / "nginx", "localhost", port, home.origin) as authority,
        browser.new_context(ignore_https_errors=True) as context,
    ):
        context.set_default_timeout(60_000)
        context.on("dialog", lambda dialog: dialog.accept())
        context.on("console", lambda message: message.type == "error" and errors.append(message.text))
        context.on("request", lambda sent: sent.url.startswith(f"{root}/") or strays.append(sent.url))
        page = context.new_page()
        page.goto(printed)
        expect(link(page, "Bulk jobs")).to_be_visible()
        cookies = {(each["path"].rstrip("/"), each["secure"]) for each in context.cookies()}
        assert cookies == {("/desk", True)}

        run_a_job(page, root, model_server)
        assert home.api("GET", "change-sets")["items"][0]["status"] == "applied"
        chat(page, model_server)
        link(page, "Office").click()
        expect(page.get_by_text(re.compile("All quiet|working")).first).to_be_visible()  # By WebSocket.
        assert (errors, strays) == ([], [])

        trusting = ssl.create_default_context()
        authority.configure_trust(trusting)
        with httpx2.Client(verify=trusting, trust_env=False, timeout=60) as program:
            ask_as_a_program(program, root, home.token)


def run_a_job(page, root, model_server):
    turns = threading.Semaphore(0)
    model_server.respond = lambda request: turns.acquire(timeout=180) and {"content": "A page of news."}
    page.goto(f"{root}/jobs/new?agent=describer")
    expect(page.locator("#estimate")).to_have_attribute("data-pages", "3")
    button(page, "Run all").click()
    expect(page.get_by_text("0 of 3 pages")).to_be_visible()
    turns.release()
    expect(page.get_by_text("1 of 3 pages")).to_be_visible()
    turns.release(2)
    link(page, "Review 3 changes").click()
    button(page, "Apply 3 changes").click()
    expect(page.get_by_text("Applied 3 changes.")).to_be_visible()


def chat(page, model_server):
    model_server.respond = lambda request: {"content": "Read [the first](/news/n0)."}
    page.keyboard.press("Control+j")
    panel = page.locator("#copilot")
    expect(panel.locator("#copilot-agent")).to_have_value("assistant")
    panel.get_by_label("Message the copilot").fill("What is new?")
    panel.get_by_label("Message the copilot").press("Enter")
    expect(link(panel.locator(".prose"), "the first")).to_have_attribute(
        "href", "/desk/content/at?path=/news/n0"
    )
    model_server.respond = obey


def ask_as_a_program(program, root, token):
    edit = order("set_field", path="/news/n0", field="title", value="New")
    body = {"model": "assistant", "stream": True, "messages": [{"role": "user", "content": edit}]}
    answer = program.post(
        f"{root}/v1/chat/completions", json=body, headers={"Authorization": f"Bearer {token}"}
    )
    chunks = [json.loads(line[6:]) for line in answer.text.splitlines() if line.startswith("data: {")]
    said = "".join(choice["delta"].get("content") or "" for chunk in chunks for choice in chunk["choices"])
    assert f"Review the changes: {root}/change-sets/" in said
    # With no slash, and from a stranger.
    assert str(program.get(root, follow_redirects=True).url) == f"{root}/sign-in?next=/?"
