import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from copydesk.content.store import Sieve
from copydesk.content.tree import _children
from support.browser import button, link, serious_faults

PATHS = ["/a", "/a-b", "/a/x", "/a/y/z", "/b/100%", "/c"]


def titles(answer):
    return re.findall(r'<a class="title"[^>]*>(.*?)</a>', answer.text)


@pytest.fixture
def pages(site):
    for path in PATHS:
        site.add_page(path, title=f"T{path}", body=f"The <b>ladder</b> at {path}.")


@given(st.sets(st.lists(st.sampled_from(["a", "a-", "a0", "é"]), min_size=1, max_size=3).map("/".join)))
def test_children_are_counted_as_a_plain_count_does(names):
    paths = sorted(f"/{name}" for name in names)
    tops = {f"/{name.split('/')[0]}" for name in names}
    assert _children(paths, "/") == {top: sum(path.startswith(f"{top}/") for path in paths) for top in tops}


def test_a_folder_lists_its_folders_first_and_filters_at_any_depth(any_site):
    for path in PATHS:
        any_site.add_page(path, title=f"T{path}")
    any_site.core.publishing.publish(any_site.admin, [any_site.page(path).id for path in ("/a/x", "/c")])
    any_site.edit("/c", title="Later")
    tree = any_site.core.tree
    root = tree.folder(any_site.admin, "/", "site", 0, 3).children
    assert (root.total, [(n.path, n.below, bool(n.item)) for n in root.items]) == (
        4,
        [("/a", 2, True), ("/b", 1, False), ("/a-b", 0, True)],
    )
    for sieve, found in [
        (Sieve(text="%"), ["/b/100%"]),
        (Sieve(text="LATER"), ["/c"]),
        (Sieve(state="edited"), ["/c"]),
        (Sieve(state="published"), ["/a/x", "/c"]),
    ]:
        assert [node.path for node in tree.sifted(any_site.admin, "/", "site", sieve, 0, 9).items] == found


def test_an_editor_sees_only_their_roots(site, pages, client_for):
    site.add_user("ann", content_roots=["/a/y"])
    ann = client_for("ann")
    assert [titles(ann.get(f"/content?under={under}")) for under in ("/", "/a", "/a/y", "/b")] == [
        ["a"],
        ["y"],
        ["T/a/y/z"],
        [],
    ]
    assert titles(ann.get("/search?q=ladder")) == ["T/a/y/z"]
    assert (
        ann.post(
            "/content", data={"action": "bin", "id": [site.page(p).id for p in ("/a/y/z", "/c")]}
        ).status_code
        == 404
    )
    assert len(site.pages()) == len(PATHS)


def test_search_marks_the_words_and_a_path_opens_its_page(site, pages, client_for):
    admin = client_for("admin")
    assert "<mark>ladder</mark>" in admin.get("/search?q=ladder").text
    assert admin.get("/search?q=/a/x").location == f"/content/{site.page('/a/x').id}"
    assert "Nothing was found" in admin.get("/search?q=(zebra*").text


def test_an_upload_says_how_far_it_came(site, client_for):
    admin = client_for("admin")
    files = [(io.BytesIO(b"x"), name) for name in ("map.png", "map.png", "plan.pdf")]
    answer = admin.post("/media", data={"action": "upload", "files": files}, follow_redirects=True)
    assert "Uploaded 1 of 3, and stopped at map.png." in answer.text
    assert (list(site.pages()), "No alt text" in answer.text) == (["/media/map.png"], True)


def test_broken_links_are_listed_and_checked_again_after_a_save(site, visit):
    site.add_page("/a", body="[x](/gone.md)")
    page = visit("/links")
    expect(page.get_by_text("/gone.md")).to_be_visible()
    site.add_user("ann", content_roots=["/news"])
    expect(visit("/links", "ann").get_by_text("No link is broken")).to_be_visible()
    site.add_page("/gone")
    page.reload()
    expect(page.get_by_text("No link is broken")).to_be_visible()


def test_pages_are_selected_published_binned_and_restored(site, pages, visit):
    page = visit("/content")
    page.get_by_role("navigation", name="Folders").get_by_role("link", name="a 2").click()
    expect(button(page, "Move to bin")).to_be_hidden()
    page.get_by_label("Select all").check()
    expect(page.locator("#run-on-selection")).to_have_attribute("href", re.compile(r"\?path=%2Fa%2Fx$"))
    assert serious_faults(page) == []
    page.get_by_role("button", name="Publish", exact=True).click()
    expect(page.get_by_text("Published 1 page.")).to_be_visible()
    page.get_by_label("Select /a/x").check()
    button(page, "Move to bin").click()
    link(page, "Bin").click()
    page.get_by_label("Where to restore").fill("/back")
    button(page, "Restore").click()
    expect(page.get_by_text("The bin is empty")).to_be_visible()
    assert (site.page("/back").title, site.page("/back").status) == ("T/a/x", "published")
