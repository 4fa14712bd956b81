"""Against a real WordPress. These are one file, so that it is started once."""

from datetime import UTC, datetime
from uuid import UUID

import pytest

from copydesk.cancellation import Cancellation
from copydesk.testing import call
from copydesk_plugins.wordpress.live import paging
from support import wordpress
from support.site import Desk


def blocks(*paragraphs):
    return "\n\n".join(f"<!-- wp:paragraph -->\n<p>{text}</p>\n<!-- /wp:paragraph -->" for text in paragraphs)


EMBED = (
    '<iframe src="/map"></iframe> <!-- wp:card {"t":"\\u003cb\\u003e"} /--> C:\\new\u00a0😀 [gallery ids="1"]'
)
PICTURE = """$id = wp_insert_attachment(['post_title' => 'Cat', 'post_excerpt' => 'Tom',
    'post_content' => 'Long.', 'post_mime_type' => 'image/png'], 'cat.png');
    update_post_meta($id, '_wp_attachment_image_alt', 'A cat'); echo $id;"""
RECIPES = """add_action('init', function () {
    register_post_type('recipe', ['public' => true, 'show_in_rest' => true, 'rest_base' => 'dishes']);
    register_post_type('memo', ['public' => true]);
});"""


@pytest.fixture(scope="module")
def server():
    with wordpress.running("--subfolder", "blog") as started:
        started.editor = started.account("editor")
        yield started


@pytest.fixture
def wp(server):
    server.empty()
    return server


class Link:
    """Copydesk's side, connected with an editor's account."""

    def __init__(self, site, wp):
        self._site, self._wp, self._sources = site, wp, site.core.sources

    def connect(self, account=None, **definition):
        username, password = account or self._wp.editor
        settings = {"url": self._wp.url, "username": username, "password": password}
        self._site.define("source", "blog", type="wordpress", settings=settings, **definition)
        return self._sources.pull(self._site.admin, "blog")

    def pull(self):
        return _sound(self._sources.pull(self._site.admin, "blog"))

    def push(self):
        return _sound(self.try_push())

    def try_push(self):
        return self._sources.push(self._site.admin, "blog")

    def agent(self, tool, **arguments):
        """Have an agent make one change, apply that, and return the change set's id."""
        self._site.model.script(call(tool, **arguments), "Done.")
        run = self._site.run("assistant", "Do it.")
        self._site.apply(run)
        return UUID(run["changeSetId"])

    def undo(self, change_set):
        self._site.sets.undo(self._site.admin, change_set)
        return self.push()

    def is_settled(self):
        self._wp.writes()
        pulled, _ = self.pull(), self.push()
        return not (pulled.created or pulled.updated or pulled.deleted or self._wp.writes())


def _sound(report):
    assert (report.error, report.conflicts, report.skipped) == (None, [], {})
    return report


@pytest.fixture
def link(site, wp):
    return Link(site, wp)


def during_next_write(wp, code):
    """Run code after Copydesk has read a post, just before WordPress takes its write."""
    wp.php("update_option('armed', 1);")
    wp.plugin(
        """add_filter('rest_pre_dispatch', function ($result, $server, $request) {
            if ($request->get_method() === 'POST' && delete_option('armed')) { CODE }
            return $result;
        }, 10, 3);""".replace("CODE", code)
    )


def test_an_agent_and_a_person_edit_one_post_and_the_agent_is_undone(site, wp, link):
    post = wp.add("hours", blocks("We open at nine.", EMBED, "Parking is free."))
    link.connect()
    site.model.script(call("replace_text", path="/posts/hours", old="nine", new="ten"), "Done.")
    run = site.run("assistant", "We now open at ten.")
    wp.api("POST", f"posts/{post}", content=blocks("We open at nine.", EMBED, "Parking costs £2."))

    site.apply(run)
    report = site.core.sources.push_due(site.admin, Cancellation())["blog"]
    both = blocks("We open at ten.", EMBED, "Parking costs £2.")
    assert (report.updated, report.warnings) == (["/posts/hours"], [])
    assert wp.get(post)["content"] == site.page("/posts/hours").fields["body"] == both
    assert wp.writes() == [(f"/wp/v2/posts/{post}", {"content": both})]

    link.undo(UUID(run["changeSetId"]))
    theirs = blocks("We open at nine.", EMBED, "Parking costs £2.")
    assert wp.get(post)["content"] == site.page("/posts/hours").fields["body"] == theirs
    assert link.is_settled()


