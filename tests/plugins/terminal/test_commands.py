import re
import wave
from pathlib import Path

import pytest
import urllib3

pytestmark = pytest.mark.anyio

LISTED = (
    "help docs web officemanager setup model agent tools voice tts features new clear status files attach"
    " shortcuts health retry exit modelsetup reset keys quit sip telegram"
)
SPEAKER = """
import contextlib, pathlib, types

def RawOutputStream(samplerate, channels, dtype):
    return contextlib.nullcontext(types.SimpleNamespace(write=pathlib.Path("played").write_bytes))
"""


async def test_help_lists_every_command_and_alias(sit):
    async with sit(size=(100, 60)) as user:
        await user.press("f1")
        await user.sees(*(f"/{name}" for name in LISTED.split()))
        await user.enter("/keys")
        await user.sees("Ctrl+R Search the history")
        await user.enter("/quit")
        await user.until(lambda: user.app.return_code == 0)


async def test_the_palette_filters_completes_and_closes(sit):
    async with sit(size=(80, 24)) as user:
        await user.press("/")
        await user.sees("Answer a run that waits")
        await user.press("a", "g")
        await user.sees_no("Answer a run that waits")
        await user.press("tab", "c", "l")
        await user.sees("/agent clerk")
        await user.press("enter")
        await user.sees("default · clerk")
        await user.press("/", "h", "e")
        await user.sees("Check the server")
        await user.press("escape")
        await user.sees_no("Check the server")
        await user.press("a")
        await user.click("Check the server")
        await user.sees("answers.")


async def test_an_unknown_command_is_given_back_and_a_path_is_a_message(served, sit):
    async with sit() as user:
        await user.enter("/agnet clerk")
        await user.sees("Did you mean /agent?")
        assert user.draft == "/agnet clerk"
        await user.press("ctrl+u")
        await user.enter("/agent nobody")
        await user.sees("Choose one of:")
        await user.ask("/about/visit needs a title")
        await user.ask("//hours too")
    asked = [each["content"] for each in served.model.requests[-1]["messages"] if each["role"] == "user"]
    assert asked == ["/about/visit needs a title", "/hours too"]


async def test_the_history_is_walked_searched_and_kept(sit):
    async with sit() as user:
        await user.ask("About apples")
        await user.ask("About pears")
    async with sit() as user:
        await user.type("Unsent")
        drafts = []
        for key in ("up", "up", "up", "down", "down"):
            await user.press(key)
            drafts.append(user.draft)
        assert drafts == ["About pears", "About apples", "About apples", "About pears", "Unsent"]
        await user.press("ctrl+u", "ctrl+r", "p", "p", "enter")
        assert user.draft == "About apples"


async def test_menus_open_by_mouse_and_keys(sit):
    async with sit(size=(80, 24)) as user:
        await user.click("Settings")
        await user.click("Choose the provider")
        await user.sees("openai · m")
        await user.press("enter")
        await user.sees("Provider: default")
        await user.press("f10", "left", "down", "enter")
        await user.sees("Open the menus")


async def test_at_attaches_a_file_to_the_next_message(served, sit):
    Path("my notes").mkdir()
    Path("my notes/[b] prices.txt").write_text("Tea costs 3.")
    async with sit() as user:
        await user.type("Read @my")
        await user.press("tab")
        await user.sees("my notes/[b] prices.txt")
        await user.press("enter")
        await user.sees("Attached: [b] prices.txt")
        await user.ask("this")
        await user.sees_no("Attached")
        asked = served.model.requests[-1]["messages"][-1]["content"]
        assert ("Read this" in asked, "Tea costs 3." in asked) == (True, True)


async def test_uploads_are_added_listed_taken_off_and_removed(served, sit):
    Path("menu.txt").write_text("Soup")
    async with sit() as user:
        await user.enter("/files add absent.txt")
        await user.sees("There is no file absent.txt")
        await user.enter("/files add menu.txt")
        await user.sees("Attached: menu.txt")
        await user.enter("/attach")
        await user.click("● menu.txt")
        await user.sees_no("Attached")
        await user.is_back()
        await user.enter("/files")
        await user.sees("menu.txt 4 B")
        await user.enter("/files rm menu.txt")
        await user.sees("Removed menu.txt.")
    assert "menu.txt" not in [each["filename"] for each in served.api("GET", "/v1/files")["data"]]


@pytest.mark.parametrize(
    ("command", "page"),
    [("/web", "/copilot"), ("/officemanager", "/OfficeManager"), ("/docs", "/api-reference")],
)
async def test_a_page_opens_signed_in_and_its_link_is_printed(served, sit, opened, command, page):
    async with sit(size=(130, 30)) as user:
        await user.enter(command)
        await user.sees("/sign-in/")
        links = [*await user.until(opened), re.search(r"http\S+/sign-in/\S+", user.screen)[0]]
    for link in links:
        entered = urllib3.request("GET", link, redirect=False)
        cookies = "; ".join(each.partition(";")[0] for each in entered.headers.getlist("Set-Cookie"))
        shown = urllib3.request("GET", served.origin + page, headers={"Cookie": cookies}, redirect=False)
        assert (entered.headers["Location"], shown.status) == (page, 200)


async def test_tts_plays_the_last_reply_without_its_marks(served, sit, monkeypatch):
    Path("sounddevice.py").write_text(SPEAKER)
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    async with sit() as user:
        await user.ask("**Good** morning")
        await user.enter("/tts")
        await user.until(lambda: Path("played").exists() and not user.app.work.is_busy)
    assert Path("played").read_bytes().decode("utf-16-le") == "Good morning"
    assert not list((served.path / "spoken").iterdir())


async def test_without_a_speaker_tts_says_where_the_file_is(served, sit, monkeypatch):
    Path("sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    async with sit(size=(200, 30)) as user:
        await user.enter("/tts Hello")
        await user.sees("No sound can be played here.")
        [saved] = (served.path / "spoken").iterdir()
        # A long path is wrapped, and the scrollbar stands between its lines.
        assert re.sub(r"[^!-~]", "", f"Saved as {saved}") in re.sub(r"[^!-~]", "", user.screen)
    with wave.open(str(saved)) as sound:
        assert sound.readframes(100).decode("utf-16-le") == "Hello"
    saved.unlink()


async def test_voice_puts_what_was_heard_in_the_draft(sit):
    async with sit() as user:
        await user.enter("/voice it")
        await user.until(lambda: user.draft == "Dictated in it")
