"""The part of the content that a query may see."""

from dataclasses import dataclass

from copydesk.content.paths import is_within

SITE = "site"
KNOWLEDGE = "knowledge"
"""What knowledge folders hold. It is read and searched, and never edited."""


@dataclass(frozen=True)
class Reach:
    """Subtrees of one space. Stores filter by it inside their queries."""

    space: str
    roots: tuple[str, ...] = ("/",)

    def covers(self, path: str) -> bool:
        return any(is_within(path, root) for root in self.roots)

    def under(self, path: str) -> "Reach":
        """The part of this reach that lies within a path. It may be empty."""
        roots = (path,) if self.covers(path) else tuple(root for root in self.roots if is_within(root, path))
        return Reach(self.space, roots)
