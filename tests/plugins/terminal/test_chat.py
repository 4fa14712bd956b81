import threading
from pathlib import Path

import pytest

from copydesk_plugins.terminal.widgets.transcript import Passage
from plugins.terminal.terminal_user import heard, latest_run
from support.model_server import obey, order

pytestmark = pytest.mark.anyio


async def test_a_reply_is_markdown_and_the_next_turn_knows_it(served, sit):
    served.model.respond = lambda _: {"content": "# Plan\n\n- **one**\n- `two`\u2028\n\n<p>As written</p>"}
    async with sit(size=(80, 24)) as user:
        await user.sees("default · assistant · tools", "tokens 0/?", "SIP off · Telegram off")
        await user.ask("First")
        await user.sees("First Plan • one • two", "<p>As written</p>")
        await user.sees_no("tokens 0/")
        await user.ask("Second")
    assert heard(served)[::2] == ["First", "Second"]


async def test_text_and_a_tool_call_show_while_the_turn_is_under_way(served, sit, tmp_path):
    def announcing(request):
        reply = obey(request)
        return reply | {"content": "Let me look."} if "tool_calls" in reply else {"content": "Found."}

    served.model.respond = announcing
    async with sit(agent="clerk") as user:
        await user.enter(order("wait_for_file", path=str(tmp_path / "go")))
        await user.sees("Let me look. ○ wait_for_file path:")
        await user.enter("Too soon")
        await user.sees("Wait for this to end")
        assert user.draft == "Too soon"
        (tmp_path / "go").touch()
        await user.sees("✓ wait_for_file", "Found.")
        await user.click("✓ wait_for_file")
        await user.sees("It is there.")


async def test_ctrl_c_cancels_the_run_and_twice_exits(served, sit):
    asked, released = threading.Event(), threading.Event()
    served.model.respond = lambda _: (asked.set(), released.wait(60), {"content": "Late"})[-1]
    async with sit() as user:
        await user.enter("Take your time")
        await user.until(asked.is_set)
        await user.press("ctrl+c")
        await user.sees("Stopped.", "Press Ctrl+C again")
        await user.until(lambda: latest_run(served)["status"] == "cancelled")
        released.set()
        served.model.respond = obey
        await user.ask("Still here")
        await user.press("ctrl+c")
        assert user.app.return_code is None
        await user.press("ctrl+c")
        assert user.app.return_code == 0


async def test_a_failure_is_told_and_ctrl_y_tries_again(served, sit):
    served.model.respond = lambda _: 401
    async with sit() as user:
        await user.ask("Once more")
        await user.sees(latest_run(served)["error"]["message"][:30])
        served.model.respond = lambda _: {"content": "It works now."}
        await user.press("ctrl+y")
        await user.sees("It works now.")
    assert heard(served) == ["Once more"]


async def test_nothing_from_a_model_is_markup_or_steers_the_terminal(served, sit, opened):
    reply = (
        "[bold]a[/] [@click=app.quit]b[/] \x1b[2J \x9b <http://localhost/%1B%5B2J> &#27;\n\n"
        "[local](file:///etc/hostname) [shell](ssh://localhost) [site](http://localhost/a?b=1)"
    )
    replies = iter([obey, lambda _: {"content": reply}])
    served.model.respond = lambda request: next(replies)(request)
    async with sit() as user:
        await user.ask(order("get_content", path="[/red]\x1b]0;x\x07"))
        await user.sees("[bold]a[/] [@click=app.quit]b[/]", "✗ get_content path: [/red]")
        assert not {"\x1b", "\x9b", "\x07"} & set(user.screen)
        strips = user.app.screen._compositor.render_strips()
        assert not [each for strip in strips for each in strip if each.style and each.style.link]
        for words in ("[local", "shell", "site"):
            await user.click(words)
        assert await user.until(opened) == ["http://localhost/a?b=1"]


async def test_a_very_long_reply_is_whole_and_scrolls(served, sit):
    reply = "\n\n".join(f"Paragraph {number} has *some* words. {'More. ' * 20}" for number in range(800))
    served.model.respond = lambda _: {"content": f"{reply}\n\nThe end."}
    async with sit(size=(80, 24)) as user:
        await user.ask("Go on")
        await user.sees("Paragraph 799", "The end.")
        passages = user.app.query(Passage)
        assert "".join(each.source for each in passages) == f"{reply}\n\nThe end."
        assert 10 < len(passages) < 100
        await user.press("pageup")
        await user.sees_no("The end.")


async def test_a_paste_of_many_lines_is_one_message(served, sit):
    served.model.respond = lambda _: {"content": "Read."}
    lines = [f"Line {number}" for number in range(200)]
    async with sit(size=(80, 24)) as user:
        await user.type("\r".join(lines))
        await user.press("ctrl+j", "x")
        await user.sees("Line 199", "tokens")
        await user.ask("")
        await user.sees("Characters in all", "Read.")
    assert heard(served) == ["\n".join([*lines, "x"])]


async def test_a_file_from_the_agent_is_offered_and_replaces_none(sit):
    Path("plan.md").write_text("Mine")
    async with sit(agent="clerk") as user:
        await user.ask(order("give_file", name="plan.md", content="Grüße"))
        await user.sees("Files for you: plan.md")
        await user.click("Save")
        await user.sees("Saved as")
    assert (Path("plan.md").read_text(), Path("plan (2).md").read_text()) == ("Mine", "Grüße")
