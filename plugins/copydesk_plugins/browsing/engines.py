"""The search engines that admins define."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from copydesk import DefinitionKind, InvalidInput


@dataclass(frozen=True, kw_only=True)
class SearchEngine:
    type: Literal["searxng", "brave"] = "searxng"
    endpoint: Annotated[str, "Such as http://localhost:8888. Brave needs none."] = ""
    key: Annotated[str, "A reference such as $Search:ApiKey, never the key itself."] = ""
    language: Annotated[str, "Of the results, such as en or de."] = ""

    def __post_init__(self) -> None:
        from .addresses import Address

        if self.key and not re.fullmatch(r"\$[A-Za-z][\w.:-]{0,200}", self.key, re.ASCII):
            raise InvalidInput(
                "Definitions are exported, so the key must be a reference such as $Search:ApiKey."
                " Put its value in secrets.toml."
            )
        if self.type == "brave" and not self.key:
            raise InvalidInput("Brave needs a key, as a reference such as $Search:ApiKey.")
        if (self.endpoint or self.type == "searxng") and (
            "://" not in self.endpoint or Address.of(self.endpoint).query
        ):
            raise InvalidInput(
                "The endpoint must be an address without a query, as http://localhost:8888 is."
            )
        if not re.fullmatch(r"([A-Za-z]{2,4}(-[A-Za-z]{2,4})?)?", self.language):
            raise InvalidInput("The language must be a code such as en or pt-BR.")


SEARCH_ENGINE = DefinitionKind(name="search-engine", body=SearchEngine)
