"""Seeded walks of edits on both sides, between pulls, pushes and failures. Nothing may be lost."""

import contextlib
import random

import pytest

from copydesk import Cancellation, Conflict, CopydeskError
from copydesk_plugins.folder.source import FolderSource

STEPS = 30
HERE = ["edit", "edit", "edit", "move", "create", "delete", "undo", "undo"]
THERE = ["edit_there", "edit_there", "move_there", "create_there", "delete_there"]
BETWEEN = ["pull", "pull", "push_due", "push_due", "push", "fail", "lose_answer"]


def body(name):
    return f"{name}\n\nmiddle\n\nend"


class Walk:
    """A step takes a word that no other does. A page is known by its first line."""

    def __init__(self, site, folder, seed):
        self.site, self.folder, self.chance = site, folder, random.Random(seed)
        self.junior = site.add_user("jo", denied_rights=["publish"])
        self.sets, self.kept, self.deleted, self.trouble = [], {}, set(), None

    def here(self):
        return {path: fields["body"] for path, fields in self.site.pages().items()}

    def there(self):
        return {f"/{name.removesuffix('.md')}": text for name, text in self.folder.files().items()}

    def pick(self, pages):
        path = self.chance.choice(sorted(pages.keys() - {"/keep"}))
        return path, pages[path], pages[path].split()[0]

    def apply(self, edit, word):
        set_id = self.site.stage(edit)
        self.site.sets.apply(self.junior if self.chance.random() < 0.25 else self.site.admin, set_id)
        self.sets.append((set_id, word))

    def edit(self, word):
        path, text, self.kept[word] = self.pick(self.here())
        self.apply(lambda c: c.set_field(path, "body", text.replace("middle", f"{word}\n\nmiddle")), word)

    def move(self, word):
        path = self.pick(self.here())[0]
        self.apply(lambda content: content.move(path, f"/{word}"), word)

    def create(self, word):
        self.apply(lambda content: content.create(f"/{word}", {"body": body(word)}), word)

    def delete(self, word):
        path, _, name = self.pick(self.here())
        self.apply(lambda content: content.delete(path), word)
        self.deleted.add(name)

    def undo(self, _):
        set_id, word = self.sets.pop(self.chance.choice(range(len(self.sets))))
        with contextlib.suppress(Conflict):
            self.site.sets.undo(self.site.admin, set_id)
            self.kept.pop(word, None)
            self.deleted.add(word)  # If it made a page.

    def edit_there(self, word):
        path, text, self.kept[word] = self.pick(self.there())
        self.folder.put({f"{path[1:]}.md": f"{text}\n\n{word}"})

    def move_there(self, word):
        (self.folder.path / f"{self.pick(self.there())[0][1:]}.md").rename(self.folder.path / f"{word}.md")

    def create_there(self, word):
        self.folder.put({f"{word}.md": body(word)})

    def delete_there(self, _):
        path, _, name = self.pick(self.there())
        (self.folder.path / f"{path[1:]}.md").unlink()
        self.deleted.add(name)

    def pull(self, _, prefer=None):
        return self.site.core.sources.pull(self.site.admin, "site", prefer)

    def push(self, _, prefer=None):
        return self.site.core.sources.push(self.site.admin, "site", prefer)

    def push_due(self, _):
        self.site.core.sources.push_due(self.site.admin, Cancellation())

    def fail(self, word, how="before"):
        self.trouble = how
        self.push(word)
        self.trouble = None

    def lose_answer(self, word):
        self.fail(word, "after")

    def settle(self, prefer=None):
        for _ in range(3):
            reports = [self.pull(None, prefer), self.push(None, prefer)]
        assert [report.error for report in reports] == [None, None]
        return [clash for report in reports for clash in report.conflicts]


@pytest.mark.parametrize("seed", range(12))
def test_both_sides_converge_and_no_edit_is_lost(site, folder, monkeypatch, seed):
    folder.connect({f"{name}.md": body(name) for name in ("a", "b", "c", "keep")})
    walk, write = Walk(site, folder, seed), FolderSource.write

    def troubled(*arguments):
        answer = None if walk.trouble == "before" else write(*arguments)
        if walk.trouble:
            raise CopydeskError("No answer.")
        return answer

    monkeypatch.setattr(FolderSource, "write", troubled)
    for number in range(STEPS):
        step = walk.chance.choice(HERE + THERE + BETWEEN)
        can_pick = len(walk.there() if step in THERE else walk.here()) > 1
        if step in BETWEEN or (walk.sets if step == "undo" else can_pick):
            getattr(walk, step)(f"w{number}x")

    conflicts = walk.settle()
    everything = " ".join([*walk.here().values(), *walk.there().values()])
    assert [w for w, name in walk.kept.items() if w not in everything and name not in walk.deleted] == []
    if conflicts:
        assert walk.settle(walk.chance.choice(["ours", "theirs"])) == []
    assert (walk.here(), site.core.sources.status(site.admin, "site").unsent) == (walk.there(), 0)
