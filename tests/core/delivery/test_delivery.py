"""What the public gets of a site, on both databases."""

import io
from datetime import timedelta

import pytest

from copydesk import InvalidInput, NotFound
from copydesk.cancellation import Cancellation
from copydesk.content import publishing
from copydesk.delivery import service
from copydesk.delivery.presenting import Reader
from copydesk.media.service import Upload
from copydesk.values import now
from support.sources import Elsewhere


def reader(language=None):
    return Reader(language=language, file_url=lambda path: f"files:{path}")


class Public:
    def __init__(self, site, **rules):
        self.site, self.delivery = site, site.core.delivery
        site.set_policy(delivery={"paths": ["/news", "/media"]} | rules)

    def add(self, path, type="page", **fields):
        self.site.core.content.create(self.site.admin, path, fields, type=type)
        return self.publish(path)

    def publish(self, path, at=None):
        return self.site.core.publishing.publish(self.site.admin, [self.site.page(path).id], at)[0]

    def move(self, *how):
        self.site.sets.apply(self.site.admin, self.site.stage(lambda content: content.move(*how)))

    def leads_to(self, path):
        self.site.core.links.catch_up(Cancellation())
        try:
            return self.page(path).path
        except NotFound as error:
            return error.path if isinstance(error, service.Moved) else None

    def page(self, path, language=None):
        return self.delivery.page(path, reader(language))

    def paths(self, **selection):
        found = self.delivery.listing(reader(), **selection)
        assert found.total == len(found.items)
        return [page.path for page in found.items]

    def titles(self):
        return {page.path: page.fields["title"] for page in self.delivery.listing(reader()).items}


@pytest.fixture
def public(any_site):
    return Public(any_site)


def test_only_the_published_version_is_served(any_site, public):
    published = public.add("/news/a", title="Out", body="Old.")
    any_site.edit("/news/a", title="Embargoed", body="New.", extra=1)
    page = public.page("news/a/")
    assert (page.version, page.published_at) == (1, published.published_at)
    assert page.fields == {"title": "Out", "body": "Old."}
    assert public.delivery.listing(reader()).items == [page]
    public.publish("/news/a")
    assert public.titles() == {"/news/a": "Embargoed"}


def test_what_is_hidden_is_like_what_is_missing_and_is_not_counted(any_site, public):
    site, core, admin = any_site, any_site.core, any_site.admin
    public.add("/news/shown")
    public.add("/newsletter")
    site.add_page("/news/draft")
    site.add_page("/news/later")
    public.publish("/news/later", now() + timedelta(days=1))
    core.publishing.unpublish(admin, [public.add("/news/withdrawn").id])
    core.bin.put(admin, public.add("/news/binned").id)
    core.content.create(admin, "/news/private", {}, "private")
    public.add("/news/was-locked", password="x")
    site.edit("/news/was-locked", password="")
    public.add("/news/now-locked")
    site.edit("/news/now-locked", password="x")
    knowledge, far = Elsewhere(site, "knowledge"), Elsewhere(site, root="/news/far")
    knowledge.put("k", "/news/known", status="published")
    far.put("open", status="published")
    far.put("protected", status="published")
    assert (knowledge.pulled().created, len(far.pulled().created)) == (["/news/known"], 2)
    far.put("protected", protected=True)
    far.pulled()

    assert public.paths() == ["/news/far/open", "/news/shown"]
    assert public.paths(under="/newsletter") == []
    names = "missing draft later withdrawn binned private was-locked now-locked known far/protected"
    for path in ["/newsletter", *(f"/news/{name}" for name in names.split())]:
        for read in public.page, public.delivery.file:
            with pytest.raises(NotFound, match=r"^Nothing is published at that path\.$"):
                read(path)


def test_any_password_that_is_not_blank_hides_a_page(public):
    locks = [{"password": value} for value in ("x", 1234, 0, True, ["x"], {"a": 1}, "[]", "null")]
    locks += [{"Password": "x"}, {"password@de": "x"}, {"password": "", "PASSWORD": "x"}]
    blanks = [{"password": value} for value in ("", " \t\n", None, [], {})]
    blanks += [{"passwords": "x"}, {"body": '"password": "x"'}, {"form": {"password": "x"}}]
    for number, fields in enumerate(blanks + locks):
        public.add(f"/news/{number:02}", **fields)
    assert public.paths() == [f"/news/{number:02}" for number in range(len(blanks))]
    assert public.page("/news/00").fields == {"body": ""}