def test_an_export_and_the_live_site_agree(site, wp, link, tmp_path):
    wp.plugin(RECIPES)
    wp.php("$wp_rewrite->set_permalink_structure('/%year%/%postname%/'); update_option('gmt_offset', 2);")
    terms = {
        "categories": [wp.api("POST", "categories", name="R&D <é")["id"], 1],
        "tags": [wp.api("POST", "tags", name=name)["id"] for name in ("z's", "Ä")],
    }
    picture = int(wp.php(PICTURE))
    rich = f"{EMBED}\r\n]]> \x0b\r\nEnd"
    post = wp.add("rich", rich, title="Q&A <em>x</em>", excerpt="Short.", featured_media=picture, **terms)
    wp.add("日本", route="pages", parent=wp.add("about", route="pages", status="private"))
    wp.add("", status="draft", title="Nameless")
    wp.add("waiting", status="pending")
    wp.add("soon", status="future", date="2999-01-01T00:00:00")
    wp.add("locked", password="open-sesame")
    wp.add("soup", route="dishes")
    wp.add("footer", route="blocks")
    wp.api("DELETE", f"posts/{wp.add('gone')}")
    wp.php("wp_insert_post(['post_type' => 'memo', 'post_title' => 'Note', 'post_status' => 'publish']);")

    imported = site.core.source_files.import_from(site.admin, wp.export(tmp_path / "blog.xml"), "/b")
    assert len(imported.created) == 12
    exported = site.pages()
    site.edit("/b/posts/rich", body=exported["/b/posts/rich"]["body"].replace("End", "Fin"))
    report = link.connect(root="/b")
    assert (report.error, report.unchanged, report.created, report.deleted) == (None, 12, [], [])
    assert link.push().updated == ["/b/posts/rich"]
    assert wp.writes() == [(f"/wp/v2/posts/{post}", {"content": rich.replace("End", "Fin")})]

    wp.api("POST", f"posts/{post}", content=rich)
    with Desk(tmp_path / "other") as other:
        Link(other, wp).connect(root="/b")
        assert other.pages() == {path: exported[path] for path in exported if path != "/b/memo/note"}
        assert other.page("/b/posts/locked").protected
    assert exported["/b/posts/rich"]["featured_media"] == "/b/media/cat"


@pytest.mark.parametrize("revisions_kept", [-1, 2])
def test_an_edit_that_a_write_replaces_is_put_back(site, wp, link, revisions_kept):
    post = wp.add("race", blocks("One.", "Two."))
    link.connect()
    site.edit("/posts/race", body=blocks("One, ours.", "Two."))
    theirs = blocks("One.", "Two, theirs.")
    during_next_write(
        wp,
        f"""add_filter('wp_revisions_to_keep', fn() => {revisions_kept});
        wp_update_post(['ID' => {post}, 'post_content' => '{theirs}', 'post_title' => 'Theirs']);""",
    )
    assert "Their edit was put back" in link.push().warnings[-1]
    assert wp.get(post)["content"] == blocks("One, ours.", "Two, theirs.")
    assert site.page("/posts/race").fields["body"] == blocks("One, ours.", "Two, theirs.")
    assert site.page("/posts/race").title == "Theirs"


@pytest.mark.parametrize(
    "meanwhile",
    [
        "",
        "_wp_put_post_revision(['post_content' => 'Typing'] + get_post(ID, ARRAY_A), true);",
        "_wp_put_post_revision(get_post(ID));",
        "wp_update_post(['ID' => ID, 'post_title' => 'Theirs']);",
        "add_filter('wp_revisions_to_keep', '__return_zero');",
    ],
    ids=["nothing", "an autosave", "a revision of what was read", "another field", "revisions off"],
)
def test_other_revisions_are_not_taken_for_lost_edits(site, wp, link, meanwhile):
    post = wp.add("calm")
    wp.api("POST", f"posts/{post}", content="In a revision.")
    wp.php(f"$wpdb->update($wpdb->posts, ['post_content' => 'In none.'], ['ID' => {post}]);")
    link.connect()
    site.edit("/posts/calm", body="Ours.")
    during_next_write(wp, meanwhile.replace("(ID", f"({post}").replace("=> ID", f"=> {post}"))
    assert "put back" not in str(link.push().warnings)
    assert (len(wp.writes()), wp.get(post)["content"]) == (1, "Ours.")


