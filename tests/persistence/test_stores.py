"""What the services' own tests, which also run on both databases, do not reach."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC
from uuid import uuid4

import pytest

from copydesk import Conflict, CopydeskError, Item
from copydesk.config import Config
from copydesk.content.history import add_versions
from copydesk.content.reach import Reach
from copydesk.folders import service
from copydesk.site import Site
from support.services import free_port
from support.site import Desk


def page(path):
    return Item(id=uuid4(), space="site", path=path, fields={"body": "Tea"})


def test_one_unit_of_work_spans_the_stores(any_site):
    def write_everywhere():
        with any_site.core.database.write() as uow:
            uow.memos.set("key", "value")
            uow.outbox.add("topic", {})
            add_versions(uow, any_site.admin, [page("/a")], "test")
            add_versions(uow, any_site.admin, [page("/a")], "test")

    with pytest.raises(Conflict):
        write_everywhere()
    with any_site.core.database.read() as uow:
        assert (uow.memos.get("key"), uow.outbox.waiting("topic")) == (None, {})
        assert uow.search.find(Reach("site"), ["tea"], None) == {}


def test_a_read_sees_one_moment(any_site):
    with any_site.core.database.read() as uow:
        assert uow.memos.get("key") is None
        any_site.add_page("/a")
        assert uow.content.listing(Reach("site"), 0, 10).total == 0


def test_of_many_writers_none_sees_a_lock_error_and_one_wins_each_version(any_site):
    first = any_site.add_page("/a")

    def write(number):
        any_site.add_page(f"/own/{number}")
        any_site.core.content.edit(any_site.admin, first.id, 1, {"winner": number})

    with ThreadPoolExecutor(16) as pool:
        errors = [each.exception() for each in [pool.submit(write, number) for number in range(48)]]
    assert sorted(type(error).__name__ for error in errors) == ["Conflict"] * 47 + ["NoneType"]
    assert len(any_site.pages()) == 49


def test_large_sets_are_read_whole_and_in_code_point_order(any_site):
    pages = [page(path) for path in ["/é", "/Z", "/a-b", "/a/b", "/a%", *(f"/n/{n}" for n in range(5200))]]
    with any_site.core.database.write() as uow:
        add_versions(uow, any_site.admin, pages, "test")
    with any_site.core.database.read() as uow:
        assert [item.path for item in uow.content.scan(Reach("site"))] == sorted(each.path for each in pages)
        assert len(uow.content.by_ids([each.id for each in pages])) == len(pages)
        assert [heading.path for heading in uow.content.headings(Reach("site", ("/a",)))] == ["/a/b"]
        assert uow.content.headings(Reach("site", ())) == []
        assert uow.content.versions(pages[0].id, 0, 1).items[0].created_at.tzinfo is UTC


def test_a_reply_that_no_database_could_store_does_not_lose_the_run(any_site):
    any_site.model.script("nul \x00 half \ud83d")
    assert any_site.run("assistant", "Hi")["output"] == "nul \x00 half ?"


def test_old_export_folders_are_forgotten(any_site, tmp_path, monkeypatch):
    monkeypatch.setattr(service, "EXPORT_FOLDERS_REMEMBERED", 2)
    item = any_site.add_page("/a")
    for name in "wxyz":
        any_site.core.folders.export_to(any_site.admin, tmp_path / name)
        if name == "w":
            any_site.core.folders.import_from(any_site.admin, tmp_path / name)
    with any_site.core.database.read() as uow:
        assert [exchange.folder[-1] for exchange in uow.folders.exchanges_of(item.id)] == ["z", "y", "w"]


def test_an_unusable_database_is_explained_without_its_password(tmp_path):
    (tmp_path / "copydesk.db").write_text("Not a database, but long enough to be read as one.")
    for url, message in [
        ("", "not a database"),
        ("mysql://localhost/x", "must start with"),
        ("postgresql://u:hunter2@host:port/x", "malformed"),
        (f"postgresql://u:hunter2@127.0.0.1:{free_port()}/x?password=hunter2", "Check that it is up"),
    ]:
        with pytest.raises(CopydeskError, match=message) as failure:
            Site(Config(home=tmp_path, database_url=url))
        assert "hunter2" not in failure.value.message


def test_a_site_opens_again_as_it_was_left(tmp_path, database_url):
    with Desk(tmp_path, database_url=database_url) as site:
        site.add_page("/a", title="A")
    with Desk(tmp_path, database_url=database_url) as site:
        assert site.page("/a").title == "A"


def test_numbers_of_any_size_read_back_whole(any_site):
    fields = {"big": 2**64 + 1, "negative": -(2**63) - 1, "fraction": 0.1, "body": "é"}
    any_site.add_page("/numbers", **fields)
    assert any_site.page("/numbers").fields == fields
