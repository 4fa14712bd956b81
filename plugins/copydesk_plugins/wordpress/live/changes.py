"""What to send so that a post becomes what is wanted: only what differs."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from copydesk import Entry, InvalidInput, unescape_html
from copydesk_plugins.wordpress.live.answers import Row
from copydesk_plugins.wordpress.live.library import TAXONOMIES, Library, PostType, position_of, raw
from copydesk_plugins.wordpress.paths import Position, folder_of, path_of, slug_for, untrashed
from copydesk_plugins.wordpress.posts import TRASH, moment

POST_TEXTS = {"title": "title", "body": "content", "description": "excerpt"}
_MEDIA_TEXTS = {"title": "title", "alt": "alt_text", "caption": "caption", "description": "description"}


class Changes:
    """In each method, `row` is the post as it stands. It is empty for one that is to be created."""

    def __init__(self, library: Library, warn: Callable[[str], None]) -> None:
        self._library = library
        self._warn = warn

    def of_fields(self, kind: PostType, wanted: Entry, held: dict[str, Any], row: Row) -> Row:
        differing = {
            name: wanted.fields.get(name)
            for name in wanted.fields | held
            if _blank_as_none(wanted.fields.get(name)) != _blank_as_none(held.get(name))
        }
        changes: Row = {}
        for name, theirs in (_MEDIA_TEXTS if kind.name == "attachment" else POST_TEXTS).items():
            if name in differing:
                stored = raw(row, theirs) if name != "alt" else ""
                changes[theirs] = _with_line_ends(_text(name, differing[name]), stored)
        if "featured_media" in differing and (not row or "featured_media" in row):
            path = differing["featured_media"]
            changes["featured_media"] = self._attachment(_text("featured_media", path)) if path else 0
        for taxonomy in TAXONOMIES:
            if taxonomy in differing and (taxonomy in row if row else kind.name == "post"):
                changes[taxonomy] = self._terms(taxonomy, differing[taxonomy], row)
        return changes

    def of_place(self, kind: PostType, path: str, row: Row) -> Row:
        above, _, name = path.rpartition("/")
        folder, changes = folder_of(kind.name), Row()
        if not row or name != path_of(position_of(row), self._library.find).rpartition("/")[2]:
            changes["slug"] = slug_for(name)
        if kind.is_nested and f"{above}/".startswith(f"{folder}/"):
            found = None if above == folder else self._post_at(kind, above)
            if not found and above != folder:
                raise InvalidInput(
                    f"WordPress has no {kind.name} at {self._library.root}{above} to put it under."
                    " Create that, or move this one."
                )
            if (parent := int(found.id) if found else 0) != row.get("parent", 0):
                changes["parent"] = parent
        elif above != folder:
            self._warn(
                f"WordPress has no folders for a {kind.name}, so {name} goes in {self._library.root}{folder}."
            )
        return changes

    def of_status(self, wanted: Entry, current: Entry | None, row: Row, now: datetime) -> Row:
        """Private and pending posts are drafts to Copydesk, so wanting a draft leaves them as they are."""
        was = (current.status, current.publish_at) if current else ("draft", None)
        if wanted.status is None or (wanted.status, wanted.publish_at) == was:
            return {}
        if wanted.status == "draft":
            return {} if was[0] == "draft" else {"status": "draft"}
        if row.get("status") == "private":
            self._warn(f"{self._library.root}{wanted.path} stays private. Make it public in WordPress.")
            return {}
        if wanted.status == "scheduled":
            # Without a time, WordPress would publish it at once.
            return {"status": "future", "date_gmt": _gmt(wanted.publish_at)} if wanted.publish_at else {}
        # WordPress schedules a post whose date is ahead, even when told to publish it.
        date = wanted.publish_at or moment(str(row.get("date_gmt") or ""))
        is_dated = date and (date > now or wanted.publish_at)
        return {"status": "publish"} | ({"date_gmt": _gmt(min(date, now))} if date and is_dated else {})

    def _terms(self, taxonomy: str, value: Any, row: Row) -> list[int]:
        """Two categories may share a name, so a post keeps the ones it has."""
        listed = value if isinstance(value, list) else [value]
        names = dict.fromkeys(filter(None, (_text(taxonomy, each).strip() for each in listed)))
        held = {each: unescape_html(name) for each, name in self._library.term_names(row, taxonomy).items()}
        new = [self._library.term_id(taxonomy, name) for name in names if name not in held.values()]
        return [*(each for each, name in held.items() if name in names), *new]

    def _attachment(self, path: str) -> int:
        kind = self._library.types.get("attachment")
        if kind and (found := self._post_at(kind, path.removeprefix(self._library.root))):
            return int(found.id)
        raise InvalidInput(f"{path} is not in WordPress's media library. Upload it there, and pull.")

    def _post_at(self, kind: PostType, path: str) -> Position | None:
        """A name at a time, since any of them may have been made into a slug."""
        (above, _, name), find = path.rpartition("/"), self._library.find
        if above != folder_of(kind.name):
            if not (above and kind.is_nested and (parent := self._post_at(kind, above))):
                return None
            above = untrashed(path_of(parent, find))
        rows = self._library.with_slug(kind, [name, slug_for(name), f"{name}__trashed"])
        candidates = [position_of(row) for row in sorted(rows, key=lambda row: row.get("status") == TRASH)]
        number = name.removeprefix(f"{kind.name}-")
        if number != name and number.isdecimal() and (nameless := find(kind.name, number)):
            candidates.append(nameless)
        return next((each for each in candidates if path_of(each, find).rpartition("/")[0] == above), None)


def _blank_as_none(value: Any) -> Any:
    return None if value in ("", []) else value


def _text(name: str, value: Any) -> str:
    if isinstance(value, dict | list | bool):
        raise InvalidInput(f"WordPress takes only text in the field {name!r}. Correct it.")
    return "" if value is None else str(value)


def _with_line_ends(text: str, stored: str) -> str:
    """The classic editor saves CRLF. Keeping it keeps WordPress's comparison of revisions short."""
    is_crlf = stored.count("\r\n") * 2 > stored.count("\n")
    return text.replace("\r\n", "\n").replace("\n", "\r\n") if is_crlf else text


def _gmt(time: datetime) -> str:
    return time.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="seconds")
