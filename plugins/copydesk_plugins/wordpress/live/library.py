"""Reading a site's posts, with the names of all that they refer to."""

import contextlib
import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from copydesk import CopydeskError, Entry, Forbidden, unescape_html
from copydesk_plugins.wordpress.live.answers import Refused, Row
from copydesk_plugins.wordpress.live.client import Client
from copydesk_plugins.wordpress.live.paging import PAGE_SIZE, every_row
from copydesk_plugins.wordpress.paths import Position
from copydesk_plugins.wordpress.posts import USUAL_TYPES, Post, as_exported, entry_of, holds_content

TAXONOMIES = ("categories", "tags")
NO_SUCH_POST = "rest_post_invalid_id"
POSITION_FIELDS = "id,type,slug,parent,status"
# Asking for the raw text alone spares the site from rendering it.
FIELDS = (
    f"{POSITION_FIELDS},title.raw,content.raw,excerpt,link,date,date_gmt,modified_gmt,password,author,"
    "categories,tags,featured_media,alt_text,caption,description,source_url"
)
WHOLE: dict[str, Any] = {"context": "edit", "_fields": f"{FIELDS},_links"}


@dataclass(frozen=True)
class PostType:
    name: str
    route: str
    is_nested: bool

    @property
    def listing(self) -> dict[str, str]:
        """The query for all of them. `any` leaves out the trash."""
        statuses = "inherit,private,trash" if self.name == "attachment" else "any,trash"
        return {"context": "edit", "status": statuses}


