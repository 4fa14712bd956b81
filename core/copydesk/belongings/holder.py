"""Who is using a user's belongings: they themselves, or a run."""

from copydesk.accounts.actor import Actor, Right


class Holder:
    """The user, through a page, a route or a command. A run overrides what it does differently."""

    def __init__(self, actor: Actor) -> None:
        self.actor = actor

    def require_reading(self) -> None:
        self.actor.require_scope("content")

    def require_writing(self) -> None:
        self.require_reading()
        Actor(self.actor.user).require(Right.RUN)

    def begin_effect(self) -> None:
        """Something is about to be done that must not be done twice."""

    def is_trusted(self) -> bool:
        """Whether what it writes holds no stranger's words. What a person uploads may."""
        return False

    def has_read_a_file(self) -> None:
        """One that may hold a stranger's words."""

    def has_written(self, path: str) -> None:
        pass
