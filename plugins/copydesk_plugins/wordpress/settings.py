import ipaddress
import re
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from marshmallow import ValidationError

from copydesk import Secret

_INSIDE_THE_SITE = re.compile(r"/(wp-admin|wp-json|wp-login\.php|index\.php)(/.*)?$")


@dataclass(frozen=True, kw_only=True)
class ExportSettings:
    file: Annotated[str, "What Tools > Export saved."]


@dataclass(frozen=True, kw_only=True)
class SiteSettings:
    url: Annotated[str, "The site's address, as in https://example.com/blog."]
    username: Annotated[str, "An editor's or an administrator's."]
    password: Annotated[str | None, Secret, "An application password, from that user's profile."] = None

    def __post_init__(self) -> None:
        base_url(self.url)


def base_url(address: str) -> str:
    """Without a last slash. People paste the address of the dashboard, or leave out https://."""
    text = address.strip()
    try:
        url = urlsplit(text if "://" in text else f"https://{text}")
        is_sound = (
            url.scheme in ("http", "https") and url.hostname and url.port != 0 and "@" not in url.netloc
        )
    except ValueError:
        is_sound = False
    if not is_sound or re.search(r"[\x00-\x20\x7f\\]", text):
        raise ValidationError({"url": ["Write it as https://example.com, with no username or password."]})
    if url.scheme == "http" and not _is_loopback(url.hostname or ""):
        raise ValidationError({"url": ["Over http, anyone on the way could read the password. Use https."]})
    return f"{url.scheme}://{url.netloc}{_INSIDE_THE_SITE.sub('', url.path).rstrip('/')}"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