def test_a_page_comes_back_from_the_bin_and_goes_for_good(any_site, public):
    core, admin, page = any_site.core, any_site.admin, public.add("/news/a")
    core.bin.put(admin, page.id)
    core.bin.restore(admin, page.id)
    assert public.paths() == ["/news/a"]
    core.bin.put(admin, page.id)
    core.bin.purge(admin, [page.id])
    assert public.paths() == []


def test_a_scheduled_version_takes_over_on_time_without_a_worker(any_site, public, monkeypatch):
    at = now() + timedelta(hours=1)
    public.add("/news/a", title="Before")
    any_site.edit("/news/a", title="After")
    any_site.add_page("/news/b", title="New")
    for path in "/news/a", "/news/b":
        public.publish(path, at)
    any_site.edit("/news/a", title="Draft")
    assert public.titles() == {"/news/a": "Before"}
    for module in service, publishing:
        monkeypatch.setattr(module, "now", lambda: at)
    early = public.delivery.listing(reader())
    assert public.titles() == {"/news/a": "After", "/news/b": "New"}
    any_site.core.publishing.publish_due(any_site.admin)
    assert (any_site.page("/news/b").status, public.delivery.listing(reader())) == ("published", early)


def test_a_move_shows_once_it_is_published_but_leaving_the_subtrees_hides_at_once(public):
    for path in "/news/a", "/news/b", "/internal/c":
        public.add(path, title=path)
    public.move("/news/a", "/news/codename")
    public.move("/news/b", "/internal/b")
    public.move("/internal/c", "/news/c")
    assert public.paths() == ["/news/a"]
    for path in "/news/codename", "/news/c":
        public.publish(path)
    assert public.paths() == ["/news/c", "/news/codename"]


@pytest.mark.parametrize("folder", ["/news", "/content/news"])
def test_an_old_path_leads_on_once_its_redirect_is_published(any_site, folder):
    public = Public(any_site, paths=[folder])
    old, new = f"{folder}/old", f"{folder}/new"
    public.add(old)
    public.move(old, new, True)
    assert (public.leads_to(old), public.leads_to(new)) == (old, None)
    page = public.publish(new)
    assert public.leads_to(old) == new
    any_site.add_page(old)
    assert public.leads_to(old) == new
    any_site.core.publishing.unpublish(any_site.admin, [page.id])
    assert public.leads_to(old) is None


def test_no_redirect_tells_of_a_draft_or_a_hidden_page(site):
    public = Public(site)
    site.add_page("/news/codename")
    public.move("/news/codename", "/news/a")
    site.edit("/news/a", redirect_from=["/news/older.html"])
    public.publish("/news/a")
    site.edit("/news/a", redirect_from=["/news/older.html", "/news/planned"])
    public.add("/internal/b", redirect_from=["/news/b"])
    public.add("/news/locked", aliases=["/news/c"], password="x")
    assert {public.leads_to(f"/news/{name}") for name in ("codename", "planned", "b", "c")} == {None}
    assert public.leads_to("/news/older") == public.leads_to("/news/older.html") == "/news/a"
    assert Public(site, hiddenFields=["redirect_from"]).leads_to("/news/older") is None


def test_one_path_has_one_page(any_site, public):
    public.add("/news/a", title="First")
    public.move("/news/a", "/news/b")
    any_site.add_page("/news/a", title="Second")
    assert public.titles() == {"/news/a": "First"}
    public.publish("/news/a")
    assert (public.paths(), public.titles()) == (["/news/a"], {"/news/a": "Second"})
    public.move("/news/a", "/news/c")
    assert public.paths() == ["/news/a"]


def test_lists_go_by_subtree_type_and_page(any_site, public):
    any_site.define("content-type", "BlogPost", allowsOtherFields=True)
    for path in "/news", "/news/a", "/news/a/b", "/news/ab", "/other":
        public.add(path, "blogpost" if path.startswith("/news/a") else "page")
    assert public.paths(under="news/a") == ["/news/a", "/news/a/b"]
    assert public.paths(type="BLOGPOST", under="/news") == ["/news/a", "/news/a/b", "/news/ab"]
    assert public.paths(type="unknown") == []
    part = public.delivery.listing(reader(), skip=1, take=2)
    assert (part.total, [page.path for page in part.items]) == (4, ["/news/a", "/news/a/b"])
    any_site.set_policy(delivery={"paths": ["/"]})
    assert public.paths(type="page") == ["/news", "/other"]


