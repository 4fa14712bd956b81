"""What a plugin declares to add a channel."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from copydesk.plugins.pages import check_id

if TYPE_CHECKING:
    from copydesk.channels.context import ChannelContext
    from copydesk.channels.desk import ChannelDesk

S = TypeVar("S")


@dataclass(frozen=True, kw_only=True)
class ChannelCommand:
    """`copydesk channel ID NAME`, and `/ID NAME` in the terminal UI. Any process may carry it out."""

    name: str
    summary: str
    run: Callable[["ChannelDesk", str], str]
    """Takes its argument, and returns what to tell the admin."""
    argument: str = ""
    """What it needs, such as `URI`."""
    is_secret: bool = False
    """Whether the argument is, so that it is asked for unseen and kept in no history."""


@dataclass(frozen=True, kw_only=True)
class Channel(Generic[S]):
    """It is off until an admin switches it on. Then it runs in one process of the site."""

    id: str
    name: str
    settings: type[S]
    """A dataclass whose fields all have defaults. They are texts, numbers, flags or lists of texts."""
    serve: Callable[["ChannelContext[S]"], Any]
    """Runs until `context.stopping` is requested. If it raises, that is reported and it is started again."""
    restarts_for: Sequence[str] = ()
    """The fields whose change begins `serve` anew. It sees other changes in `context.settings`."""
    commands: Sequence[ChannelCommand] = ()

    def __post_init__(self) -> None:
        check_id(self.id, "a channel")
        unknown = set(self.restarts_for) - vars(self.settings()).keys()
        if unknown:
            raise ValueError(f"restarts_for names {', '.join(sorted(unknown))}, which the settings lack")
