import pytest
from playwright.sync_api import expect

from support.browser import serious_faults

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>&amp;"


def test_the_page_asks_its_host_for_three_files_and_nobody_for_more(context, host, open_tab):
    asked = []
    context.on("request", lambda request: asked.append(request.url))
    terminal = open_tab()
    for line in "help", "echo a > a", "agents", "run Write a poem", "sessions":
        terminal(line)
    assert sorted(asked) == [f"{host}/tools/desk/{name}" for name in ("", "copydesk.css", "copydesk.js")]


def test_it_works_as_a_file_across_a_reload(open_tab, folder, endpoint):
    terminal = open_tab((folder / "index.html").as_uri())
    expect(terminal.page.locator("body")).to_have_css("background-color", "rgb(20, 22, 26)")
    terminal(f"model endpoint {endpoint.url} small")
    endpoint.plan("a")
    terminal("run Write > result.txt")
    terminal.reload()
    assert terminal("cat result.txt") == "Done a"
    assert terminal.statuses() == {"a": "completed"}


def test_it_looks_like_a_terminal(terminal):
    for line in "echo hello", "nonsense", *["help"] * 2:
        terminal(line)
    page = terminal.page

    def style(selector, name):
        return page.locator(selector).first.evaluate(f"(element) => getComputedStyle(element).{name}")

    assert len({style(f"#output > .{kind}", "color") for kind in ("command", "output", "error")}) == 3
    assert "monospace" in style("#output", "fontFamily")
    assert (style("html", "colorScheme"), style("#output", "overflowY")) == ("dark", "auto")
    assert style("#command", "animationName") == "blink" or style("#command", "caretShape") != "block"
    assert not page.locator("#output").evaluate("(output) => output.isContentEditable")
    expect(terminal.input).to_be_focused()
    assert terminal.input.bounding_box()["y"] > page.viewport_size["height"] - 60
    expect(page.locator("#output > div").last).to_be_in_viewport()
    expect(page.locator("#output > div").first).not_to_be_in_viewport()
    assert serious_faults(page) == []


def test_enter_echoes_the_line_clears_it_and_prints_the_result(terminal):
    assert terminal("echo Hello,   world") == "Hello, world"
    assert (terminal.printed(".command"), terminal.input.input_value()) == ("/ $ echo Hello,   world", "")


@pytest.mark.parametrize("name", ["frobnicate", "constructor", "__proto__"])
def test_an_unknown_command_is_an_error(terminal, name):
    terminal(f"{name} now")
    assert terminal.printed(".error").startswith(f"{name}: command not found")


def test_up_and_down_walk_the_history_and_end_at_the_draft(terminal):
    for line in "echo one", "echo two", "echo two", " ":
        terminal(line)
    terminal.input.fill("dra")
    seen = []
    for key in "Up", "Up", "Up", "Down", "Down", "Down":
        terminal.input.press(f"Arrow{key}")
        seen.append(terminal.input.input_value())
    assert seen == ["echo two", "echo one", "echo one", "echo two", "dra", "dra"]


def test_help_history_and_clear(terminal):
    listed = {line.split()[0] for line in terminal("help").splitlines() if line.startswith("  ")}
    assert {"help", "echo", "clear", "history", "ls", "cd", "cat", "mkdir", "touch", "rm", "run"} <= listed
    assert terminal("help rm") == terminal("rm --help")
    assert terminal("history") == "1  help\n2  help rm\n3  rm --help\n4  history"
    terminal("clear")
    assert terminal.page.locator("#output").inner_text() == ""
    terminal("history -c")
    terminal.reload()
    assert terminal("history") == "1  history"


def test_quotes_keep_words_together_and_prose_keeps_its_apostrophes(terminal):
    assert terminal("""echo "a  > b" 'c  "d"' e\\ \\ f it's "say \\"hi\\"" -n""") == (
        'a  > b c  "d" e  f it\'s say "hi" -n'
    )
    assert terminal('echo "open') == "A quote is not closed."
    assert "COMMAND > FILE" in terminal("echo a >")
    assert terminal("rm --quickly a").startswith("There is no option --quickly. Usage: rm")
    assert terminal("cat").startswith("Too few words.")
    assert "too long" in terminal(f"echo {'x' * 20_000}")


def test_tab_completes_commands_and_paths(terminal):
    terminal("mkdir -p 'my notes/drafts' mine")

    def completed(typed, expected):
        terminal.input.fill(typed)
        terminal.input.press("Tab")
        expect(terminal.input).to_have_value(expected)

    completed("mkd", "mkdir ")
    completed("cd my", "cd my\\ notes/")
    completed("cd my\\ notes/d", "cd my\\ notes/drafts/")
    completed("run --in", "run --input ")
    completed("cd m", "cd m")
    terminal.wait_for("mine/  my notes/")


def test_ctrl_c_drops_what_was_typed(terminal):
    terminal.input.fill("rm -r everything")
    terminal.input.press("Control+c")
    assert terminal.input.input_value() == ""


def test_output_stays_text(team, endpoint):
    assert team(f"echo '{MARKUP}'") == MARKUP
    team("mkdir '<img src=x onerror=alert(3)>'")
    team("cd '<img src=x onerror=alert(3)>'")
    endpoint.plan({"id": "a", "description": MARKUP})
    files = [{"path": "page.html", "content": MARKUP}]
    endpoint.script["a"] = [{"output": MARKUP, "files": files, "messages": [MARKUP]}]
    assert MARKUP in team(f"run '{MARKUP}'")
    assert team("artifacts page.html") == MARKUP
    for line in "sessions", "graph", "messages", "task --full a", "history":
        assert MARKUP[:30] in team(line)
    assert team.page.locator("#output > div > *, #prompt > *, img").count() == 0


def test_a_flood_of_output_is_cut_short(terminal):
    terminal.write("big", "x" * 100_500)
    assert terminal("cat big").endswith("x\n500 more characters not shown.")