def test_an_account_without_unfiltered_html_is_refused(site, wp, link):
    wp.add("map", EMBED)
    assert "'author' lacks the capability unfiltered_html" in link.connect(wp.account("author")).error
    assert site.pages() == {}


def test_so_is_one_whose_role_lists_it_in_vain(site, wp, link):
    post = wp.add("map", EMBED)
    link.connect()
    site.edit("/posts/map", title="Map of it")
    wp.plugin("define('DISALLOW_UNFILTERED_HTML', true);")
    assert "lacks the capability unfiltered_html" in link.try_push().error
    assert (wp.writes(), wp.get(post)["content"]) == ([], EMBED)


def test_a_wrong_password_is_explained(wp, link):
    assert "make an application password" in link.connect(("editor", "wrong")).error


def test_what_wordpress_makes_of_a_body_is_the_new_base(site, wp, link):
    post = wp.add("link")
    link.connect()
    site.edit("/posts/link", body='<a href="/x" target="_blank">X</a>')
    assert link.push().warnings == ["The source changed the body of /posts/link as it saved it."]
    assert 'rel="noopener"' in wp.get(post)["content"] == site.page("/posts/link").fields["body"]
    assert link.is_settled()


def test_a_push_that_breaks_halfway_finishes_when_repeated(site, wp, link):
    posts = [wp.add(slug) for slug in "abc"]
    link.connect()
    site.sets.apply(
        site.admin,
        site.stage(lambda content: [content.set_field(f"/posts/{slug}", "body", "New.") for slug in "abc"]),
    )
    wp.plugin(f"add_action('pre_post_update', fn($id) => $id == {posts[1]} ? no_such_function() : 0);")
    report = link.try_push()
    assert report.updated == ["/posts/a"]
    assert "WordPress answered 500: There has been a critical error" in report.error
    wp.plugin("")
    assert link.push().updated == ["/posts/b", "/posts/c"]
    assert [wp.get(post)["content"] for post in posts] == ["New."] * 3


@pytest.mark.parametrize("is_slug_taken", [False, True])
def test_a_new_post_whose_answer_is_lost_is_made_once(site, wp, link, is_slug_taken):
    link.connect()
    if is_slug_taken:
        wp.add("caf%c3%a9-fair", "Someone else's.")
    body = '# Fair\n\nCome <a href="/x" target="_blank">*along*</a>. [gallery ids="1"]'
    link.agent("create_content", path="/posts/Café – Fair", title="Fair", body=body, fields={"tags": ["Fun"]})
    wp.plugin("add_action('rest_after_insert_post', function () { http_response_code(502); exit('Lost'); });")
    assert "502" in link.try_push().error
    wp.plugin("")
    assert link.push().created == ["/posts/Café – Fair"]
    assert [route for route, _ in wp.writes()].count("/wp/v2/posts") == 1
    page = site.page("/posts/café-fair" + "-2" * is_slug_taken)
    assert (page.type, page.fields["status"], page.fields["tags"]) == ("post", "draft", ["Fun"])
    assert page.fields["body"] == (
        '<h1>Fair</h1>\n<p>Come <a href="/x" target="_blank" rel="noopener"><em>along</em></a>.'
        ' [gallery ids="1"]</p>'
    )


def test_a_new_page_goes_under_its_parent_or_waits_for_it(site, wp, link):
    about = wp.add("about", route="pages")
    link.connect()
    site.add_page("/about/team", title="Team", body=blocks("*Us*"))
    site.add_page("/nowhere/x", title="X")
    assert "no page at /nowhere" in link.try_push().skipped["/nowhere/x"]
    new = {"status": "draft", "slug": "team", "parent": about, "title": "Team", "content": blocks("*Us*")}
    assert wp.writes() == [("/wp/v2/pages", new)]


def test_new_pages_follow_their_slugs(site, wp, link):
    link.connect()
    site.add_page("/Über uns", title="Wir")
    site.add_page("/Über uns/Team", title="Team")
    link.push()
    assert list(site.pages()) == ["/über-uns", "/über-uns/team"]


