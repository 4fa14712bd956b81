from datetime import UTC, datetime

import pytest

from copydesk_plugins.wordpress.exports import decoding
from support.wordpress import item, wxr

BODY = (
    '<!-- wp:card {"t":"\\u003cb\\u003e"} /-->\n[gallery ids="1,2"] C:\\new “café”\u00a0&nbsp;&amp; a & b\n'
    '<script>x[y[0]]>1</script><![CDATA[ <!DOCTYPE x [<!ENTITY e "v">]> &e; </rss>\n'
)
CLEAN = wxr(item(1, body=BODY, title="Fuß“ &amp; é"), item(2, "b"))


@pytest.fixture
def load(site, tmp_path):
    def load(content, root="/"):
        file = tmp_path / "export.xml"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return site.core.source_files.import_from(site.admin, file, root)

    return load


def meta(key, value):
    return (
        f"<wp:postmeta><wp:meta_key>{key}</wp:meta_key><wp:meta_value>{value}</wp:meta_value></wp:postmeta>"
    )


def page(post_id, slug, parent=0, **rest):
    return item(post_id, slug, post_type="page", post_parent=parent, **rest)


def test_a_post_and_its_picture_come_in_whole(site, load):
    about = (
        "<link>https://example.org/a/</link><dc:creator>jo</dc:creator><excerpt:encoded>Short.</excerpt:encoded>"
        '<category domain="category">R&amp;amp;D</category><category domain="post_tag">b</category>'
        '<category domain="post_tag">A</category><category domain="post_format">Aside</category>'
        "<wp:comment><wp:comment_content>Hi</wp:comment_content></wp:comment>" + meta("_thumbnail_id", 2)
    )
    author = "<wp:author_login>jo</wp:author_login><wp:author_display_name>Jo Li</wp:author_display_name>"
    dates = {"post_date": "2020-01-02 04:00:00", "post_date_gmt": "2020-01-02 03:00:00"}
    picture = meta("_wp_attachment_image_alt", "A cat") + "<excerpt:encoded>Tom</excerpt:encoded>"
    url = "https://example.org/cat.JPG"
    report = load(
        wxr(
            f"<wp:author>{author}</wp:author>",
            item(1, body=BODY, more=about, **dates),
            item(2, "cat", "Long.", more=picture, post_type="attachment", attachment_url=url, post_parent=1),
        ),
        "/blog",
    )
    assert (report.error, report.warnings) == (None, [])
    assert site.pages() == {
        "/blog/posts/a": {
            "title": "A",
            "body": BODY,
            "description": "Short.",
            "categories": ["R&D"],
            "tags": ["A", "b"],
            "featured_media": "/blog/media/cat",
            "status": "publish",
            "date": "2020-01-02T04:00:00",
            "author": "Jo Li",
            "permalink": "https://example.org/a/",
        },
        "/blog/media/cat": {
            "title": "A",
            "alt": "A cat",
            "caption": "Tom",
            "description": "Long.",
            "url": url,
            "media_type": "image/jpeg",
        },
    }
    post = site.page("/blog/posts/a")
    assert (post.type, post.published_at) == ("post", datetime(2020, 1, 2, 3, tzinfo=UTC))
    assert site.page("/blog/media/cat").type == "media"
    assert site.edit("/blog/posts/a", tags='["x"]', other=1).fields["tags"] == ["x"]


def test_every_status_is_listed_and_only_publish_is_published(site, load):
    names = ["publish", "future", "draft", "pending", "private", "trash", "pitch", "auto-draft"]
    dates = {"post_date": "0000-00-00 00:00:00", "post_date_gmt": "2999-01-01 00:00:00"}
    load(wxr(*(item(n, name, status=name, **dates) for n, name in enumerate(names, 1))))
    statuses = {fields["status"]: site.page(path).status for path, fields in site.pages().items()}
    assert statuses == dict.fromkeys(names, "draft") | {"publish": "published", "future": "scheduled"}
    assert not any("date" in fields for fields in site.pages().values())


def test_a_password_protects_and_is_not_kept(site, load):
    load(wxr(item(1, post_password="open-sesame"), item(2, "b", post_password="")))
    assert [site.page(path).protected for path in ("/posts/a", "/posts/b")] == [True, False]
    assert not any(b"open-sesame" in f.read_bytes() for f in site.core.config.home.rglob("*") if f.is_file())


def test_paths_follow_the_hierarchy_whatever_its_faults(load):
    pages = {
        "/about/team": page(1, "team", 2),
        "/about": page(2, "about"),
        "/about-2": page(3, "about"),
        "/επί/日本": page(4, "日本", 5),
        "/επί": page(5, "%ce%b5%cf%80%ce%af"),
        "/page-6": page(6, ""),
        "/orphan": page(7, "orphan", 999),
        "/y/x": page(8, "x", 9),
        "/x/y": page(9, "y", 8),
        "/self": page(10, "self", 10),
        "/" + "é" * 100: page(11, "%c3%a9" * 300),
        "/-etc-b-": page(12, "..%2fetc%5cb%ce"),
        "/old__trashed": page(13, "old__trashed", status="trash"),
        "/old/kept": page(14, "kept", 13),
        "/posts/about": item(15, "about", post_parent=2),
    }
    assert load(wxr(*pages.values())).created == list(pages)


def test_a_very_deep_tree_loses_no_page(load):
    report = load(wxr(*(page(n, f"level-{n}", n - 1) for n in range(1, 200))))
    assert (len(report.created), report.skipped) == (199, {})


