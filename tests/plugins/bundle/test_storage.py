import secrets

import pytest
from playwright.sync_api import expect

BLOCKED = """Object.defineProperty(window, "indexedDB", {
  get() { throw new DOMException("Access is denied", "SecurityError"); },
})"""
UPGRADE = """() => new Promise((resolve) => {
  indexedDB.open("copydesk:/tools/desk/", 2).onsuccess = ({ target }) => resolve(target.result.close());
})"""


def test_full_storage_is_reported_and_the_work_is_saved_once_there_is_room(context, host, open_tab):
    tools = context.new_cdp_session(context.new_page())
    tools.send("Storage.overrideQuotaForOrigin", {"origin": host, "quotaSize": 200_000})
    terminal = open_tab()
    terminal("echo before > early")
    terminal.write("big", secrets.token_hex(300_000))
    assert "Browser storage is full" in terminal.printed(".error")
    expect(terminal.page.get_by_text("only in memory")).to_be_visible()
    terminal("echo after > late")
    assert terminal("ls") == "big\nearly\nlate"

    assert "All is saved again" in terminal("rm big")
    expect(terminal.page.get_by_text("only in memory")).to_be_hidden()
    terminal.reload()
    assert terminal("cat early late") == "before\nafter"


def test_blocked_storage_is_reported_and_all_works_in_memory(context, open_tab, endpoint):
    context.add_init_script(BLOCKED)
    terminal = open_tab()
    terminal.wait_for("Browser storage is blocked (Access is denied)")
    terminal(f"model endpoint {endpoint.url} small")
    endpoint.plan("a", "b a")
    terminal("run Write > result")
    assert terminal("cat result") == "Done b"
    expect(terminal.page.get_by_text("only in memory")).to_be_visible()


def test_what_a_later_release_stored_is_left_alone(terminal):
    terminal("echo kept > a")
    terminal.page.evaluate(UPGRADE)
    terminal.wait_for("upgraded elsewhere")
    assert "from a later release" in terminal.reload()
    terminal("echo other > a")
    assert terminal.records("files") == ["kept\n"]


@pytest.mark.parametrize("has_web_locks", [True, False])
def test_only_one_tab_runs_a_session(context, open_tab, endpoint, has_web_locks):
    if not has_web_locks:
        context.add_init_script("delete Navigator.prototype.locks")
    one = open_tab()
    one(f"model endpoint {endpoint.url} small")
    endpoint.plan("a")
    endpoint.hold("a")
    one.type("run Write")
    one.wait_for("a started")

    other = open_tab()
    session, _, _, state, _ = other("sessions").split()
    assert state == "running"
    for line in "resume", "cancel", f"forget {session}":
        assert "in another tab" in other(line)
    endpoint.release()
    one.settle()
    assert (other("task a"), endpoint.calls()["a"]) == ("Done a", 1)
