"""A post, whether an export or the live site told of it, and the entry that it becomes."""

import contextlib
import functools
import mimetypes
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from copydesk import Entry, unescape_html
from copydesk_plugins.wordpress.paths import Finder, Position, path_of

TRASH = "trash"
USUAL_TYPES = ("post", "page", "attachment")
_STATUSES: dict[str, Literal["published", "scheduled"]] = {"publish": "published", "future": "scheduled"}
_ENTRY_TYPES = {"attachment": "media", "media": "wordpress-media", "data": "wordpress-data"}
# What WordPress and its commonest plugins keep as posts: settings, designs, logs, and customers' details.
_MACHINERY = re.compile(
    r"""nav_menu_item | revision | custom_css | customize_changeset | oembed_cache | user_request
    | wp_(?!block$).* | acf(-.*)? | shop_.* | product_variation | scheduled-action | feedback | flamingo_.*
    | wpcf7_.* | wpforms.* | nf_sub | elementor_.* | et_.*_layout | amp_validated_url | jp_.*""",
    re.VERBOSE,
)
_LINE_END = re.compile(r"\r\n?")

POST_TYPE: dict[str, Any] = {
    "alias": "post",
    "name": "Post",
    "description": "A WordPress post.",
    "allowsOtherFields": True,
    "fields": [
        {"name": "title", "variesByLanguage": True},
        {
            "name": "body",
            "type": "html",
            "variesByLanguage": True,
            "description": "Keep block comments and shortcodes as they are.",
        },
        {"name": "description", "variesByLanguage": True, "description": "The excerpt."},
        {"name": "categories", "type": "tags"},
        {"name": "tags", "type": "tags"},
        {"name": "featured_media", "type": "media"},
    ],
}


@dataclass(frozen=True, kw_only=True)
class Post:
    position: Position
    status: str
    title: str
    content: str
    excerpt: str
    link: str
    date: str
    """In the site's own time zone."""
    date_gmt: str
    is_protected: bool
    author: str
    categories: list[str]
    tags: list[str]
    featured_media: str
    """An attachment's id, or empty."""
    alt: str
    file_url: str


def holds_content(post_type: str) -> bool:
    return not _MACHINERY.fullmatch(post_type)


def entry_type(post_type: str) -> str:
    return _ENTRY_TYPES.get(post_type, post_type)


def key_of(post: Position) -> str:
    """A plugin's type is named, so that a site that does not serve it is not thought to have deleted it."""
    return post.id if post.type in USUAL_TYPES else f"{post.type}:{post.id}"


def origin_of(home: str) -> str:
    """It stays the same when a site moves to https or drops its www."""
    host, _, path = re.sub(r"(?i)^(\w+://)?(www\.)?", "", home.strip()).partition("/")
    return f"wordpress:{re.sub(r':(80|443)$', '', host.lower())}/{path}".rstrip("/")


def as_exported(text: str) -> str:
    """XML has only one kind of line end, and no text in Copydesk holds a null."""
    return _LINE_END.sub("\n", text).replace("\0", "")


def moment(text: str) -> datetime | None:
    """None for the zeros that WordPress writes when there is no date."""
    with contextlib.suppress(ValueError):
        parsed = datetime.fromisoformat(text.strip())
        return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    return None


def entry_of(post: Post, find: Finder, root: str) -> Entry:
    """Its stamp says whether it is in the trash."""
    kind, date = post.position.type, moment(post.date)
    image = find("attachment", post.featured_media) if post.featured_media else None
    if kind == "attachment":
        always: dict[str, Any] = {"alt": post.alt, "caption": post.excerpt, "description": post.content}
        if_any: dict[str, Any] = {"url": post.file_url, "media_type": _media_type(post.file_url)}
    else:
        terms = {"categories": term_names(post.categories), "tags": term_names(post.tags)}
        always = {"body": post.content, "description": post.excerpt} | (terms if kind == "post" else {})
        if_any = terms | {
            "featured_media": image and root.rstrip("/") + path_of(image, find),
            "status": post.status,
        }
    if_any |= {
        "date": date and date.replace(tzinfo=None).isoformat(),
        "author": kind in USUAL_TYPES and unescape_html(post.author),  # The API hides that of most others.
        "permalink": post.link,
    }
    is_dated = post.status in _STATUSES and kind != "attachment"
    return Entry(
        key=key_of(post.position),
        path=path_of(post.position, find),
        type=entry_type(kind),
        fields={"title": post.title, **always, **{name: value for name, value in if_any.items() if value}},
        status=None if kind == "attachment" else _STATUSES.get(post.status, "draft"),
        publish_at=(moment(post.date_gmt) or date) if is_dated else None,
        protected=post.is_protected,
        stamp=TRASH if post.status == TRASH else "",
    )


def term_names(stored: Iterable[str]) -> list[str]:
    """WordPress stores them as HTML, and in no order."""
    return sorted({unescape_html(name) for name in stored if name}, key=lambda name: (name.casefold(), name))


def _media_type(url: str) -> str | None:
    """An export does not state it."""
    return _media_types().get("." + url.partition("?")[0].rpartition(".")[2].lower())


@functools.cache
def _media_types() -> dict[str, str]:
    """Python's own table, which is the same on every machine, and the usual uploads that it lacks."""
    office = "application/vnd.openxmlformats-officedocument"
    return mimetypes.MimeTypes().types_map[True] | {
        ".webp": "image/webp",
        ".m4a": "audio/mp4",
        ".ogg": "audio/ogg",
        ".docx": f"{office}.wordprocessingml.document",
        ".xlsx": f"{office}.spreadsheetml.sheet",
        ".pptx": f"{office}.presentationml.presentation",
    }
