"""One commit for one push. It is built beside the checkout, so that nobody else's work gets in."""

import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from copydesk import CopydeskError, Push

from .checkout import Checkout
from .git import Git
from .ledger import Step
from .replaying import Replay
from .trees import Tree

PLACEHOLDER = "{id}"
TRAILER = "Copydesk-Change-Set"

_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f]+")


class Committer:
    def __init__(
        self,
        checkout: Checkout,
        branch: str,
        is_readable: Callable[[str, bytes], bool],
        warn: Callable[[str], None],
    ) -> None:
        self._checkout = checkout
        self._git = checkout.git
        self._branch = branch
        self._is_readable = is_readable
        self._warn = warn

    def check_settings(self) -> None:
        name = self._branch.replace(PLACEHOLDER, "edits")
        is_odd = name.startswith(("-", "refs/")) or name in ("HEAD", "@") or "{" in name
        if name and (is_odd or self._git.answer("check-ref-format", f"refs/heads/{name}") is None):
            raise CopydeskError(
                f"{self._branch!r} cannot name a branch. Write it as copydesk, or as copydesk/{PLACEHOLDER}."
            )

    def require_branch(self, change_set: str = "edits") -> str:
        """The ref that a commit goes on."""
        own = self._checkout.branch()
        ref = f"refs/heads/{self._branch.replace(PLACEHOLDER, change_set)}" if self._branch else own
        if ref is None:
            raise CopydeskError(
                "The checkout is on no branch, so a commit would be lost."
                " Switch to one, or set the source's branch."
            )
        if ref != own and self._checkout.is_checked_out_anywhere(ref):
            raise CopydeskError(
                f"{ref.removeprefix('refs/heads/')} is checked out in another worktree."
                " Switch that one to another branch, or change the source's."
            )
        return ref

    def commit(self, push: Push, steps: Sequence[Step]) -> None:
        try:
            self._checkout.require_at_rest()
            ref = self.require_branch(str(push.change_set_id or "edits"))
            with tempfile.TemporaryDirectory() as scratch:
                self._commit(push, steps, ref, Path(scratch))
        except CopydeskError as error:
            raise CopydeskError(f"The files are written, but not committed. {error.message}") from error

    def _commit(self, push: Push, steps: Sequence[Step], ref: str, scratch: Path) -> None:
        tip = self._checkout.tip(ref)
        parent = self._parent(tip)
        aside = self._git.using(GIT_INDEX_FILE=str(scratch / "index"))
        aside.output("read-tree", parent or "--empty")
        names = {self._checkout.prefix + name for step in steps for name in step.names}
        committed = Tree(aside, names)
        # The checkout's index must follow its branch, or it would seem to stage the reverse of the commit.
        staged = Tree(self._git, names) if ref == self._checkout.branch() else None

        replay = Replay(self._checkout, parent, scratch, self._is_readable)
        remarks = [remark for step in steps if (remark := replay.take(step, committed, staged))]
        if committed.save(scratch):
            commit = self._new_commit(push, aside.line("write-tree"), parent)
            if staged:
                staged.save(scratch)  # First, since it fails if the index is locked, and can be repeated.
            self._git.output("update-ref", "-m", f"copydesk: {_subject(push)[:200]}", ref, commit, tip or "")
        for remark in dict.fromkeys(remarks):
            self._warn(remark)

    def _parent(self, tip: str | None) -> str | None:
        """A new branch starts where the checkout is, and so does one that has been merged."""
        head = self._checkout.tip("HEAD")
        if tip and (not head or self._git.answer("merge-base", "--is-ancestor", tip, head) is None):
            return tip
        return head

    def _new_commit(self, push: Push, tree: str, parent: str | None) -> str:
        message = f"{_subject(push)}\n" + (
            f"\n{TRAILER}: {push.change_set_id}\n" if push.change_set_id else ""
        )
        arguments = [
            "-c",
            "i18n.commitEncoding=UTF-8",
            "commit-tree",
            tree,
            *(["-p", parent] if parent else []),
        ]
        return self._acting_for(push.user_name).line(*arguments, given=message.encode())

    def _acting_for(self, user: str) -> Git:
        name = user if user.strip(".") else "Copydesk"  # Git refuses a name of nothing but dots.
        address = name if "@" in name else f"{name}@copydesk.invalid"
        git = self._git.using(GIT_AUTHOR_NAME=name, GIT_AUTHOR_EMAIL=address)
        if git.answer("-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"):
            return git
        return git.using(GIT_COMMITTER_NAME="Copydesk", GIT_COMMITTER_EMAIL="copydesk@copydesk.invalid")


def _subject(push: Push) -> str:
    """On one line, so that no title can pass for a trailer."""
    title = _UNPRINTABLE.sub(" ", push.title).strip() or "Edits from Copydesk"
    return f"Undo: {title}" if push.is_undo else title