def test_a_new_post_can_be_undone(site, wp, link):
    link.connect()
    change_set = link.agent("create_content", path="/posts/fair", title="Fair", body="Come *along*.")
    link.push()
    assert link.undo(change_set).deleted == ["/posts/fair"]


def test_a_move_and_its_undo(site, wp, link):
    home, about = wp.add("home", route="pages"), wp.add("about", route="pages")
    wp.add("team", route="pages", parent=about)
    link.connect()
    change_set = link.agent("move_content", path="/about", new_path="/home/мы")
    link.push()
    assert wp.writes() == [(f"/wp/v2/pages/{about}", {"slug": "%d0%bc%d1%8b", "parent": home})]
    assert list(site.pages()) == ["/home", "/home/мы", "/home/мы/team"]
    link.undo(change_set)
    assert wp.writes() == [(f"/wp/v2/pages/{about}", {"slug": "about", "parent": 0})]
    assert list(site.pages()) == ["/about", "/about/team", "/home"]
    assert link.is_settled()


def test_pages_below_a_move_follow_its_slug_if_the_source_is_preferred(site, wp, link):
    wp.add("team", route="pages", parent=wp.add("about", route="pages"))
    link.connect()
    link.agent("move_content", path="/about", new_path="/About Us")
    link.try_push()
    site.core.sources.pull(site.admin, "blog", "theirs")
    assert list(site.pages()) == ["/about-us", "/about-us/team"]
    assert link.is_settled()


@pytest.mark.parametrize("status", ["publish", "private", "pending", "future"])
def test_a_deleted_post_goes_to_the_trash_and_an_undo_restores_it(site, wp, link, status):
    post = wp.add("old", status=status, date=f"{2999 if status == 'future' else 2020}-01-01T00:00:00")
    wp.add("other")
    link.connect()
    before = site.page("/posts/old")
    change_set = link.agent("delete_content", path="/posts/old")
    assert (link.push().deleted, wp.get(post)["status"]) == (["/posts/old"], "trash")
    assert link.is_settled()
    assert link.undo(change_set).warnings == []
    assert (wp.get(post)["status"], wp.get(post)["slug"]) == (status, "old")
    after = site.page("/posts/old")
    assert (after.fields, after.status) == (before.fields, before.status)


def test_a_restored_post_says_how_to_get_its_comments_back(wp, link):
    post = wp.add("old")
    comment = wp.php(f"echo wp_insert_comment(['comment_post_ID' => {post}, 'comment_content' => 'Hi']);")
    link.connect()
    change_set = link.agent("delete_content", path="/posts/old")
    link.push()
    assert "move it to the trash in WordPress and restore it" in link.undo(change_set).warnings[0]
    cure = f"wp_trash_post({post}); wp_untrash_post({post}); echo wp_get_comment_status({comment});"
    assert wp.php(cure) == "approved"


def test_what_is_trashed_there_goes_to_the_bin_here(site, wp, link):
    post = wp.add("old")
    wp.add("other")
    link.connect()
    wp.api("DELETE", f"posts/{post}")
    assert link.pull().deleted == ["/posts/old"]
    wp.php(f"wp_untrash_post({post});")
    assert link.pull().created == ["/posts/old"]


def test_nothing_is_deleted_for_good(site, wp, link):
    post, picture = wp.add("a"), wp.php(PICTURE)
    wp.plugin("define('EMPTY_TRASH_DAYS', 0);")
    link.connect()
    for path in "/posts/a", "/media/cat":
        site.core.bin.put(site.admin, site.page(path).id)
    assert ["no trash for this" in reason for reason in link.try_push().skipped.values()] == [True, True]
    assert (wp.get(post)["status"], wp.get(picture, "media")["status"]) == ("publish", "inherit")


