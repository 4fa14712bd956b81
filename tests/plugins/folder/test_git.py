import dataclasses

import pytest

from copydesk_plugins.folder.committing import Committer

TEXT = "One and uno.\n\nTwo.\n\nThree.\n"


def status(folder):
    return folder.git("status", "--porcelain").splitlines()


def count(folder, ref="HEAD"):
    return int(folder.git("rev-list", "--count", ref))


@pytest.fixture
def repo(folder):
    folder.commit({"a.md": TEXT, "b.md": "Bee\n"})
    folder.connect(commit=True)
    return folder


def test_each_change_set_and_undo_is_a_commit_of_its_user(site, folder):
    folder.commit(
        {"docs/a.md": TEXT, "docs/b.md": "Bee\n", "docs/:(glob)*.md": "C\n", "docs/--force.md": "D\n"}
    )
    folder.connect(within="docs", commit=True)
    set_id = site.stage(
        lambda content: content.set_field("/a", "title", "A"),
        lambda content: content.move("/--force", '/-x/"é"'),
        lambda content: content.delete("/:(glob)*"),
        lambda content: content.create("/new", {"body": "New\n"}),
    )
    site.sets.apply(site.add_user("ana"), set_id)
    later = folder.replace("/b", "Bee", "Wasp")
    assert folder.pushed().warnings == []
    title = site.sets.get(site.admin, set_id).title
    said = folder.git("log", "-1", "--format=%s|%an|%cn|%(trailers)", "HEAD^").strip()
    assert said == f"{title}|ana|Copydesk|Copydesk-Change-Set: {set_id}"
    assert (count(folder), status(folder), folder.git("diff", "--name-only", "HEAD^")) == (
        3,
        [],
        "docs/b.md\n",
    )
    folder.undo(later)
    folder.undo(set_id)
    assert folder.git("log", "-1", "--format=%s") == f"Undo: {title}\n"
    assert (count(folder), status(folder), folder.git("diff", "HEAD~4")) == (5, [], "")


def test_a_title_stays_on_one_line(repo, monkeypatch):
    commit, title = Committer.commit, "--amend\n\nSigned-off-by: Kim\r\n"
    monkeypatch.setattr(
        Committer,
        "commit",
        lambda self, push, steps: commit(self, dataclasses.replace(push, title=title), steps),
    )
    repo.git("config", "user.name", "Server")
    repo.git("config", "user.email", "server@example.com")
    set_id = repo.replace("/b", "Bee", "Wasp")
    repo.pushed()
    expected = f"Server --amend Signed-off-by: Kim\n\nCopydesk-Change-Set: {set_id}"
    assert repo.git("log", "-1", "--format=%cn %B").strip() == expected


def test_a_colleagues_work_stays_out_even_in_the_same_line(repo):
    staged = TEXT.replace("Two", "Dos")
    repo.put({"a.md": staged, "b.md": "Staged\n", "c.md": "Untracked\n"})
    repo.git("add", "a.md", "b.md")
    repo.put({"a.md": staged.replace("uno", "eins")})
    repo.replace("/a", "One", "Un")
    assert repo.pushed().warnings == []
    assert repo.git("diff", "--name-only", "HEAD^", "HEAD") == "a.md\n"
    assert repo.git("show", "HEAD:a.md") == TEXT.replace("One", "Un")
    assert repo.git("show", ":a.md") == staged.replace("One", "Un")
    assert repo.text("a.md") == "Un and eins.\n\nDos.\n\nThree.\n"
    assert status(repo) == ["MM a.md", "M  b.md", "?? c.md"]


def test_an_edit_of_uncommitted_text_is_written_but_not_committed(repo):
    repo.put({"a.md": TEXT + "\nKim's.\n", "c.md": "Kim's.\n"})
    repo.pull()
    repo.apply(
        lambda c: [
            c.set_field(p, "body", c.get(p).fields["body"].replace("Kim", "Ana")) for p in ("/a", "/c")
        ]
    )
    assert ["not in the commit" in warning for warning in repo.pushed().warnings] == [True, True]
    assert (count(repo), repo.text("c.md"), status(repo)) == (1, "Ana's.\n", [" M a.md", "?? c.md"])