def test_paging_runs_across_subtrees_that_nest_and_interleave(any_site):
    public = Public(any_site, paths=["/a/b", "/é", "/a-b", "/a"])
    shown = ["/a", "/a-b", "/a-b/c", "/a/b", "/a/b/c", "/a/z", "/é"]
    for path in *shown, "/a b", "/a0":
        public.add(path)
    for skip, take in (0, 0), (0, 9), (1, 3), (4, 3), (7, 1):
        part = public.delivery.listing(reader(), skip=skip, take=take)
        assert (part.total, [page.path for page in part.items]) == (7, shown[skip : skip + take])


def test_languages_fall_back_and_hidden_fields_stay_hidden_in_all(site):
    public = Public(site, hiddenFields=["Notes "])
    fields = {
        "title": "Bike",
        "title@de": "Fahrrad",
        "title@de-CH": "Velo",
        "body": "Ride.",
        "body@de": "Fahr.",
    }
    public.add("/news/a", **fields, **{"notes": "x", "NOTES@fr": "x", "notes@DE": "x"})
    assert public.page("/news/a").languages == ["de", "de-CH"]
    assert public.page("/news/a", "de-CH").fields == {"title": "Velo", "body": "Fahr."}
    assert public.page("/news/a", "fr").fields == {"title": "Bike", "body": "Ride."}


def test_references_and_media_show_only_what_is_delivered(any_site, public):
    site, admin = any_site, any_site.admin
    declared = [
        {"name": "related", "type": "reference", "multiple": True},
        {"name": "author", "type": "reference", "variesByLanguage": True},
        {"name": "images", "type": "media", "multiple": True},
    ]
    site.define("content-type", "post", fields=declared)
    for name in "map.png", "draft.png":
        site.core.media.upload(admin, Upload(name=name, alt="A map"), io.BytesIO(b"png"))
    site.edit("/media/map.png", **{"alt@de": "Eine Karte"})
    image, other = public.publish("/media/map.png"), public.add("/news/other", title="Other")
    remote = public.add("/media/far.png", "media", url="https://example.org/far.png")
    site.edit("/news/other", title="Embargoed")
    site.edit("/media/map.png", **{"alt@de": "Embargoed"})
    public.add("/internal/ann")
    site.add_page("/news/draft")
    pointers = {
        "related": ["/news/draft", "/news/other", "/internal/ann"],
        "author": "/news/other",
        "author@de": "/internal/ann",
        "images": ["/media/draft.png", "/media/map.png", "/media/far.png"],
    }
    public.add("/news/a", "post", **pointers)
    assert public.page("/news/a", "de").fields == {
        "body": "",
        "related": [{"id": str(other.id), "path": "/news/other", "type": "page", "title": "Other"}],
        "author": None,
        "images": [
            {"id": str(image.id), "path": image.path, "type": "media", "title": "map"}
            | {"alt": "Eine Karte", "url": "files:/media/map.png"},
            {"id": str(remote.id), "path": remote.path, "type": "media", "title": None}
            | {"alt": "", "url": "https://example.org/far.png"},
        ],
    }
    assert public.page("/news/a").fields["author"]["title"] == "Other"
    assert public.delivery.file("/media/map.png")[1].read_bytes() == b"png"
    with pytest.raises(NotFound):
        public.delivery.file("/media/draft.png")


def test_a_field_that_became_a_reference_later_shows_nothing_of_its_own(site):
    public = Public(site)
    public.add("/news/a", one={"path": "/internal"}, many=[["/internal"], 7, "../internal", None])
    fields = [{"name": name, "type": "reference"} for name in ("one", "many")]
    site.define("content-type", "page", fields=fields)
    assert public.page("/news/a").fields == {"body": "", "one": None, "many": []}


def test_the_rules_are_checked_and_respelled(site):
    origins = ["HTTPS://Example.org:443/", "http://localhost:3000", "http://[::1]:80"]
    site.set_policy(delivery={"paths": ["news/", "/news"], "origins": origins})
    rules = site.core.delivery.rules()
    assert rules.paths == ["/news"]
    assert rules.origins == ["https://example.org", "http://localhost:3000", "http://[::1]"]
    for key, wrong in [
        *(("paths", path) for path in ("", "/news/*", "/../a")),
        *(("origins", origin) for origin in ("example.org", "null", "https://*.example.org", "https://a/b")),
        ("hiddenFields", " "),
        ("hidenFields", "notes"),
    ]:
        with pytest.raises(InvalidInput, match=f"delivery.{key}"):
            site.set_policy(delivery={key: [wrong]})
