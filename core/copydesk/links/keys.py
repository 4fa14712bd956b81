"""The one spelling of an address, under which the index keeps what is there.

`/a/b` is an address, and `//host/a/b` or `//host?12` one of WordPress. The others have a prefix. All begin
with the root of the page's source, so that two sites in one tree stay apart.
"""

import enum
import re
import unicodedata
from typing import NamedTuple
from urllib.parse import unquote

FILE = "file:"
"""Before a page's path, for links to its Markdown file."""
NAME = "name:"
"""Before a file's name alone."""
POST = "post:"
"""Before a post's date and slug, whatever else the site's settings put into its address."""
HOST = "host:"
"""Before a host that the site is served from, and the first folder there."""
HABIT = "habit:"
"""Before a field that a page keeps redirects in, and how they end."""

MAX_KEY_LENGTH = 600  # PostgreSQL indexes about 2,700 bytes.
INDEX_NAMES = ("index", "_index", "README", "readme")
CONTENT_FOLDERS = ("content", "docs", "pages", "_pages", "src", "site", "source", "website")
MARKDOWN = re.compile(r"\.(?:md|markdown|mdx|mdown|mkd)$", re.IGNORECASE)

_URL = re.compile(
    r"(?:(?P<scheme>[a-zA-Z][\w+.-]*+):)?(?://(?P<host>[^/?#]*+))?([^?#]*+)\??([^#]*+)#?(.*+)", re.DOTALL
)
_WEB_PAGE = re.compile(r"(?:/index)?\.html?$|/index\.php$")
_POST_ID = re.compile(r"(?:^|&)(?:p|page_id|attachment_id)=(\d++)")
_UNPRINTABLE = re.compile("[\x00-\x1f]")


class Rank(enum.IntEnum):
    """Of the pages that claim one key, the lowest has it."""

    OWN = 0
    LIKELY = 1
    REDIRECT = 2
    DELETED = 3
    MOVED = 4


class Url(NamedTuple):
    scheme: str
    host: str
    path: str
    post_id: str
    anchor: str

    @property
    def is_web(self) -> bool:
        return self.scheme in ("", "http", "https")


def parse(address: str) -> Url:
    found = _URL.fullmatch(address)
    assert found  # Every part is optional.
    scheme, host, path, query, anchor = found.groups("")
    post = _POST_ID.search(query)
    host = host.lower().removeprefix("www.").removesuffix(":443").removesuffix(":80")
    return Url(scheme.lower(), host, _decoded(path), post[1] if post else "", _decoded(anchor))


def _decoded(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", unicodedata.normalize("NFC", unquote(text)))


def joined(base: str, path: str) -> str:
    """A path from a folder. The top is the empty path, and `..` stops there, as it does in a browser."""
    names: list[str] = []
    for name in f"{base}/{path}".split("/"):
        if name == "..":
            del names[-1:]
        elif name not in ("", "."):
            names.append(name)
    return "".join(f"/{name}" for name in names)


def address_key(base: str, path: str) -> str:
    return _WEB_PAGE.sub("", joined(base, path))


def host_key(url: Url) -> str:
    """WordPress ignores case."""
    return (
        f"//{url.host}?{url.post_id}" if url.post_id else f"//{url.host}{address_key('', url.path.lower())}"
    )


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def last_name(key: str) -> str:
    return key.rpartition("/")[2].lower()[:100]


def link_name(key: str) -> str:
    """What a link and the page that it leads to have in common, so the index finds one by the other."""
    name = last_name(key)
    return f"{last_name(parent(key))}/{name}" if name.partition(".")[0] in INDEX_NAMES else name