def test_other_types_come_in_if_they_hold_content(site, load):
    kinds = ["recipe", "wp_block", "nav_menu_item", "revision", "wp_template", "shop_order"]
    report = load(wxr(*(item(n, post_type=kind) for n, kind in enumerate(kinds, 1))))
    assert [(path, site.page(path).type) for path in report.created] == [
        ("/recipe/a", "recipe"),
        ("/wp_block/a", "wp_block"),
    ]
    assert report.warnings == ["These post types hold plugins' records, and were left out: shop_order (1)."]


def test_posts_are_known_by_site_and_id(site, load):
    load(CLEAN)
    first = site.page("/posts/a")
    assert (load(CLEAN).unchanged, site.page("/posts/a")) == (2, first)
    assert load(wxr(item(1, "renamed"), home="http://www.Example.org/")).updated == ["/posts/renamed"]
    assert site.page("/posts/renamed").id == first.id
    assert load(wxr(item(2, "b"), home="https://example.org/other")).created == ["/posts/b-2"]
    assert len(site.pages()) == 3


def test_shared_and_missing_ids_lose_no_post(site, load):
    export = wxr(item(1), item(1), item(1, body="Other."), item("", "c", "Third."), item(0, "d", "Fourth."))
    assert load(export).warnings == [
        "Different posts have the same id: 1. Each was imported.",
        "Some paths were taken, so pages were numbered: /posts/a-2."
        " To keep two sites apart, put each under a path of its own.",
    ]
    assert [fields["body"] for fields in site.pages().values()] == ["Text.", "Other.", "Third.", "Fourth."]
    assert load(export).unchanged == 4


def test_the_first_version_of_the_format_is_read(site, load):
    terms = '<category>News</category><category domain="tag">t</category>'
    undeclared = "<atom:link/><excerpt:encoded>Short.</excerpt:encoded>"
    load(wxr(item(1, more=terms + undeclared), version="1.0").replace("xmlns:excerpt", "unused"))
    fields = site.page("/posts/a").fields
    assert (fields["categories"], fields["tags"], fields["description"]) == (["News"], ["t"], "Short.")


SAVED = {
    "blank lines": b"\n \n" + CLEAN.encode(),
    "php": b"<br />\n<b>Warning</b>: a < b in <b>x.php</b><br />\n" + CLEAN.encode() + b"<b>Notice</b> & so",
    "comment": CLEAN.replace("\n<rss", "<!-- <rss > & -->\n<!DOCTYPE rss>\n<rss", 1).encode(),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "prefix": CLEAN.replace("<wp:", "<n:").replace("</wp:", "</n:").replace("xmlns:wp", "xmlns:n").encode(),
    "entity": CLEAN.replace("&amp; é", "& &eacute;").encode(),
    "latin-1": CLEAN.replace("UTF-8", "ISO-8859-1").encode("cp1252"),
    "misdeclared": CLEAN.replace("UTF-8", "windows-1251").encode(),
    "declared": CLEAN.replace("UTF-8", "macintosh").encode("mac-roman"),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")},
}


@pytest.mark.parametrize("chunk_bytes", [7, decoding.CHUNK_BYTES])
def test_however_it_was_saved_it_reads_the_same(site, load, monkeypatch, chunk_bytes):
    monkeypatch.setattr(decoding, "CHUNK_BYTES", chunk_bytes)
    load(CLEAN)
    assert site.page("/posts/a").fields["body"] == BODY
    assert site.page("/posts/a").title == "Fuß“ & é"
    reports = {name: load(content) for name, content in SAVED.items()}
    assert {name: r.error or r.unchanged for name, r in reports.items()} == dict.fromkeys(SAVED, 2)


def test_what_xml_forbids_is_kept(site, load):
    load(
        wxr(item(1, body="a\x0bb\x00\ufdd0000b\uffff", title="&#11;&#xD800;&bogus; <em>b</em> &#xfdd0;0041"))
    )
    assert site.page("/posts/a").fields["body"] == "a\x0bb\ufdd0000b\uffff"
    assert site.page("/posts/a").title == "\x0b&#xD800;&bogus; <em>b</em> \ufdd00041"


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
BROKEN = {
    "It breaks off at line 8": CLEAN[:-60],
    "Line 5 is not sound XML: mismatched tag": wxr(item(1), item(2, title="<b>")),
    "Line 5 holds bytes that are not utf-8": wxr(item(1, title="éé"), item(2))
    .encode()
    .replace(b">A", b">\xe9"),
    "Line 5 holds binary data": wxr(item(1), item(2, title="Добро пожаловать")).encode("cp1251"),
    "declares XML entities": f'<!DOCTYPE rss [<!ENTITY e0 "ha">{LAUGHS}]>' + wxr(item(1, title="&e12;"))[40:],
    "more posts follow": CLEAN + CLEAN,
    "nested more than": wxr(item(1, title="<a>" * 500)),
    "It is a feed": "<rss><channel><item><title>A</title></item></channel></rss>",
    "not a WordPress export": "<urlset></urlset>",
    "It is not a": "",
}


def test_a_broken_file_imports_nothing_and_says_where(site, load):
    for reason, content in BROKEN.items():
        assert reason in load(content).error
    assert site.pages() == {}


def test_no_export_is_written(site, tmp_path):
    site.add_page("/a")
    assert "writes none" in site.core.source_files.export_to(site.admin, tmp_path / "new.xml").error
