"""Asking the operator's own package index or git repository for a newer release. It installs nothing."""

import importlib.metadata
import re
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit, urlunsplit

from copydesk.errors import CopydeskError, InvalidInput

MAX_ANSWER_BYTES = 5_000_000
ANSWER_SECONDS = 10
_NUMBER = r"(\d{1,9}(?:\.\d{1,9}){1,3})"
_TAG = re.compile(rf"refs/tags/v?{_NUMBER}(?:[\n\0]|$)", re.ASCII)
_FILE = re.compile(rf"copydesk-{_NUMBER}(?:-.+\.whl|\.tar\.gz)", re.ASCII | re.IGNORECASE)


def notice(update_url: str) -> str | None:
    """None if this is the newest release. Pre-releases and yanked files do not count."""
    own = importlib.metadata.version("copydesk")
    newest = max(_releases(update_url), key=_order, default=None)
    if newest is None:
        raise CopydeskError("update_url lists no release of Copydesk. Check the address.")
    return f"Copydesk {newest} is available. This is {own}." if _order(newest) > _order(own) else None


def _order(version: str) -> tuple[int, ...]:
    """A pre-release comes before its release."""
    numbers = re.match(r"\d+(\.\d+)*", version)
    assert numbers
    is_final = not re.match(r"a|b|rc|\.dev", version[numbers.end() :])
    return (*[*map(int, numbers[0].split(".")), 0, 0, 0][:4], is_final)


def _releases(update_url: str) -> Iterable[str]:
    address = update_url.removeprefix("git+").rstrip("/")
    if update_url.startswith("git+file://"):
        return _TAG.findall("\n".join(_local_refs(address)))
    if not address.startswith(("http://", "https://")):
        raise InvalidInput("update_url must start with https://, git+https:// or git+file://, or be `off`.")
    if update_url.startswith("git+"):
        return _TAG.findall(_fetch(f"{address}/info/refs?service=git-upload-pack"))
    links = _Links()
    links.feed(_fetch(f"{address.removesuffix('/copydesk')}/copydesk/"))
    return [found[1] for name in links.files if (found := _FILE.fullmatch(name))]


def _local_refs(address: str) -> Iterator[str]:
    from urllib.request import url2pathname

    from dulwich.errors import NotGitRepository
    from dulwich.repo import Repo

    try:
        with Repo(url2pathname(urlsplit(address).path)) as repository:
            yield from (name.decode(errors="replace") for name in repository.refs.allkeys())
    except (NotGitRepository, OSError, ValueError) as error:
        raise CopydeskError("update_url names no git repository that can be read. Check it.") from error


def _fetch(address: str) -> str:
    from urllib.request import getproxies, proxy_bypass

    import urllib3

    try:
        parts = urlsplit(address)
        credentials, _, host = parts.netloc.rpartition("@")
        proxy = None if proxy_bypass(host) else getproxies().get(parts.scheme)
        login = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}" if credentials else None
        with urllib3.ProxyManager(proxy) if proxy else urllib3.PoolManager() as pool:
            answer = pool.request(
                "GET",
                urlunsplit(parts._replace(netloc=host)),
                headers={"Accept": "text/html, */*;q=0.1", **urllib3.make_headers(basic_auth=login)},
                timeout=ANSWER_SECONDS,
                retries=False,  # Nor is a redirect followed: only the named address is asked.
                preload_content=False,
            )
            with answer:
                body = answer.read(MAX_ANSWER_BYTES + 1)
    except (urllib3.exceptions.HTTPError, ValueError) as error:
        raise CopydeskError(f"update_url cannot be reached ({type(error).__name__}). Check it.") from None
    if answer.status != 200:
        cure = "Give the address that it redirects to" if 300 <= answer.status < 400 else "Check it"
        raise CopydeskError(f"update_url answered {answer.status}. {cure}.")
    if len(body) > MAX_ANSWER_BYTES:
        raise CopydeskError(f"update_url answered with more than {MAX_ANSWER_BYTES // 10**6} MB. Check it.")
    return body.decode(errors="replace")


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.files: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag == "a" and "data-yanked" not in given:
            self.files.append(unquote(re.split("[?#]", given.get("href") or "")[0].rpartition("/")[2]))
