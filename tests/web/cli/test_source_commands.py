import json
import re

import pytest
from click.testing import CliRunner

from copydesk_web.cli import main
from support.site import read_tree, write_tree


@pytest.fixture
def cli(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, status=0, input=None):
        command = ["--home", str(site.core.config.home), *arguments]
        result = CliRunner().invoke(main, command, input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


def test_a_folder_is_connected_edited_in_conflict_and_disconnected(site, cli, tmp_path):
    pages = write_tree(tmp_path / "pages", {"a.md": "Fly Kite.\n", "b.md": "Kite too.\n", "c.md": "Out"})
    assert "is saved" in cli("sources", "add", "docs", "folder", "--set", "folder=nowhere", status=1).stderr
    assert "sources change docs" in cli("sources", "add", "docs", "folder", status=3).stderr
    cli("sources", "change", "docs", "--set", "folder=pages", "--set", "exclude=c.md,d.md")
    assert cli("sources", "pull", "docs").stdout == "Pulled from docs: 2 new.\n"

    set_id = site.run("renamer", inputs={"old": "Kite", "new": "Wren"})["changeSetId"]
    write_tree(pages, {"b.md": "Hawk too.\n"})
    told = cli("changes", "apply", set_id).stderr
    assert ("Updated /a." in told, "Conflict: /b (body)" in told, "--prefer" in told) == (True, True, True)
    assert re.search("docs +folder +/ +2 pages, 1 to push, needs a look", cli("sources", "list").stdout)
    assert (
        json.loads(cli("sources", "push", "docs", "--json", status=3).stdout)["conflicts"][0]["path"] == "/b"
    )
    cli("sources", "push", "docs", "--prefer", "copydesk")
    assert cli("sources", "status", "docs").stdout.startswith("2 pages, 0 to push.")
    assert "Pushed to docs: 2 updated." in cli("changes", "undo", set_id).stderr
    assert read_tree(pages) == {"a.md": "Fly Kite.\n", "b.md": "Kite too.\n", "c.md": "Out"}

    cli("sources", "remove", "docs")
    assert (json.loads(cli("sources", "list", "--json").stdout)["total"], len(site.pages())) == (0, 2)


def test_a_password_is_asked_for_unseen_and_goes_with_its_address(site, cli):
    site.define("source", "blog", type="wordpress", settings={"url": "https://a.invalid", "username": "jo"})
    asked = cli("sources", "change", "blog", "--set", "password=-", input="open sesame\n")
    assert "sesame" not in asked.output + cli("sources", "list", "--json").stdout
    assert "--set password=-" in cli("sources", "change", "blog", "--set", "url=https://b.invalid").stderr
    assert "wordpress:" in cli("sources", "types").stdout


def test_pages_are_typed_published_binned_and_restored(site, cli, tmp_path):
    site.define("content-type", "news", allowsOtherFields=True)
    site.add_page("/a"), site.add_page("/news/b")
    cli("content", "publish", status=2)
    cli("content", "publish", "/a", "--at", "tomorrow", status=2)
    assert cli("content", "retype", "news", "--each", "under:/news").stdout == "Changed the type of 1 page.\n"
    cli("content", "publish", "--each", "type:news")
    cli("content", "publish", "/a", "--at", "2900-01-01T09:00")
    assert [site.page(path).status for path in site.pages()] == ["scheduled", "published"]
    cli("content", "unpublish", "--each", "all")
    cli("content", "delete", "/a")
    assert "/a" in cli("bin", "list").stdout
    cli("bin", "restore", "/a", "--to", "/c")
    cli("content", "delete", "/news/b")
    cli("bin", "empty", "--yes")
    write_tree(tmp_path, {"map.png": b"PNG"})
    assert cli("content", "upload", "map.png", "--alt", "A map").stdout == "/media/map.png\n"
    assert (list(site.pages()), site.page("/c").status) == (["/c", "/media/map.png"], "draft")
    assert "empty" in cli("bin", "list").stderr


@pytest.mark.parametrize(
    ("arguments", "status", "why"),
    [
        (["import", "site.zip"], 1, "Unpack an archive"),
        (["import", "missing.csv"], 1, "no file missing.csv"),
        (["import", "https://example.invalid"], 2, "sources add"),
        (["import", ".", "--under", "/x"], 2, "whole site"),
        (["export", "none.csv"], 1, "No page matches"),
    ],
)
def test_a_wrong_import_or_export_says_why(cli, tmp_path, arguments, status, why):
    write_tree(tmp_path, {"site.zip": b"PK"})
    assert why in cli("content", *arguments, status=status).stderr