class Library:
    def __init__(self, client: Client, root: str) -> None:
        self._client = client
        self.root = root.rstrip("/")
        self.types = _post_types(client)
        self._positions: dict[tuple[str, int], Position | None] = {}
        self._terms: dict[str, dict[int, str]] = {taxonomy: {} for taxonomy in TAXONOMIES}
        self._authors: dict[int, str] = {}

    def outline(self, kind: PostType) -> list[Row]:
        rows = every_row(self._client, kind.route, _fields=POSITION_FIELDS, **kind.listing)
        self._positions |= {(kind.name, row["id"]): position_of(row) for row in rows}
        return rows

    def several(self, kind: PostType, ids: Sequence[int]) -> list[Row]:
        query = {"include": ",".join(map(str, ids)), "per_page": len(ids), "orderby": "include"}
        rows = self._client.rows(kind.route, _fields=FIELDS, **query, **kind.listing)
        self._learn_terms(rows)
        return rows

    def types_for(self, key: str) -> list[PostType]:
        """Those that its post may have. None, if the API cannot give it."""
        own, _, number = key.rpartition(":")
        names = ([own] if own else USUAL_TYPES) if number.isascii() and number.isdigit() else ()
        return [self.types[name] for name in names if name in self.types]

    def one(self, key: str) -> Row | None:
        """None only if WordPress says that there is no such post."""
        if not (kinds := self.types_for(key)):
            raise Refused("The site's API does not offer this post. Make the change in WordPress.")
        for kind in kinds:
            try:
                return self._client.row("GET", f"{kind.route}/{key.rpartition(':')[2]}", **WHOLE)
            except Refused as refusal:
                if refusal.code != NO_SUCH_POST:
                    raise
        if ":" not in key and len(kinds) < len(USUAL_TYPES):
            raise Refused("The account may not edit every kind of post. Connect with an editor's.")
        return None

    def with_slug(self, kind: PostType, slugs: Iterable[str], fields: str = POSITION_FIELDS) -> list[Row]:
        query: dict[str, Any] = {"slug[]": list(slugs), **kind.listing}
        return every_row(self._client, kind.route, _fields=fields, **query)

    def forget_positions(self) -> None:
        self._positions.clear()

    def find(self, post_type: str, post_id: str) -> Position | None:
        key = post_type, int(post_id)
        if key not in self._positions:
            self._positions[key] = None
            with contextlib.suppress(Refused):
                if kind := self.types.get(post_type):
                    row = self._client.row("GET", f"{kind.route}/{post_id}", _fields=POSITION_FIELDS)
                    self._positions[key] = position_of(row)
        return self._positions[key]

    def term_names(self, row: Row, taxonomy: str) -> dict[int, str]:
        """As WordPress stores them, by id."""
        self._learn_terms([row])
        return {each: name for each in _term_ids(row, taxonomy) if (name := self._terms[taxonomy].get(each))}

    def term_id(self, taxonomy: str, name: str) -> int:
        """The term is created if it is new."""
        route, stored = f"/wp/v2/{taxonomy}", html.escape(name, quote=False)
        rows = every_row(self._client, route, search=stored, _fields="id,name")
        alike = [row for row in rows if unescape_html(str(row.get("name"))).casefold() == name.casefold()]
        term = alike[0] if alike else self._client.row("POST", route, {"name": name}, _fields="id,name")
        return int(term["id"])

    def entry(self, row: Row) -> Entry:
        is_media = row.get("type") == "attachment"
        if row.get("type") in ("post", "page") and "content" not in row:
            raise _withheld()
        post = Post(
            position=position_of(row),
            status=str(row.get("status") or "draft"),
            title=as_exported(raw(row, "title")),
            content=as_exported(raw(row, "description" if is_media else "content")),
            excerpt=as_exported(raw(row, "caption" if is_media else "excerpt")),
            link=str(row.get("link") or ""),
            date=str(row.get("date") or ""),
            date_gmt=str(row.get("date_gmt") or ""),
            is_protected=bool(row.get("password")),
            author=self._author(row.get("author")),
            categories=list(self.term_names(row, "categories").values()),
            tags=list(self.term_names(row, "tags").values()),
            featured_media=str(row.get("featured_media") or ""),
            alt=as_exported(str(row.get("alt_text") or "")),
            file_url=str(row.get("source_url") or ""),
        )
        return entry_of(post, self.find, self.root)

    def _learn_terms(self, rows: Sequence[Row]) -> None:
        for taxonomy, known in self._terms.items():
            new = sorted({each for row in rows for each in _term_ids(row, taxonomy)} - known.keys())
            for start in range(0, len(new), PAGE_SIZE):
                ids = ",".join(map(str, new[start : start + PAGE_SIZE]))
                terms = self._client.rows(
                    f"/wp/v2/{taxonomy}", include=ids, per_page=PAGE_SIZE, _fields="id,name"
                )
                known |= {term["id"]: str(term.get("name") or "") for term in terms}

    def _author(self, user: object) -> str:
        """An editor is shown those who have published by one route, and those who may write by another."""
        if not isinstance(user, int) or not user:
            return ""
        if user not in self._authors:
            self._authors[user] = ""
            for query in {}, {"who": "authors"}:
                with contextlib.suppress(Refused, Forbidden):
                    if rows := self._client.rows("/wp/v2/users", include=user, _fields="id,name", **query):
                        self._authors[user] = str(rows[0].get("name") or "")
                        break
        return self._authors[user]


def position_of(row: Row) -> Position:
    return Position(
        str(row["id"]), str(row.get("type")), str(row.get("slug") or ""), str(row.get("parent") or "")
    )


def raw(row: Row, name: str) -> str:
    """Empty if the post's type has no such text. Rendered text must never pass for what is stored."""
    if name not in row:
        return ""
    if isinstance(row[name], dict) and isinstance(text := row[name].get("raw"), str):
        return text
    raise _withheld()


def _withheld() -> CopydeskError:
    return CopydeskError(
        "The site withholds the text of its posts as stored. Look for a plugin that limits its API."
    )


def _term_ids(row: Row, taxonomy: str) -> list[int]:
    listed = row.get(taxonomy)
    return [each for each in listed if isinstance(each, int)] if isinstance(listed, list) else []


def _post_types(client: Client) -> dict[str, PostType]:
    """Those that hold content and that the account may edit. Media come first, since posts refer to them."""
    listed = client.request("GET", "/wp/v2/types", {"context": "edit"})
    found = {}
    for name, about in listed.items() if isinstance(listed, dict) else ():
        if holds_content(name) and isinstance(about, dict):
            route = f"/{about.get('rest_namespace') or 'wp/v2'}/{about.get('rest_base') or name}"
            found[name] = PostType(name, route, bool(about.get("hierarchical")))
    return dict(sorted(found.items(), key=lambda pair: pair[0] != "attachment"))
