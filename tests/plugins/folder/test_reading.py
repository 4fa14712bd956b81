import dataclasses
import errno
import os
import shutil
import unicodedata

import pytest

from copydesk_plugins.folder import disk
from support.site import write_tree

DRAFT, HIDDEN = "---\ndraft: true\n---\n", "---\npublished: false\n---\n"

# For each site: its configuration, the files that are content, and those that are not.
SITES = {
    "jekyll": (
        {"_config.yml": "title: A"},
        "_posts/2024-01-02-a.md _drafts/b.md _data/nav.yml vendor/acme.md public/notice.md site/map.md",
        "_site/a.md vendor/bundle/gem/README.md _layouts/post.md .github/ci.yml compose.yml",
    ),
    "hugo": (
        {"hugo.toml": ""},
        "content/_index.md content/public/a.md content/themes/a.md data/team/kim.yaml i18n/de.yaml",
        "public/a.md themes/t/README.md themes/t/data/a.yml archetypes/default.md content/a/data/sample.yml",
    ),
    "hugo with a folder of settings": (
        {"config/_default/hugo.yaml": "publishDir: ./out/"},
        "content/a.md public/a.md",
        "out/a.md themes/t/README.md",
    ),
    "eleventy": (
        {".eleventy.js": 'return {dir: {input: "site", output: "dist"}}'},
        "site/a.md site/_data/a.yaml site/blog/blog.11tydata.yaml",
        "dist/a.md node_modules/p/README.md pnpm-lock.yaml",
    ),
    "mkdocs": ({"mkdocs.yml": ""}, "docs/index.md docs/site/a.md", "site/a.md env/pyvenv.cfg env/lib/a.md"),
    "mkdocs whose pages are in site": (
        {"mkdocs.yml": "docs_dir: site\nsite_dir: out"},
        "site/a.md",
        "out/a.md",
    ),
    "docusaurus below the root": (
        {"website/docusaurus.config.ts": ""},
        "build/a.md website/docs/build/a.mdx website/docs/_category_.yml website/blog/authors.yml",
        "website/build/a.md website/netlify.yml",
    ),
    "no generator": (
        {"config.toml": ""},
        "build/a.md public/a.md site/a.md themes.md vendor/a.md data/a.yml",
        "lib/vendor/autoload.php lib/vendor/p/README.md notes.txt",
    ),
}


@pytest.mark.parametrize(("config", "content", "rest"), SITES.values(), ids=SITES)
def test_a_sites_root_gives_its_content_alone(folder, config, content, rest):
    report = folder.connect(config | dict.fromkeys(f"{content} {rest}".split(), "a: b\n"))
    expected = {"/" + name.removesuffix(".md").removesuffix(".mdx") for name in content.split()}
    assert (set(report.created), report.skipped) == (expected, {})


@pytest.mark.parametrize(
    ("config", "drafts"),
    [
        ("_config.yml", {"/hidden", "/_drafts/a"}),
        ("hugo.toml", {"/draft", "/hidden", "/posts/draft"}),
        ("docusaurus.config.js", {"/draft", "/posts/draft"}),
        ("mkdocs.yml", {"/posts/draft"}),
        ("notes.txt", {"/draft", "/hidden", "/posts/draft", "/_drafts/a"}),
    ],
)
def test_a_content_folder_has_the_drafts_of_the_site_around_it(site, folder, config, drafts):
    files = {
        "draft.md": DRAFT,
        "posts/draft.md": DRAFT,
        "hidden.md": HIDDEN,
        "_drafts/a.md": "",
        "live.md": "",
    }
    report = folder.connect({config: ""} | {f"docs/{name}": text for name, text in files.items()}, "docs")
    assert len(report.created) == 5
    assert {path for path in report.created if site.page(path).status == "draft"} == drafts


def test_exclusions(folder):
    names = ["README.md", "a/README.md", "old/a.md", "a/old/a.md", "a/b/x1.md", "x2.md", "top.md", "a/top.md"]
    report = folder.connect(dict.fromkeys(names, ""), exclude=["README.md", "./old/", "**/x?.md", "/top.md"])
    assert sorted(report.created) == ["/a/old/a", "/a/top"]