def test_an_undone_deletion_commits_nothing_that_was_uncommitted(repo):
    repo.put({"a.md": TEXT + "\nKim's.\n", "b.md": "Staged\n", "c.md": "Kim's.\n"})
    repo.git("add", "b.md")
    repo.pull()
    set_id = repo.apply(lambda content: [content.delete(path) for path in ("/a", "/b", "/c")])
    assert "staged changes" in repo.pushed().warnings[0]
    assert repo.git("ls-tree", "--name-only", "HEAD") == "b.md\n"
    repo.undo(set_id)
    assert (repo.git("diff", "HEAD~2", "HEAD"), status(repo)) == ("", [" M a.md", "M  b.md", "?? c.md"])


def test_a_branch_for_each_change_set(folder):
    folder.commit({"a.md": TEXT})
    folder.connect(branch="copydesk/{id}")
    first, second = folder.replace("/a", "One", "Un"), folder.replace("/a", "Two", "Dos")
    folder.pushed()
    assert folder.git("show", f"copydesk/{first}:a.md") == TEXT.replace("One", "Un")
    assert folder.git("show", f"copydesk/{second}:a.md") == TEXT.replace("Two", "Dos")
    assert (folder.git("branch", "--show-current"), count(folder), status(folder)) == (
        "main\n",
        1,
        [" M a.md"],
    )
    folder.undo(second)
    assert (count(folder, f"copydesk/{second}"), folder.git("diff", "main", f"copydesk/{second}")) == (3, "")


def test_one_branch_gathers_commits_and_starts_afresh_once_merged(folder):
    folder.commit({"a.md": TEXT})
    folder.git("switch", "--detach")
    folder.connect(branch="edits")
    folder.replace("/a", "One", "Un")
    folder.replace("/a", "Un ", "Ein ")
    folder.pushed()
    assert count(folder, "edits") == 3
    folder.git("restore", ".")
    folder.git("merge", "edits")
    folder.commit({"b.md": "Bee"})
    folder.replace("/a", "Two", "Dos")
    folder.pushed()
    assert folder.git("rev-parse", "edits^") == folder.git("rev-parse", "HEAD")


@pytest.mark.parametrize("lock", ["index.lock", "refs/heads/main.lock"])
def test_a_failed_commit_is_finished_once_by_repeating_the_push(repo, lock):
    repo.apply(lambda c: (c.set_field("/a", "title", "A"), c.move("/b", "/c"), c.create("/d", {"body": "D"})))
    (repo.path / ".git" / lock).touch()
    error = repo.push().error
    assert "written, but not committed" in error
    assert lock in error
    (repo.path / ".git" / lock).unlink()
    repo.put({"d.md": "Kim's"})
    assert repo.pushed().warnings == repo.pushed().warnings == []
    assert (count(repo), status(repo), repo.git("show", "HEAD:d.md")) == (2, [" M d.md"], "D")


def test_no_second_commit_follows_one_that_was_made_but_not_recorded(repo, monkeypatch):
    repo.apply(lambda c: (c.set_field("/a", "title", "A"), c.move("/b", "/c"), c.create("/d", {"body": "D"})))
    repo.put({"a.md": TEXT + "\nKim's.\n"})
    with monkeypatch.context() as patch:
        commit = Committer.commit
        patch.setattr(Committer, "commit", lambda *given: commit(*given) or 1 / 0)
        assert repo.push().error
    assert (repo.pushed().warnings, count(repo), status(repo)) == ([], 2, [" M a.md"])


def test_the_first_commit_of_a_repository(folder):
    folder.put({"a.md": TEXT})
    folder.git("init", "-b", "main")
    folder.git("add", "a.md")
    folder.connect(commit=True)
    folder.apply(lambda content: content.create("/b", {}))
    folder.pushed()
    assert (folder.git("ls-tree", "--name-only", "main"), status(folder)) == ("b.md\n", ["A  a.md"])


