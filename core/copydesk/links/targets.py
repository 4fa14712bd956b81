"""A link as a page has it."""

from typing import Literal, NamedTuple

MAX_TARGET_LENGTH = 2000

Form = Literal["url", "rooted", "ref", "post", "path", "computed"]
"""How a target is read: as a browser does, from the site's root, as Hugo's `ref` or Jekyll's `post_url`
does, as the path of an item, or not at all."""


class Target(NamedTuple):
    field: str
    line: int
    written: str
    form: Form
    address: str
    """What is left once template tags and escapes are undone."""
