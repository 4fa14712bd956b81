"""Pages form the tree. Every other post type has a folder in it."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote, unquote

MAX_NAME_BYTES = 200
MAX_SLUG_LENGTH = 190  # WordPress allows 200, and may add a number.
MAX_PATH_LENGTH = 400  # Copydesk allows 500, which leaves room for the source's root.
_FOLDERS = {"page": "", "post": "/posts", "attachment": "/media"}
_UNUSABLE = re.compile(r"[\x00-\x1f\x7f\\/\ufffd]+")
_TRASHED = re.compile(r"__trashed(-\d+)?$")


@dataclass(frozen=True, slots=True)
class Position:
    """What decides a post's path."""

    id: str
    type: str
    slug: str
    parent: str
    """Empty for none."""


Finder = Callable[[str, str], Position | None]
"""Takes a post type and an id."""


def folder_of(post_type: str) -> str:
    return _FOLDERS.get(post_type, f"/{_name(post_type)}")


def path_of(post: Position, find: Finder) -> str:
    """It stops short of a parent that is missing, is its own descendant, or would make the path too long."""
    path, seen = f"/{name_of(post)}", {post.id}
    is_nested = post.type not in ("post", "attachment")
    while is_nested and post.parent and post.parent not in seen and (parent := find(post.type, post.parent)):
        # Pages stay where they are when the one above them goes to the trash.
        longer = f"/{untrashed(name_of(parent)) or _nameless(parent)}{path}"
        if len(longer) > MAX_PATH_LENGTH:
            break
        path, post = longer, parent
        seen.add(parent.id)
    return folder_of(post.type) + path


def name_of(post: Position) -> str:
    return _name(post.slug) or _nameless(post)


def slug_for(name: str) -> str:
    """One that WordPress keeps as it is, so that it can be looked for. Unencoded, its accents would go."""
    letters = (c if unicodedata.category(c)[0] in "LMN" or c == "_" else " " for c in untrashed(name).lower())
    slug = ""
    for encoded in map(quote, "-".join("".join(letters).split())):
        if len(slug + encoded) > MAX_SLUG_LENGTH:
            break
        slug += encoded.lower()
    return slug.rstrip("-") or "untitled"


def untrashed(name: str) -> str:
    """WordPress marks a slug in the trash, to free it for another post."""
    return _TRASHED.sub("", name)


def _nameless(post: Position) -> str:
    """Drafts often have no slug. Their titles would do, but each new title would move them."""
    return _name(f"{post.type}-{post.id}")


def _name(slug: str) -> str:
    name = unicodedata.normalize("NFC", _UNUSABLE.sub("-", unquote(slug)))
    return name.encode()[:MAX_NAME_BYTES].decode(errors="ignore").lstrip(". ").rstrip()
