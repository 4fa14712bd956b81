import shutil


def test_the_file_commands_act_from_the_current_folder(terminal):
    for line in (
        "mkdir notes",
        "cd notes",
        "touch b.txt",
        "echo one > a.txt",
        "echo two >> a.txt",
        "touch a.txt",
    ):
        assert terminal(line) == ""
    assert terminal.page.locator("#prompt").inner_text() == "/notes $"
    assert (terminal("ls"), terminal("ls .."), terminal("cat ../notes/./a.txt")) == (
        "a.txt\nb.txt",
        "notes/",
        "one\ntwo",
    )
    for line in "rm b.txt", "cd ../../..", "cp -r notes copy", "mv copy/a.txt c.txt", "rm -r notes":
        assert terminal(line) == ""
    assert (terminal("pwd"), terminal("ls"), terminal("cat c.txt")) == ("/", "c.txt\ncopy/", "one\ntwo")


def test_a_mistake_is_named_and_changes_nothing(terminal):
    terminal("mkdir notes")
    terminal("echo kept > notes/a")
    for line, said in {
        "cat missing": "/missing: no such file",
        "cat notes": "/notes is a folder, not a file",
        "cd notes/a": "/notes/a is a file, not a folder",
        "mkdir notes": "/notes already exists",
        "mkdir x/y": "/x: no such folder",
        "mkdir -p notes/a/b": "/notes/a is a file, not a folder",
        "rm notes": "/notes is a folder. Add -r",
        "rm -r /": "You are in /",
        "mv notes notes/within": "/notes cannot go into itself",
        "echo a > notes": "/notes is a folder, not a file",
        "cat missing > notes/a": "/missing: no such file",
    }.items():
        terminal(line)
        assert terminal.printed(".error").startswith(said)
    assert (terminal("ls"), terminal("cat notes/a")) == ("notes/", "kept")


def test_files_and_history_outlive_a_reload_whatever_their_names(terminal):
    lines = ["mkdir __proto__", "echo é😀 > __proto__/constructor", "touch __proto__2 'toString 😀'"]
    for line in lines:
        terminal(line)
    terminal.reload()
    terminal.input.press("ArrowUp")
    assert terminal.input.input_value() == lines[-1]
    assert terminal("cat __proto__/constructor") == "é😀"
    terminal("rm -r __proto__")
    assert terminal("ls") == "__proto__2\ntoString 😀"
    assert terminal("history").startswith(f"1  {lines[0]}\n")


def test_files_come_from_the_computer_and_go_back(terminal, tmp_path):
    given = {"a.txt": "café".encode("utf-16"), "b.txt": "café".encode("cp1252"), "c.png": b"\x89PNG\0"}
    with terminal.page.expect_file_chooser() as chooser:
        terminal("upload")
    chooser.value.set_files([{"name": n, "mimeType": "", "buffer": data} for n, data in given.items()])
    terminal.wait_for("c.png: only text files")
    assert terminal("cat a.txt b.txt") == "café\ncafé"
    with terminal.page.expect_download() as download:
        terminal("download a.txt")
    assert (download.value.suggested_filename, download.value.path().read_bytes()) == (
        "a.txt",
        "café".encode(),
    )


def test_two_tabs_share_files_and_an_edit_does_not_silently_replace_the_others(open_tab):
    one, other = open_tab(), open_tab()
    one("echo one > list")
    other("echo two >> list")
    one.type("edit list")
    assert one.page.wait_for_selector("#editor-text").input_value() == "one\ntwo\n"
    other("echo three >> list")
    one.page.locator("#editor-text").fill("mine")
    one.page.keyboard.press("Control+s")
    one.page.get_by_text("has changed since you opened it").wait_for()
    assert other("cat list") == "one\ntwo\nthree"
    one.page.keyboard.press("Control+s")
    assert one.settle() == "Saved /list"
    assert other("cat list") == "mine"


def test_two_bundles_on_one_host_keep_apart(open_tab, folder):
    shutil.copytree(folder, folder.with_name("other"))
    open_tab()("touch mine")
    assert open_tab("/tools/other/")("ls") == ""
    assert open_tab("/tools/desk/index.html")("ls") == "mine"