def test_nothing_is_written_on_a_detached_head(repo):
    repo.git("switch", "--detach")
    repo.replace("/b", "Bee", "Wasp")
    assert ("on no branch" in repo.push().error, status(repo)) == (True, [])
    repo.git("switch", "main")
    repo.pushed()
    assert count(repo) == 2


@pytest.mark.parametrize("deed", ["merge", "rebase"])
def test_pulls_and_pushes_wait_for_a_merge_or_rebase(repo, deed):
    repo.git("switch", "-c", "other")
    repo.commit({"b.md": "Theirs\n"})
    repo.git("switch", "main")
    repo.commit({"b.md": "Ours\n"})
    repo.git(deed, "other", check=False)
    repo.replace("/a", "One", "Un")
    assert repo.pull().error == repo.push().error
    assert (f"{deed} is under way" in repo.push().error, repo.text("a.md")) == (True, TEXT)


def test_a_linked_worktree(folder, tmp_path):
    folder.commit({"a.md": TEXT})
    folder.git("worktree", "add", "-b", "side", str(tmp_path / "side"))
    folder.path = tmp_path / "side"
    folder.connect(branch="main")
    folder.replace("/a", "One", "Un")
    assert "main is checked out in another worktree" in folder.push().error
    folder.site.change("source", "site", settings={"folder": str(folder.path), "commit": True})
    folder.pushed()
    assert (count(folder, "side"), count(folder, "main"), status(folder)) == (2, 1, [])


@pytest.mark.parametrize(
    ("attributes", "autocrlf", "stored_end"),
    [("*.md text eol=crlf", False, "\n"), ("", True, "\n"), ("", False, "\r\n")],
)
@pytest.mark.parametrize("colleagues", ["", "\r\nKim's.\r\n"])
def test_line_ends_are_committed_as_git_has_them(folder, attributes, autocrlf, stored_end, colleagues):
    folder.put({".gitattributes": attributes})
    folder.git("init")
    folder.git("config", "core.autocrlf", str(autocrlf))
    folder.commit({"a.md": TEXT.replace("\n", "\r\n")})
    folder.git("config", "core.autocrlf", "true")
    folder.connect({"a.md": TEXT.replace("\n", "\r\n") + colleagues}, commit=True)
    folder.replace("/a", "One", "Un")
    folder.pushed()
    assert folder.git("show", "HEAD:a.md") == TEXT.replace("One", "Un").replace("\n", stored_end)
    assert status(folder) == [" M a.md"] * bool(colleagues)


def test_a_hooks_variables_do_not_lead_to_another_repository(repo, monkeypatch, tmp_path):
    repo.replace("/b", "Bee", "Wasp")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_DIR", str(tmp_path / "other"))
        patch.setenv("GIT_INDEX_FILE", str(tmp_path / "index"))
        repo.pushed()
    assert (count(repo), status(repo)) == (2, [])


@pytest.mark.parametrize("branch", ["--force", "a..b", "copydesk/{title}", "HEAD"])
def test_a_wrong_branch_is_told_on_connecting(folder, branch):
    folder.commit({"a.md": ""})
    assert "cannot name a branch" in folder.connect(branch=branch).error


def test_commits_need_a_checkout(folder):
    assert "is in no git checkout" in folder.connect({"a.md": ""}, commit=True).error


def test_only_commits_need_the_git_program(repo, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "git is missing" in repo.pull().error
    repo.site.change("source", "site", settings={"folder": str(repo.path)})
    report = repo.pull()
    assert (report.unchanged, "git is missing" in report.warnings[0]) == (2, True)


def test_a_page_that_was_undone_can_be_created_again(folder):
    folder.commit({"a.md": TEXT})
    folder.connect(branch="copydesk/{id}")
    for _ in range(2):
        set_id = folder.apply(lambda content: content.create("/b", {"body": "Bee"}))
        assert (folder.pushed().warnings, folder.git("show", f"copydesk/{set_id}:b.md")) == ([], "Bee")
        folder.undo(set_id)
