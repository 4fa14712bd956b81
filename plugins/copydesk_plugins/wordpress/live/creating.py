"""What a page made in Copydesk becomes in WordPress."""

import re

from copydesk import Entry, InvalidInput
from copydesk_plugins.wordpress.live.answers import Row, visible_text
from copydesk_plugins.wordpress.live.library import FIELDS, Library, PostType, raw
from copydesk_plugins.wordpress.paths import folder_of
from copydesk_plugins.wordpress.posts import entry_type

_HTML = re.compile(
    r"\s*<(!-- wp:|(p|div|h[1-6]|[uo]l|table|figure|blockquote|section|pre)[\s>])", re.IGNORECASE
)
_MOST_NAMESAKES = 20


def type_for(library: Library, wanted: Entry) -> PostType:
    """`page` is what an agent makes unless it says otherwise, so in a type's folder the folder decides."""
    kinds = library.types.values()
    if wanted.type == "page" and not wanted.key:
        above = wanted.path.rpartition("/")[0]
        for kind in kinds:
            if kind.name not in ("page", "attachment") and above == folder_of(kind.name):
                return kind
    if wanted.type == "media":
        raise InvalidInput("Copydesk sends no files to WordPress. Upload it there, and pull.")
    if found := next((kind for kind in kinds if entry_type(kind.name) == wanted.type), None):
        return found
    raise InvalidInput(f"WordPress has no post type {wanted.type!r}. Make it a page or a post, or delete it.")


def as_html(body: str) -> str:
    """Markdown, unless it starts as HTML does."""
    if _HTML.match(body):
        return body
    from markdown_it import MarkdownIt

    rendered: str = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(body)
    # Shortcodes need their quotes.
    return re.sub(
        r"<[^<>]*>|&quot;", lambda found: found[0] if found[0] != "&quot;" else '"', rendered
    ).strip()


def earlier_attempt(library: Library, kind: PostType, new: Row, author: int) -> Row | None:
    """The post that the same request made, if its answer was lost. WordPress may have altered the markup."""
    slug = new["slug"]
    rows = library.with_slug(kind, [slug], f"{FIELDS},_links")
    media = library.types.get("attachment")
    if rows or slug.isdigit() or (media and library.with_slug(media, [slug])):
        # WordPress numbers a slug that is taken.
        rows += library.with_slug(
            kind, (f"{slug}-{n}" for n in range(2, _MOST_NAMESAKES)), f"{FIELDS},_links"
        )
    for row in rows:
        is_placed_alike = (row.get("status"), row.get("parent", 0)) == (new["status"], new.get("parent", 0))
        texts = (name for name in ("title", "content") if name in row)
        is_worded_alike = all(visible_text(raw(row, n)) == visible_text(new.get(n, "")) for n in texts)
        if is_placed_alike and is_worded_alike and row.get("author", author) == author:
            return row
    return None
