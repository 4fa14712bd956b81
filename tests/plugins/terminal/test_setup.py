from pathlib import Path

import pytest

from support.services import free_port

pytestmark = pytest.mark.anyio

KEY = "sk-not-for-the-screen"


async def test_a_provider_is_added_tested_edited_made_the_default_and_removed(served, sit, model_server):
    async with sit(size=(80, 24)) as user:
        await user.enter("/modelsetup")
        await user.sees("● default")
        await user.push("Remove")
        await user.sees("The last provider cannot be removed")

        await user.push("Add")
        await user.click("OpenAI-compatible")
        values = {
            "alias": "second",
            "model": "big",
            "setting.endpoint": model_server.url,
            "setting.apiKey": KEY,
        }
        await user.fill(values | {"window": "many"})
        await user.sees("Context window must be a number", "second")
        await user.fill({"window": "-5"})
        await user.sees("contextWindow")
        assert KEY not in user.screen
        await user.fill({"window": "8000"})
        await user.click("○ second")
        await user.push("Edit")
        await user.fill({"model": "bigger"})
        await user.sees("openai · bigger")
        await user.push("Test")
        await user.sees("second answers.")
        await user.push("Make default")
        await user.sees("● second")
        await user.press("escape")
        await user.sees("second · assistant", "tokens 0/8.0k")
        await user.ask("Hello")
        assert (model_server.requests[-1]["model"], set(model_server.keys)) == ("bigger", {f"Bearer {KEY}"})

        await user.enter("/model default")
        await user.sees("default · assistant")
        await user.enter("/setup")
        await user.click("○ default")
        await user.push("Make default")
        await user.click("○ second")
        await user.push("Remove")
        await user.sees("Remove second?")
        await user.push("Remove")
        await user.sees("Set-up")
        await user.sees_no("○ second")
    assert [each["alias"] for each in served.api("GET", "connections")["items"]] == ["default"]


async def test_the_mailbox_is_set_up_tested_and_removed(served, sit):
    port = str(free_port())
    servers = {"imap.host": "127.0.0.1", "smtp.host": "127.0.0.1", "imap.port": port, "smtp.port": port}
    served.api("PUT", "policy", {"privateHosts": [f"127.0.0.1:{port}"]})
    async with sit(size=(80, 24)) as user:
        await user.enter("/setup")
        await user.sees("● default")
        await user.click("Mail")
        await user.sees("this mailbox")
        await user.push("Edit")
        await user.fill({"address": "ann@example.org", "password": KEY, **servers})
        await user.sees("Saved.", "ann@example.org")
        assert served.api("GET", "/api/mail/account")["smtp"]["port"] == int(port)
        await user.push("Test")
        await user.sees("IMAP:", "SMTP:")
        await user.push("Remove")
        await user.sees("Remove ann@example.org?")
        await user.push("Remove")
        await user.sees("Set-up")
        await user.sees_no("ann@example.org")


async def test_a_folder_is_copied_into_the_documents(served, sit):
    Path("handbook/.git").mkdir(parents=True)
    for name in ("leave.md", "what?.md", ".git/config"):
        Path("handbook", name).write_text("Thirty days")
    async with sit(size=(80, 24)) as user:
        await user.enter("/setup")
        await user.sees("● default")
        await user.click("Documents")
        await user.sees("sync files into")
        await user.push("Add")
        await user.fill({"path": "absent"})
        await user.sees("Name a file, or a folder")
        await user.fill({"path": "handbook"})
        await user.sees("Copied: 1 of 2", "what?.md:", "handbook/leave.md")
    [copy] = served.path.glob("workspaces/*/files/documents/handbook/*")
    assert copy.read_text() == "Thirty days"
