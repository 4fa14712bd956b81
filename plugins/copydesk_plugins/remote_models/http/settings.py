"""What a connection says about its server."""

import re
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from marshmallow import ValidationError
from marshmallow.validate import Range, Regexp

from copydesk import Secret

PLAIN_ID = Regexp(
    r"^[A-Za-z0-9._-]{0,200}$(?!\n)", error="Must be up to 200 letters, digits, dots and dashes."
)
"""For what goes into a header or a path."""


@dataclass(frozen=True, kw_only=True)
class ServerSettings:
    endpoint: Annotated[str, "The base URL."]
    api_key: Annotated[str | None, Secret] = None
    silence_timeout: Annotated[
        float, Range(0, 3600, min_inclusive=False), "How many seconds the server may send nothing."
    ] = 120

    def __post_init__(self) -> None:
        if not _is_base_url(self.endpoint):
            fault = "Must be a URL such as http://localhost:11434/v1, with no user name or password."
            raise ValidationError({"endpoint": [fault]})
        if re.search(r"[?&][^=&]*(key|secret|token|password)=", self.endpoint, re.IGNORECASE):
            raise ValidationError(
                {"endpoint": ["It is shown and logged, so it may hold no key. Use apiKey."]}
            )


def _is_base_url(text: str) -> bool:
    try:
        url = urlsplit(text)
        well_formed = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        return False
    return well_formed and "@" not in url.netloc and re.fullmatch("[!-~]+", text) is not None
