import pytest

from copydesk import Conflict
from copydesk.cancellation import Cancellation
from copydesk.links import indexing


def broken(site, **options):
    report = site.core.links.broken(site.admin, **options)
    return [(link.path, link.field, link.line, link.reason, link.suggestion) for link in report.items]


def test_a_report_follows_edits_deletes_and_purges(any_site):
    site = any_site
    hours = site.add_page("/visit/hours", body="## Opening times")
    site.add_page("/a", body="[a](/visit/hour)\n[b](/visit/hours#opening-time)", **{"body@de": "[a](/hours)"})
    assert broken(site) == [
        ("/a", "body", 1, "No page has this address.", "/visit/hours"),
        ("/a", "body", 2, "The page has no such anchor.", "/visit/hours#opening-times"),
        ("/a", "body@de", 1, "No page has this address.", "/visit/hours"),
    ]
    assert broken(site, skip=1, take=1) == broken(site)[1:2]
    assert broken(site, under="/visit") == broken(site, ignore=["*hour*"]) == []
    site.edit("/a", body="[a](/visit/hours/)", **{"body@de": ""})
    assert broken(site) == []
    site.core.links.move(site.admin, "/visit", "/come")
    assert broken(site) == [("/a", "body", 1, "The page is now at /come/hours.", "/come/hours")]
    site.core.bin.put(site.admin, hours.id)
    assert broken(site) == [("/a", "body", 1, "/come/hours has been deleted.", None)]
    site.core.bin.purge(site.admin, [hours.id])
    assert broken(site) == [("/a", "body", 1, "No page has this address.", None)]


def test_typed_fields_are_links_once_their_type_says_so(site):
    site.add_page("/a", related=["/b", "/gone"], photo="/media/a.png", note="[a](/no)", text="<a href=/c>")
    site.add_page("/b")
    assert [each[1] for each in broken(site)] == ["note", "text"]
    kinds = {"related": "reference", "photo": "media", "note": "text", "text": "html"}
    site.define("content-type", "page", fields=[{"name": name, "type": kind} for name, kind in kinds.items()])
    assert [each[1] for each in broken(site)] == ["related", "photo", "text"]
    assert site.core.links.of_page(site.admin, site.page("/b").id, "incoming").items[0].field == "related"


def test_an_answer_from_an_index_that_is_behind_says_so(site, monkeypatch):
    site.add_page("/a", body="[a](/gone)")
    site.add_page("/b")
    monkeypatch.setattr(indexing, "PATIENCE_SECONDS", 0.06)
    release = site.core.database.try_lock("links")
    report = site.core.links.broken(site.admin)
    assert (report.total, report.pending) == (0, 2)

    def ask(content):
        with pytest.raises(Conflict, match="still reading"):
            content.links_to("/a")

    site.stage(ask)
    release()
    site.core.links.catch_up(Cancellation())
    report = site.core.links.broken(site.admin, seconds=0)
    assert (report.total, report.pending) == (1, 0)


def test_a_page_that_changes_while_it_is_read_is_read_again(any_site, monkeypatch):
    site, outline_of = any_site, indexing.outline_of
    site.add_page("/a", body="[a](/old)")
    purged = site.add_page("/b", body="[a](/old)")

    def meanwhile(page, layout):
        if site.page("/a").version == 1:
            site.edit("/a", body="[a](/new)")
            site.core.bin.purge(site.admin, [site.core.bin.put(site.admin, purged.id).id])
        return outline_of(page, layout)

    monkeypatch.setattr(indexing, "outline_of", meanwhile)
    assert [link.target for link in site.core.links.broken(site.admin, seconds=60).items] == ["/new"]


def test_odd_values_stop_neither_the_index_nor_a_report(any_site):
    long = "".join(chr(0x20000 + n * 37) for n in range(1500))
    fields = {
        "permalink": long,
        "slug": "..",
        "url": 5,
        "aliases": [{}, long, "%00"],
        "redirect_to": ["", "#"],
    }
    page = any_site.add_page("/index", body=f"[a](/{long}) [b](/{'x' * 3000}) [c](/{long[:590]})", **fields)
    assert any_site.core.links.broken(any_site.admin).pending == 0
    assert any_site.core.links.of_page(any_site.admin, page.id, "outgoing").total == 3


def test_an_endless_entity_is_text(site, caplog):
    entity = "&#" + "9" * 5000 + ";"
    site.add_page("/a", body=f'<a id="{entity}">x</a> <a id="b&amp;c">x</a> [a](#b&c) [b](/gone)')
    assert [link.target for link in site.core.links.broken(site.admin).items] == ["/gone"]
    assert "could not be read" not in caplog.text


@pytest.mark.parametrize(("reader", "left"), [("outline_of", ["/b"]), ("claims", ["/b", "/bad"])])
def test_a_page_that_cannot_be_read_is_logged_and_stops_nothing(site, monkeypatch, caplog, reader, left):
    read = getattr(indexing, reader)

    def failing(page, *rest):
        if page.title == "Bad":
            raise ValueError("unreadable")
        return read(page, *rest)

    monkeypatch.setattr(indexing, reader, failing)
    site.add_page("/bad", title="Bad", body="[a](/gone)")
    site.add_page("/b", body="[a](/bad) [b](/gone)")
    assert [each[0] for each in broken(site)] == left
    assert "/bad could not be read" in caplog.text
    assert [link.path for link in site.core.links.move(site.admin, "/bad", "/worse").broken] == ["/b"]
