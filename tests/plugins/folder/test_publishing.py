from datetime import timedelta

import pytest

from copydesk.values import now


def page(*lines):
    return "\n".join(["---", "title: A", *lines, "---", "Text"])


def turn(folder, action, path, **options):
    site = folder.site
    getattr(site.core.publishing, action)(site.admin, [site.page(path).id], **options)
    return folder.pushed()


@pytest.mark.parametrize(
    ("config", "hidden", "shown"),
    [
        ("_config.yml", "published: false", "published: true"),
        ("hugo.toml", "draft: true", "draft: false"),
        ("docusaurus.config.js", "draft: true", "draft: false"),
        ("eleventy.config.js", "draft: true", "draft: false"),
    ],
)
def test_publishing_sets_the_generators_key(site, folder, config, hidden, shown):
    folder.connect({config: "# drafts", "a.md": page()})
    turn(folder, "unpublish", "/a")
    assert (folder.text("a.md"), site.page("/a").status) == (page(hidden), "draft")
    turn(folder, "publish", "/a")
    assert (folder.text("a.md"), site.page("/a").status) == (page(shown), "published")


def test_an_edit_leaves_a_draft_a_draft(site, folder):
    folder.connect({"a.md": page("draft: yes")})
    folder.replace("/a", "Text", "More")
    folder.pushed()
    assert (folder.text("a.md"), site.page("/a").status) == (
        page("draft: yes").replace("Text", "More"),
        "draft",
    )


def test_a_jekyll_draft_is_published_as_a_post(site, folder):
    folder.connect({"_config.yml": "", "_drafts/fair.md": page("date: 2024-05-06 10:00")})
    turn(folder, "publish", "/_drafts/fair")
    assert folder.files() == {"_config.yml": "", "_posts/2024-05-06-fair.md": page("date: 2024-05-06 10:00")}
    assert site.page("/_posts/2024-05-06-fair").status == "published"


@pytest.mark.parametrize(
    ("config", "name", "path"),
    [
        ("mkdocs.yml", "a.md", "/a"),
        (".eleventy.js", "a.md", "/a"),
        ("hugo.toml", "data/a.yml", "/data/a.yml"),
    ],
)
def test_what_the_site_cannot_hide_stays_published(site, folder, config, name, path):
    folder.connect({config: "", name: "a: b\n"})
    assert f"{name} stays published" in turn(folder, "unpublish", path).warnings[0]
    assert (folder.text(name), site.page(path).status) == ("a: b\n", "published")


def test_a_folder_keeps_no_schedule(site, folder):
    folder.connect({"a.md": page("draft: true")})
    assert "keeps no schedule" in turn(folder, "publish", "/a", at=now() + timedelta(days=1)).warnings[0]
    assert (folder.text("a.md"), site.page("/a").status) == (page("draft: true"), "draft")
