"""Which account the channel signs in to, and who may talk to it."""

import hashlib
import re
from dataclasses import dataclass, field
from typing import Annotated

from copydesk import InvalidInput, Secret
from copydesk_plugins.telegram.allow_list import Listed

ACCOUNT_FIELDS = ("api_id", "api_hash", "phone_number", "bot_token")


@dataclass(frozen=True, kw_only=True)
class TelegramSettings:
    api_id: int = 0
    api_hash: Annotated[str, Secret] = field(default="", repr=False)
    phone_number: str = ""
    bot_token: Annotated[str, Secret] = field(default="", repr=False)
    allowed_users: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not 0 <= self.api_id < 2**31:
            raise _invalid("apiId", "Give the number that my.telegram.org shows as api_id.")
        if self.phone_number and not re.fullmatch(r"\+?[1-9][0-9]{6,14}", self.dialled):
            raise _invalid("phoneNumber", "Give it with its country's code, as in +44 7700 900123.")
        if self.bot_token and not re.fullmatch(r"[0-9]+:[\w-]+", self.bot_token):
            raise _invalid("botToken", "Give it whole, as @BotFather did: digits, a colon and a key.")
        for entry in self.allowed_users:
            Listed.parse(entry)

    @property
    def dialled(self) -> str:
        return re.sub(r"[ ()-]", "", self.phone_number)

    @property
    def account(self) -> str:
        """Differs whenever a session that was kept would be another's."""
        parts = (self.api_id, self.api_hash, self.dialled.lstrip("+"), self.bot_token)
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def require_complete(self) -> None:
        if not (self.api_id and self.api_hash):
            raise InvalidInput("Set apiId and apiHash, also for a bot. my.telegram.org gives them.")
        if bool(self.phone_number) == bool(self.bot_token):
            raise InvalidInput("Set either phoneNumber, for a user account, or botToken, for a bot.")


def _invalid(key: str, fault: str) -> InvalidInput:
    return InvalidInput(f"{key}: {fault}", errors={key: [fault]})
