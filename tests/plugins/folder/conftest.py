import os
import subprocess

import pytest

from support.site import read_tree, write_tree


class Folder:
    """A folder that a test connects, and edits as a colleague would."""

    def __init__(self, site, path):
        self.site, self.path = site, path

    def put(self, files):
        self.path.mkdir(exist_ok=True)
        write_tree(self.path, files)

    def connect(self, files=(), within="", **settings):
        self.put(dict(files))
        self.site.define(
            "source", "site", type="folder", settings={"folder": str(self.path / within)} | settings
        )
        return self.pull()

    def files(self):
        return read_tree(self.path)

    def names(self):
        return [each.name for each in self.path.iterdir()]

    def text(self, name):
        return (self.path / name).read_bytes().decode()

    def pull(self):
        return self.site.core.sources.pull(self.site.admin, "site")

    def push(self):
        return self.site.core.sources.push(self.site.admin, "site")

    def pushed(self):
        report = self.push()
        assert (report.error, report.conflicts, report.skipped) == (None, [], {})
        return report

    def apply(self, *edits):
        set_id = self.site.stage(*edits)
        self.site.sets.apply(self.site.admin, set_id)
        return set_id

    def replace(self, path, old, new):
        return self.apply(lambda c: c.set_field(path, "body", c.get(path).fields["body"].replace(old, new)))

    def undo(self, set_id):
        self.site.sets.undo(self.site.admin, set_id)
        return self.pushed()

    def git(self, *arguments, check=True):
        command = ["git", "-c", "user.name=Kim", "-c", "user.email=kim@example.com", *arguments]
        return subprocess.run(command, cwd=self.path, capture_output=True, check=check).stdout.decode()

    def commit(self, files):
        self.put(files)
        if not (self.path / ".git").exists():
            self.git("init", "-b", "main")
        self.git("add", "--all")
        self.git("commit", "-m", "Kim's work")


@pytest.fixture
def folder(site, tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_") or name == "EMAIL"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return Folder(site, tmp_path / "site")
