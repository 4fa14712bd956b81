"""Doing to git's version of a file what a push did to the checkout's, which may hold uncommitted work."""

import functools
import re
import stat
from collections.abc import Callable
from pathlib import Path

from .checkout import Checkout
from .disk import File
from .ledger import Step
from .names import key_of
from .trees import EXECUTABLE, ORDINARY, Blob, Tree

# Git merges lines, but a paragraph is often one line. So if lines overlap, it is given words as lines.
_PIECES = (re.compile(rb"[^\n]*\n|[^\n]+"), re.compile(rb"\S+|\s"))

_Changes = dict[str, Blob | None]


class _LeftOut(Exception):
    """Says why a step cannot be committed."""


class Replay:
    def __init__(
        self, checkout: Checkout, parent: str | None, scratch: Path, is_readable: Callable[[str, bytes], bool]
    ) -> None:
        self._git = checkout.git
        self._prefix = checkout.prefix
        self._parent = parent
        self._scratch = scratch
        self._is_readable = is_readable
        self._stored = functools.lru_cache(4)(self._as_git_stores)

    def take(self, step: Step, committed: Tree, staged: Tree | None) -> str | None:
        """In both trees, or in neither and with a remark. A step that a tree has already changes nothing."""
        trees, names = [committed, *filter(None, [staged])], [self._prefix + name for name in step.names]
        try:
            if not all(tree.can_hold(name) for tree in trees for name in names):
                raise _LeftOut("it is in a submodule, or has an unresolved conflict")
            held = committed.blobs.get(names[0])
            if staged and not step.after and staged.blobs.get(names[0]) not in (None, held):
                raise _LeftOut("someone has staged changes to it")
            plans = [self._plan(step, tree) for tree in trees]
        except _LeftOut as reason:
            return (
                f"The change to {key_of(step.names[-1])} is not in the commit: {reason}. Commit it yourself."
            )
        for tree, changes in zip(trees, plans, strict=True):
            for name, blob in changes.items():
                if blob:
                    tree.blobs[name] = blob
                else:
                    tree.blobs.pop(name, None)
        return None

    def _plan(self, step: Step, tree: Tree) -> _Changes:
        old, new = self._prefix + step.names[0], self._prefix + step.names[-1]
        if not step.after:
            return {old: None}
        if not step.before:
            is_executable = (step.after.mode or 0) & stat.S_IXUSR
            blob = Blob(EXECUTABLE if is_executable else ORDINARY, self._stored(step.after))
            if tree.blobs.get(new, blob).data != blob.data:
                raise _LeftOut("git has another file of that name")
            return {new: tree.blobs.get(new, blob)}
        if old != new and new in tree.blobs:
            if old in tree.blobs:
                raise _LeftOut("git has another file of that name")
            return {}
        held = tree.blobs.get(old) or (
            self._last_committed(old, step.deleted_at) if step.deleted_at else None
        )
        if not held:
            raise _LeftOut("the branch does not have that file")
        return {old: None} | {new: Blob(held.mode, self._edited(held.data, step.before, step.after))}

    def _edited(self, held: bytes, before: File, after: File) -> bytes:
        if before.data == after.data:
            return held
        if held == before.data:
            return after.data
        base, ours = self._stored(before), self._stored(after)
        if held in (base, ours):
            return ours
        if b"\r\n" in held and b"\r\n" not in base:  # Committed before git was told to convert line ends.
            base, ours = before.data, after.data
        for pieces in _PIECES:
            merged = self._merged(pieces, held, base, ours)
            if merged is not None and self._is_readable(after.name, merged):
                return merged
        raise _LeftOut("it builds on edits that the branch does not have")

    def _merged(self, pieces: re.Pattern[bytes], held: bytes, base: bytes, ours: bytes) -> bytes | None:
        files = {self._scratch / "held": held, self._scratch / "base": base, self._scratch / "ours": ours}
        for file, data in files.items():
            file.write_text("".join(f"{piece.hex()}\n" for piece in pieces.findall(data)))
        merged = self._git.answer("merge-file", "--stdout", *map(str, files))
        return None if merged is None else bytes.fromhex(merged)

    def _as_git_stores(self, file: File) -> bytes:
        """With line ends and filters as the repository's settings and attributes have them."""
        command = [
            "-c",
            "core.safecrlf=false",
            "hash-object",
            "-w",
            "--stdin",
            f"--path={self._prefix}{file.name}",
        ]
        return self._git.output("cat-file", "blob", self._git.line(*command, given=file.data))

    def _last_committed(self, name: str, deleted_at: float) -> Blob | None:
        """A deleted file comes back as git last had it, not with the uncommitted work that it held."""
        if not self._parent:
            return None
        git = self._git.using(GIT_LITERAL_PATHSPECS="1")
        deletion = git.line("rev-list", "-1", f"--max-age={int(deleted_at) - 1}", self._parent, "--", name)
        for record in git.records("ls-tree", "-z", f"{deletion}^", "--", name) if deletion else ():
            mode, _, object_id = record.partition("\t")[0].split()
            return Blob(mode, git.output("cat-file", "blob", object_id))
        return None
