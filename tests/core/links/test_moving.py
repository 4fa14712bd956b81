import pytest

from copydesk import Conflict, Forbidden, InvalidInput, NotFound
from support.site import read_tree, write_tree


def added(site, path, new_path):
    before = site.page(path).fields
    site.core.links.move(site.admin, path, new_path, redirect=True)
    return {name: value for name, value in site.page(new_path).fields.items() if before.get(name) != value}


@pytest.mark.parametrize(
    ("others", "path", "fields", "wanted"),
    [
        ({}, "/a/b", {}, {"redirect_from": ["/a/b/"]}),
        ({}, "/a/index", {"redirect_from": "/z/"}, {"redirect_from": ["/z/", "/a/"]}),
        ({"/x": {"redirect_from": ["/y.html"]}}, "/a/b", {}, {"redirect_from": ["/a/b.html"]}),
        ({"/x": {"aliases": ["/y"]}}, "/a/b", {}, {"aliases": ["/a/b"]}),
        ({"/x": {"aliases": ["Another name"]}}, "/a/c#", {}, {"redirect_from": ["/a/c%23/"]}),
        ({"/content/_index": {}}, "/content/A/B c", {}, {"aliases": ["/a/b-c/"]}),
        ({"/_index": {}}, "/a/b", {"slug": "s"}, {"aliases": ["/a/s/"]}),
        ({"/docs/index": {}}, "/docs/a/b", {}, {"redirect_from": ["/a/b/"]}),
        ({"/docs/index": {}, "/index": {}}, "/docs/a/b", {}, {"redirect_from": ["/docs/a/b/"]}),
        ({}, "/docs/01-a/02-b", {}, {"redirect_from": ["/docs/a/b/"]}),
        ({}, "/_posts/2020-03-05-b", {"categories": "News"}, {"redirect_from": ["/news/2020/03/05/b.html"]}),
        ({}, "/a/b", {"permalink": "/fixed/"}, {}),
    ],
)
def test_a_redirect_takes_the_form_that_the_site_uses(site, leads, others, path, fields, wanted):
    for other, its_fields in (others | {path: fields}).items():
        site.add_page(other, **its_fields)
    assert added(site, path, "/new/place") == wanted
    for [*_, address] in wanted.values():
        assert leads("/from", address) == "/new/place"


def test_moving_back_leaves_no_redirect_from_the_pages_own_address(site):
    site.add_page("/a")
    added(site, "/a", "/b")
    assert added(site, "/b", "/a") == {"redirect_from": ["/b/"]}
    site.add_page("/c/index")
    assert added(site, "/c/index", "/c/README") == {}


def test_a_move_names_what_it_breaks_and_its_redirect_can_follow(any_site):
    site = any_site
    site.add_page("/a/b", body="[stays](b/c.md) [breaks](d.md) [was broken](no.md)")
    site.add_page("/a/b/c", body="[stays](../) [turns](../../d/)")
    site.add_page("/a/d", body="[url](/a/b/c/#top) [file](b.md)")
    site.add_page("/x/d")
    before = site.page("/a/b").fields
    move = site.core.links.move(site.admin, "/a/b", "/x/b")
    assert [(link.path, link.target, link.suggestion) for link in move.broken] == [
        ("/a/d", "/a/b/c/#top", "/x/b/c#top"),
        ("/a/d", "b.md", "/x/b"),
        ("/x/b", "d.md", "/a/d"),
        ("/x/b/c", "../../d/", "/a/d"),
    ]
    assert (site.page("/x/b").fields, move.redirects) == (before, 0)
    assert site.core.content.versions(site.admin, move.pages[0].id).items[0].action == "content.edit"
    for redirects in 2, 0:
        assert site.core.links.move(site.admin, "/a/b", "/x/b", redirect=True).redirects == redirects
    assert [link.target for link in site.core.links.broken(site.admin, "/a").items] == ["b.md"]


def test_a_move_is_refused_whole(site):
    page = site.add_page("/news/a")
    for path in "/news/a/b", "/news/x/b", "/hr/b":
        site.add_page(path)
    editor, viewer = site.add_user("editor", content_roots=["/news"]), site.add_user("viewer", "viewer")
    before = site.pages()
    for actor, path, new_path, error in [
        (viewer, "/news/a", "/news/y", Forbidden),
        (editor, "/news/a", "/hr/a", Forbidden),
        (editor, "/hr/b", "/news/b", Forbidden),
        (editor, "/news/a", "/news/x", Conflict),
        (editor, "/news/a", "/news/a/c", InvalidInput),
        (editor, "/news/never", "/news/a", NotFound),
    ]:
        with pytest.raises(error):
            site.core.links.move(actor, path, new_path, redirect=True)
    with pytest.raises(Conflict, match="version"):
        site.core.links.move_page(editor, page.id, 9, "/news/y", redirect=False)
    assert site.pages() == before


def test_a_staged_redirect_goes_with_its_move_and_is_undone(site, tmp_path):
    files = {"a.md": "---\ntitle: A # kept\n---\nText.\n", "a/b.md": "---\ntitle: B\n---\nMore.\n"}
    site.core.folders.import_from(site.admin, write_tree(tmp_path / "in", files))
    set_id = site.stage(
        lambda c: c.move("/a", "/via", redirect=True), lambda c: c.move("/via", "/z", redirect=True)
    )
    move = next(change for change in site.changes(set_id) if change.after == "/z/b")
    assert [c.after for c in site.sets.leave_out(site.admin, set_id, move.id)] == ["/z/b", ["/a/b/"]]
    assert len(site.sets.leave_out(site.admin, set_id, move.id, False)) >= 2
    site.sets.apply(site.admin, set_id)
    site.core.folders.export_to(site.admin, tmp_path / "moved")
    assert (
        read_tree(tmp_path / "moved")["z.md"] == "---\ntitle: A # kept\nredirect_from:\n  - /a/\n---\nText.\n"
    )
    site.sets.undo(site.admin, set_id)
    site.core.folders.export_to(site.admin, tmp_path / "undone")
    assert read_tree(tmp_path / "undone") == files


def test_a_type_without_the_field_gets_its_redirect_and_a_new_page_none(site):
    site.define("content-type", "event", fields=[{"name": "title"}])
    site.core.content.create(site.admin, "/a/fair", {}, type="event")
    site.sets.apply(
        site.admin, site.stage(lambda c: (c.create("/a/new", {}), c.move("/a", "/b", redirect=True)))
    )
    assert site.pages() == {"/b/fair": {"body": "", "redirect_from": ["/a/fair/"]}, "/b/new": {"body": ""}}


def test_a_run_sees_links_as_it_has_staged_them(any_site):
    site, seen = any_site, {}
    site.add_page("/a", body="[1](/b#new) [2](/made) [3](/c) [4](/d) [5](/old)")
    for path in "/b", "/c", "/d", "/e", "/f":
        site.add_page(path, body="[a](/a)" * (path in ("/b", "/c")))

    def edit(content):
        content.set_field("/b", "body", "# New")
        content.create("/made", {"body": "[a](a.md)"})
        content.delete("/c")
        content.move("/d", "/moved")
        content.set_field("/e", "aliases", ["/old"])
        content.set_field("/f", "body", "[a](/a/)")
        look(content, "in its step")

    def look(content, when="later"):
        seen[when] = (
            [link.status for link in content.links("/a")],
            [link.path for link in content.links_to("/a")],
        )

    site.stage(edit, look)
    wanted = ["ok", "ok", "broken", "broken", "ok"], ["/f", "/made"]
    assert seen == {"in its step": wanted, "later": wanted}
