"""Running the git program."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from copydesk import CopydeskError

TIMEOUT_SECONDS = 600

# Git sets these for its hooks, and a hook may run Copydesk on another repository.
_INHERITED = (
    *("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"),
    *("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"),
    *(f"GIT_{kind}_PATHSPECS" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")),
)


@dataclass(frozen=True)
class Git:
    folder: Path
    variables: Mapping[str, str] = field(default_factory=dict)

    def using(self, **variables: str) -> "Git":
        return Git(self.folder, {**self.variables, **variables})

    def output(self, *arguments: str, given: bytes = b"") -> bytes:
        """Raise `CopydeskError`, with git's own words, if it fails."""
        result = self._run(arguments, given)
        if result.returncode:
            said = " ".join(result.stderr.decode(errors="replace").partition("\n\n")[0].split())
            if ".lock" in said and "File exists" in said:
                said += " Another git program is at work. If none is, delete that file."
            raise CopydeskError(f"Git failed: {said.removeprefix('fatal: ').rstrip('.') or arguments[0]}.")
        return result.stdout

    def line(self, *arguments: str, given: bytes = b"") -> str:
        return os.fsdecode(self.output(*arguments, given=given)).removesuffix("\n")

    def records(self, *arguments: str) -> list[str]:
        """For a command that ends each with a NUL."""
        return os.fsdecode(self.output(*arguments)).split("\0")[:-1]

    def answer(self, *arguments: str) -> str | None:
        """For a command that says no by failing."""
        result = self._run(arguments, b"")
        return None if result.returncode else os.fsdecode(result.stdout).removesuffix("\n")

    def _run(self, arguments: tuple[str, ...], given: bytes) -> subprocess.CompletedProcess[bytes]:
        inherited = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        try:
            return subprocess.run(
                ["git", "-C", self.folder, *arguments],
                input=given,
                capture_output=True,
                env={**inherited, "LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0", **self.variables},
                timeout=TIMEOUT_SECONDS,
            )
        except FileNotFoundError as error:
            raise CopydeskError("The program git is missing. Install it, or put it on the PATH.") from error
        except subprocess.TimeoutExpired as error:
            raise CopydeskError(f"Git did not finish within {TIMEOUT_SECONDS} seconds. Try again.") from error
