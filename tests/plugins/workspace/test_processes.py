"""The command and the watcher, in real processes."""

import contextlib
import json
import sqlite3

from support.services import until
from support.site import write_tree


def test_the_command_puts_lists_gets_and_restores(home, tmp_path):
    home.set_up()
    source = write_tree(tmp_path, {"plan.md": b"caf\xe9"}) / "plan.md"
    assert home.cli("files", "put", source, "notes/").stdout == "notes/plan.md\n"
    home.cli("files", "put", "-", "notes/plan.md", input="second")
    assert "no name" in home.cli("files", "put", "-", input="x", status=2).stderr
    assert home.cli("files", "ls").stdout.endswith("6 bytes  notes/plan.md\n")
    first = json.loads(home.cli("files", "log", "--json").stdout)["items"][-1]["id"]
    assert home.cli("files", "get", "notes/plan.md", "-").stdout == "second"

    home.cli("files", "restore", "notes/plan.md", first)
    source.write_text("Not to be lost")
    assert "--force" in home.cli("files", "get", "notes/plan.md", tmp_path, status=3).stderr
    home.cli("files", "get", "notes/plan.md", tmp_path, "--force")
    assert source.read_bytes() == b"caf\xe9"


def test_a_server_indexes_documents_as_it_starts_and_as_they_change(home):
    home.set_up()
    home.cli("files", "put", "-", "documents/a.txt", input="otter")
    (folder,) = (home.path / "workspaces").iterdir()

    def indexed():
        address = f"{(folder / 'plugins/workspace/index.sqlite').as_uri()}?mode=ro"
        with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(address, uri=True)) as db:
            return db.execute("SELECT text FROM passages").fetchall()

    home.serve()
    until(lambda: indexed() == [("otter",)])
    (folder / "files/documents/a.txt").unlink()
    write_tree(folder / "files/documents", {"b.txt": "zebra"})
    until(lambda: indexed() == [("zebra",)])
