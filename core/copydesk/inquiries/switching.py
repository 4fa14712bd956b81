"""The profiles that a client may switch between, and whether a history fits one."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.agents.agent import Agent
from copydesk.conversations.conversation import Said
from copydesk.definitions.definition import Definition
from copydesk.errors import Conflict, CopydeskError, Forbidden, InvalidInput, NotFound
from copydesk.inquiries.session import Session
from copydesk.providers.chat import IMAGE_TOKENS, estimate_tokens
from copydesk.providers.choosing import choosable_profiles, profile_for_run, wanted_profile
from copydesk.providers.link import Models
from copydesk.providers.profiles import Profile
from copydesk.providers.window import spelled_out
from copydesk.storage import UnitOfWork


class UnknownProfile(InvalidInput):
    code = "unknown_provider"

    def __init__(self, message: str) -> None:
        super().__init__(message, errors={"llm_provider": [message]})


class WindowExceeded(Conflict):
    code = "context_window_exceeded"

    def __init__(self, choice: "Choice", tokens: int) -> None:
        super().__init__(
            f"The conversation has about {tokens:,} tokens, and the window of {choice.alias!r} has"
            f" {choice.window:,}. Reset the history, or choose a profile with a larger window."
        )
        self.details: dict[str, Any] = {
            "estimated_tokens": tokens,
            "context_window": choice.window,
            "provider": choice.alias,
        }


@dataclass(frozen=True, kw_only=True)
class Choice:
    """A Chat profile, as a client is told of it."""

    id: UUID
    alias: str
    protocol: str
    model_name: str
    window: int | None
    calls_tools: bool
    """If not, tools are offered through a reply schema or as text commands."""

    def require_room(self, tokens: int) -> None:
        if self.window and tokens > self.window:
            raise WindowExceeded(self, tokens)


class Switching:
    def __init__(self, models: Models) -> None:
        self._models = models

    def choices(self, uow: UnitOfWork, actor: Actor) -> list[Choice]:
        return [self._described(uow, profile) for profile in choosable_profiles(uow, actor)]

    def named(self, uow: UnitOfWork, actor: Actor, key: str, agent: Agent | None) -> Choice:
        try:
            return self._described(uow, wanted_profile(uow, actor, key, agent))
        except (NotFound, InvalidInput) as error:
            raise UnknownProfile(error.message) from error

    def of_session(
        self, uow: UnitOfWork, actor: Actor, session: Session, agent: Agent | None
    ) -> Choice | None:
        """No other stands in for one that is gone: its user may have chosen it to keep the text at home."""
        try:
            return self.named(uow, actor, str(session.profile_id), agent) if session.profile_id else None
        except (UnknownProfile, Forbidden) as error:
            raise UnknownProfile("The session's profile can no longer be used. Choose another.") from error

    def usual(self, uow: UnitOfWork, actor: Actor, agent: Agent | None) -> Choice | None:
        """What a turn uses if none is named."""
        profile = profile_for_run(uow, actor, agent)
        return self._described(uow, profile) if profile else None

    def _described(self, uow: UnitOfWork, profile: Definition[Profile]) -> Choice:
        settings, model = profile.body.chat, None
        with contextlib.suppress(CopydeskError):  # A turn reports it.
            model = self._models.link_in(uow, profile.id).model
        told = False if settings.tool_commands else settings.tool_calling
        return Choice(
            id=profile.id,
            alias=profile.alias,
            protocol=profile.body.model.provider_id,
            model_name=profile.body.model.model_id,
            window=(model.window if model else None) or settings.context_window,
            calls_tools=(model is None or model.calls_tools) if told is None else told,
        )


def history_tokens(instructions: str, history: Sequence[Said]) -> int:
    """Attached files do not count: they are cut to fit."""
    return estimate_tokens(instructions) + sum(
        estimate_tokens(spelled_out(each.message)) + len(each.message.images) * IMAGE_TOKENS
        for each in history
    )
