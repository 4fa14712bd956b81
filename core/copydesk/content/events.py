"""What sources and webhooks are told once content has changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.content.items import Item


@dataclass(frozen=True, kw_only=True)
class Event:
    action: str
    """`changeset.apply` or `.undo`, or `content.` and one of `create`, `edit`, `delete`, `restore`,
    `import`, `pull`, `publish`, `schedule` and `unpublish`."""
    actor: Actor
    pages: Sequence[Item]
    """As they are afterwards, in any space."""
    change_set_id: UUID | None = None
    title: str = ""
    """The change set's."""
    is_timed: bool = False
    """Whether a schedule brought it about."""
