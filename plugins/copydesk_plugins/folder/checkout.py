"""The git checkout that a folder is in."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from copydesk import CopydeskError

from .git import Git

_UNDER_WAY = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisection",
}


@dataclass(frozen=True)
class Checkout:
    git: Git
    """It runs at the checkout's top."""
    prefix: str
    """The way from there to the folder."""
    git_dir: Path

    @classmethod
    def around(cls, folder: Path) -> Self | None:
        """A folder that git ignores as a whole is no part of the checkout."""
        if not any((each / ".git").exists() for each in (folder, *folder.parents)):
            return None
        git = Git(folder)
        checkout = cls(
            Git(Path(git.line("rev-parse", "--show-toplevel"))),
            git.line("rev-parse", "--show-prefix"),
            Path(git.line("rev-parse", "--absolute-git-dir")),
        )
        return None if checkout.prefix and checkout.ignores("") else checkout

    def require_at_rest(self) -> None:
        """Meanwhile its files hold conflict markers or an old state, and aborting would drop our edits."""
        for mark, deed in _UNDER_WAY.items():
            if (self.git_dir / mark).exists():
                raise CopydeskError(
                    f"A git {deed} is under way in {self.git.folder}. Finish or abort it first."
                )

    def ignored(self) -> set[str]:
        """A folder's name ends in a slash. A tracked file is never ignored."""
        within = Git(self.git.folder / self.prefix)
        return set(
            within.records("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        )

    def ignores(self, name: str) -> bool:
        # With ./ in front, a name that starts with a colon is not pathspec magic.
        return (
            self.git.answer("check-ignore", "-q", "--", f"./{self.prefix}{name}".removesuffix("/"))
            is not None
        )

    def branch(self) -> str | None:
        """The checked-out one, as in refs/heads/main. None if HEAD is detached."""
        return self.git.answer("symbolic-ref", "-q", "HEAD")

    def tip(self, ref: str) -> str | None:
        return self.git.answer("rev-parse", "-q", "--verify", f"{ref}^{{commit}}")

    def is_checked_out_anywhere(self, ref: str) -> bool:
        return f"branch {ref}" in self.git.line("worktree", "list", "--porcelain").splitlines()