def test_publishing_follows_copydesks_status_and_not_the_field(site, wp, link):
    posts = {status: wp.add(status, status=status) for status in ("draft", "pending", "private")}
    link.connect()
    publishing, draft = site.core.publishing, [site.page("/posts/draft").id]
    for status in posts:
        site.edit(f"/posts/{status}", status="publish", title="New")
    link.push()
    assert [body for _, body in wp.writes()] == [{"title": "New"}] * 3

    publishing.publish(site.admin, draft, at=datetime(2999, 1, 1, 9, tzinfo=UTC))
    link.push()
    assert [wp.get(posts["draft"])[name] for name in ("status", "date_gmt")] == [
        "future",
        "2999-01-01T09:00:00",
    ]
    publishing.publish(site.admin, [*draft, site.page("/posts/private").id])
    assert "/posts/private stays private. Make it public in WordPress." in link.push().warnings
    assert [wp.get(post)["status"] for post in posts.values()] == ["publish", "pending", "private"]
    assert site.page("/posts/private").status == "draft"
    publishing.unpublish(site.admin, draft)
    link.push()
    assert wp.get(posts["draft"])["status"] == "draft"


def test_terms_pictures_and_alt_text(site, wp, link):
    picture, inline = int(wp.php(PICTURE)), '<img src="cat.png" alt="">'
    post, known = wp.add("a", inline), wp.api("POST", "tags", name="Salt & pepper")["id"]
    link.connect()
    site.edit("/media/cat", alt="A grey cat", caption="")
    link.push()
    assert wp.writes() == [(f"/wp/v2/media/{picture}", {"alt_text": "A grey cat", "caption": ""})]
    assert (wp.get(picture, "media")["alt_text"], wp.get(post)["content"]) == ("A grey cat", inline)

    site.edit("/posts/a", tags=["salt & Pepper"], categories=["Cats, big"], featured_media="/media/cat")
    link.agent("replace_text", path="/posts/a", old='alt=""', new='alt="Tom"')
    link.push()
    saved = wp.get(post)
    assert (saved["tags"], saved["featured_media"]) == ([known], picture)
    assert [wp.api("GET", f"categories/{each}")["name"] for each in saved["categories"]] == ["Cats, big"]
    assert saved["content"] == '<img src="cat.png" alt="Tom">'
    assert link.is_settled()
    site.edit("/posts/a", colour="red")
    assert (link.push().warnings, wp.writes()) == (
        ["The source has no place for the colour of /posts/a."],
        [],
    )


def test_paging_misses_no_post_while_others_are_deleted(site, wp, link, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_SIZE", 20)
    wp.php("foreach (range(1, 130) as $n) wp_insert_post(['post_title' => 'x', 'post_name' => \"p$n\"]);")
    wp.plugin(
        """add_filter('rest_post_query', function ($query) {
            if (($query['offset'] ?? 0) > 20 && add_option('thinned', 1)) {
                $first = ['post_status' => 'draft', 'orderby' => 'ID', 'order' => 'ASC', 'numberposts' => 25];
                foreach (get_posts($first) as $post) wp_delete_post($post->ID, true);
            }
            return $query;
        });"""
    )
    assert link.connect().created == [f"/posts/p{n}" for n in range(26, 131)]


def test_a_post_that_is_hidden_or_breaks_the_site_is_not_taken_for_deleted(site, wp, link):
    hidden, breaking, _ = (wp.add(slug) for slug in "abc")
    link.connect()
    wp.plugin(
        f"""add_filter('rest_post_query', fn($query) => ['post__not_in' => [{hidden}]] + $query);
        add_filter('the_excerpt', fn($text) => get_the_ID() == {breaking} ? no_such_function() : $text);"""
    )
    report = site.core.sources.pull(site.admin, "blog")
    assert (report.error, report.deleted, report.unchanged) == (None, [], 2)
    assert list(report.skipped) == [str(breaking)]


def test_a_site_that_prints_notices_and_bars_rest_route_still_works(site, wp, link):
    post = wp.add("a")
    wp.php("$wp_rewrite->set_permalink_structure('/%postname%/'); flush_rewrite_rules(false);")
    wp.plugin(
        """if (isset($_GET['rest_route'])) { http_response_code(403); exit('<html>Barred</html>'); }
        add_action('init', function () { echo "<br />\\n<b>Notice</b>: [x] is old<br />\\n"; });"""
    )
    report = link.connect()
    assert (report.error, report.created) == (None, ["/posts/a"])
    assert report.warnings == [
        "The site prints “Notice : [x] is old” around its answers. Turn PHP's display_errors off there."
    ]
    site.edit("/posts/a", title="New")
    link.push()
    wp.plugin("")
    assert wp.get(post)["title"] == "New"
