"""Web addresses, checked and spelled one way."""

import re
from typing import NamedTuple, Self
from urllib.parse import unquote, urljoin

from urllib3.util import parse_url

from copydesk import InvalidInput

MAX_LENGTH = 4000

_PORTS = {"http": 80, "https": 443}
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_HOST = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*\.?|\[[0-9a-f:.]+\]")
_ESCAPED_LETTER = re.compile(r"%(?:3[0-9]|[46][1-9A-F]|[57][0-9A])")


class Address(NamedTuple):
    scheme: str
    host: str
    port: int
    path: str
    query: str
    fragment: str

    @classmethod
    def of(cls, text: str) -> Self:
        """Raises `InvalidInput` unless it is an http or https address without credentials."""
        if len(text) > MAX_LENGTH:
            raise InvalidInput(f"An address may have {MAX_LENGTH:,} characters.")
        malformed = InvalidInput(f"{text[:200]!r} is no web address. Write it as https://example.org/page.")
        try:
            url = parse_url(completed(text))
        except ValueError as error:
            raise malformed from error
        if url.scheme not in _PORTS:
            raise InvalidInput(f"Only http and https addresses can be opened, unlike {text[:200]!r}.")
        if url.auth is not None:
            raise InvalidInput("An address cannot hold a user name or a password.")
        if not url.host or not _HOST.fullmatch(url.host) or url.port == 0:
            raise malformed
        path, query = (_ESCAPED_LETTER.sub(_unescaped, each or "") for each in (url.path, url.query))
        return cls(
            url.scheme, url.host, url.port or _PORTS[url.scheme], path or "/", query, url.fragment or ""
        )

    def leading_to(self, reference: str) -> Self:
        """Where a link or a redirect on this page goes."""
        try:
            return self.of(urljoin(str(self), re.sub(r"[\t\r\n]", "", reference.strip())))
        except ValueError as error:
            raise InvalidInput(f"{reference[:200]!r} is no web address.") from error

    @property
    def target(self) -> str:
        """What a request line asks for."""
        return f"{self.path}?{self.query}" if self.query else self.path

    def __str__(self) -> str:
        port = "" if self.port == _PORTS[self.scheme] else f":{self.port}"
        fragment = self.fragment and f"#{self.fragment}"
        return f"{self.scheme}://{self.host}{port}{self.target}{fragment}"


def completed(text: str) -> str:
    """With the scheme that people and models leave out."""
    text = text.strip().removeprefix("<").removesuffix(">")
    return text if _SCHEME.match(text) else f"https://{text.removeprefix('//')}"


def _unescaped(escape: re.Match[str]) -> str:
    """The choice of which letters to escape in a known address could carry a message."""
    return unquote(escape[0])