def test_what_git_ignores_is_left_out_unless_it_is_tracked(folder):
    folder.commit({"docs/tracked.tmp.md": ""})
    files = {".gitignore": "*.tmp.md\nout/\n", "docs/a.tmp.md": "", "docs/out/a.md": "", "docs/new/a.md": ""}
    assert sorted(folder.connect(files | {"docs/new/b.tmp.md": ""}, "docs").created) == [
        "/new/a",
        "/tracked.tmp",
    ]


def test_a_folder_that_git_ignores_as_a_whole_is_read(folder):
    folder.commit({".gitignore": "notes/\n"})
    assert folder.connect({"notes/a.md": ""}, "notes").created == ["/a"]


def test_an_imported_folder_meets_its_pages(site, folder):
    names = [unicodedata.normalize("NFD", "café/é.md"), "日本語.MD", "a.md", "a.markdown", "v1.2/a b.c.mdx"]
    folder.put({name: f"---\r\ntitle: T\r\n---\r\n{name}" for name in names})
    site.core.folders.import_from(site.admin, folder.path)
    before = {path: (site.page(path).id, 1) for path in site.pages()}
    report = folder.connect()
    assert (len(before), report.created, list(report.skipped)) == (4, [], ["a.markdown"])
    assert {path: (site.page(path).id, site.page(path).version) for path in site.pages()} == before
    assert folder.pushed().updated == []


def test_only_changed_files_are_parsed_again(site, folder):
    folder.connect({"a.md": "A", "b.md": "B", "c.md": "C"})
    parsed, markdown = [], site.core.registry.formats["markdown"]
    spy = dataclasses.replace(markdown, read=lambda data: parsed.append(data) or markdown.read(data))
    site.core.registry.formats["markdown"] = spy
    folder.put({"b.md": "Bee"})
    (folder.path / "c.md").unlink()
    report = folder.pull()
    assert (parsed, report.unchanged, report.updated, report.deleted) == ([b"Bee"], 1, ["/b"], ["/c"])


def test_what_cannot_be_read_is_not_deleted(site, folder, tmp_path, monkeypatch):
    names = ["broken.md", "big.md", "link.md", "pipe.md", "linked/a.md", "shut/in/a.md", "twin.mdx"]
    folder.connect(dict.fromkeys(names, "Ours") | {"_data/a.yml": "a: b"})
    before, outside = site.pages(), write_tree(tmp_path / "outside", {"a.md": "Secret"})
    folder.put({"broken.md": "---\na: [\n---\n", "big.md": "x" * 5_000_001, "twin.md": "Twin"})
    shutil.rmtree(folder.path / "linked")
    (folder.path / "linked").symlink_to(outside)
    (folder.path / "link.md").unlink()
    (folder.path / "link.md").symlink_to(outside / "a.md")
    (folder.path / "pipe.md").unlink()
    os.mkfifo(folder.path / "pipe.md")
    del site.core.registry.formats["yaml"]
    open_folder = disk._open_folder

    def refusing(outer, name):  # Modes do not stop root.
        if name == "shut":
            raise PermissionError(errno.EACCES, "Permission denied")
        return open_folder(outer, name)

    monkeypatch.setattr(disk, "_open_folder", refusing)
    skipped = folder.pull().skipped
    reasons = {
        "broken.md": "not valid YAML",
        "big.md": "5 MB",
        "link.md": "is a link",
        "pipe.md": "ordinary",
        "linked/": "is a link",
        "linked/a.md": "is a link",
        "twin.md": "twin.mdx is already",
        "shut/": "permissions",
        "shut/in/a.md": "permissions",
        "_data/a.yml": "No plugin",
    }
    assert (skipped.keys(), site.pages()) == (reasons.keys(), before)
    assert [name for name, reason in reasons.items() if reason not in skipped[name]] == []


def test_a_missing_folder_is_an_error(site, folder):
    folder.connect({"a.md": "A"})
    shutil.rmtree(folder.path)
    site.edit("/a", body="B")
    assert "There is no folder" in folder.pull().error
    assert "There is no folder" in folder.push().error
    assert list(site.pages()) == ["/a"]


def test_names_that_no_path_can_have_are_skipped(folder):
    report = folder.connect({"a\\xe9.md": "", "a\nb.md": "", os.fsdecode(b"a\xe9.md"): ""})
    assert (report.created, len(report.skipped), report.error) == (["/aé"], 2, None)
