"""How far signing in has come. It is kept, so that a restart neither signs in again nor asks for a code."""

import json
from dataclasses import dataclass, field
from typing import Literal, Self

from copydesk import ChannelContext, from_json, to_json
from copydesk_plugins.telegram.settings import TelegramSettings

_NAME = "login"


@dataclass(frozen=True, kw_only=True)
class Position:
    """Where in the account's stream of updates the channel had stopped."""

    pts: int
    qts: int
    seq: int
    date: float
    left_at: float


@dataclass(frozen=True, kw_only=True)
class LoginRecord:
    account: str
    step: Literal["new", "code", "2fa", "in", "out"] = "new"
    """Only an admin's `sign-in` leads on from `out`."""
    reason: str = ""
    """Why it is out."""
    session: str = field(default="", repr=False)
    """Telethon's, with the key that gives the whole account."""
    code_hash: str = field(default="", repr=False)
    not_before: float = 0
    """The end of a wait that Telegram has imposed."""
    position: Position | None = None

    @classmethod
    def recalled(cls, context: ChannelContext[TelegramSettings], account: str) -> Self:
        """That of another account is dropped."""
        kept = context.recall(_NAME)
        if kept and (record := from_json(cls, json.loads(kept))).account == account:
            return record
        context.keep(_NAME, "")
        return cls(account=account)

    def keep(self, context: ChannelContext[TelegramSettings]) -> None:
        context.keep(_NAME, json.dumps(to_json(self)))
