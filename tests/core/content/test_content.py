import pytest

from copydesk import Conflict, Forbidden, InvalidInput, NotFound
from copydesk.content.selectors import matching


@pytest.fixture
def site(any_site):
    any_site.add_page("/news", title="News", body="What is new at the café.")
    any_site.add_page(
        "/news/fair", title="Spring fair", body="> The Office of\n> Words opens.", description=" "
    )
    any_site.add_page("/newsletter", title="Letter", body="WHO reads 図書館の案内?", description="Monthly.")
    return any_site


def found(site, query, actor=None):
    return [hit.path for hit in site.core.search.find(actor or site.admin, query)]


def test_an_edit_adds_a_version_and_a_stale_one_is_refused(site):
    page = site.page("/news")
    site.edit("/news", title="Latest", body="One\r\ntwo")
    with pytest.raises(Conflict, match="at version 2, not 1"):
        site.core.content.edit(site.admin, page.id, page.version, {"title": "Mine"})
    versions = site.core.content.versions(site.admin, page.id).items
    assert [(v.version, v.action, v.fields["title"]) for v in versions] == [
        (2, "content.edit", "Latest"),
        (1, "content.create", "News"),
    ]
    assert versions[0].fields["body"] == "One\ntwo"


def test_fields_keep_their_order_and_types(site):
    fields = {"body": "C:\\new “x”\u00a0😀", "z": 1.5, "a": [None, True, {"k": 10**20}]}
    site.add_page("/odd", **fields)
    assert list(site.page("/odd").fields.items()) == list(fields.items())


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("/", {}),
        ("/../x", {}),
        ("/a\\b", {}),
        ("/" + "x" * 300, {}),
        ("/a", {"body": 1}),
        ("/a", {"t": "\x00"}),
    ],
)
def test_what_could_not_be_a_file_is_refused(site, path, fields):
    with pytest.raises(InvalidInput):
        site.add_page(path, **fields)


def test_roots_bound_lists_search_and_edits(site):
    editor, content = site.add_user("ed", content_roots=["news/"]), site.core.content
    assert [page.path for page in content.listing(editor).items] == ["/news", "/news/fair"]
    assert found(site, "letter fair", editor) == ["/news/fair"]
    with pytest.raises(NotFound):
        content.edit(editor, site.page("/newsletter").id, 1, {"title": "Mine"})
    with pytest.raises(Forbidden, match="only work in /news"):
        content.create(editor, "/newsroom", {})


def test_a_private_space_is_its_owners_alone(site):
    editor, content = site.add_user("ed"), site.core.content
    diary = content.create(editor, "/news", {"body": "Secret café."}, "private")
    assert [hit.id for hit in site.core.search.find(editor, "secret", "private")] == [diary.id]
    assert found(site, "secret") == found(site, "secret", editor) == []
    with pytest.raises(NotFound):
        content.get(site.admin, diary.id)


def test_selectors(site):
    def paths(*selectors, limit=None):
        with site.core.database.read() as uow:
            return [page.path for page in matching(uow, site.admin.reach(), selectors, limit)]

    assert (
        paths("all", limit=2)
        == paths("under:/news")
        == paths("missing:description")
        == ["/news", "/news/fair"]
    )
    assert paths("contains:Office of Words") == paths("under:news", "not:search:cafe") == ["/news/fair"]
    assert paths("contains:office") == paths("not:type:page") == []
    with pytest.raises(InvalidInput, match="'undr:/news' is not a selector"):
        paths("undr:/news")
