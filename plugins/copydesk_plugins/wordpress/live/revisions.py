"""Finding an edit that a write replaced. WordPress cannot refuse a write to a post that has changed."""

from dataclasses import dataclass

from copydesk_plugins.wordpress.live.answers import Refused, Row
from copydesk_plugins.wordpress.live.changes import POST_TEXTS
from copydesk_plugins.wordpress.live.client import Client
from copydesk_plugins.wordpress.live.library import raw
from copydesk_plugins.wordpress.posts import as_exported

REVISIONS_READ = 10


@dataclass(frozen=True)
class Write:
    route: str
    before: Row
    sent: Row
    after: Row


def replaced_texts(client: Client, write: Write) -> dict[str, str]:
    """What the fields that were sent held just before the write, where that is not what had been read."""
    names = {ours: theirs for ours, theirs in POST_TEXTS.items() if theirs in write.sent}
    if not names or write.before.get("type") == "attachment":
        return {}

    def texts(row: Row) -> dict[str, str]:
        return {ours: as_exported(raw(row, theirs)) for ours, theirs in names.items()}

    own = [texts(write.after), {ours: as_exported(write.sent[theirs]) for ours, theirs in names.items()}]
    has_passed_own = False
    for saved in map(texts, _revisions_since(client, write)):
        if saved in own:  # There may be several, if a plugin saves the post again.
            has_passed_own = True
        elif has_passed_own:
            return {name: text for name, text in saved.items() if text != texts(write.before)[name]}
    return {}


def _revisions_since(client: Client, write: Write) -> list[Row]:
    """Newest first. An older one may differ from what was read, since not every change makes a revision."""
    try:
        rows = client.rows(
            f"{write.route}/revisions",
            context="edit",
            orderby="id",
            order="desc",
            per_page=REVISIONS_READ,
            _fields="id,slug,date_gmt,title,content,excerpt",
        )
    except Refused as refusal:
        if refusal.code == "rest_no_route":  # The type keeps none.
            return []
        raise
    links = write.before.get("_links") or {}
    last_known = max((link.get("id", 0) for link in links.get("predecessor-version", ())), default=0)
    read_at = str(write.before.get("modified_gmt") or "")
    return [
        row
        for row in rows
        if row["id"] > last_known
        and str(row.get("date_gmt")) >= read_at
        and "autosave" not in str(row.get("slug"))
    ]
