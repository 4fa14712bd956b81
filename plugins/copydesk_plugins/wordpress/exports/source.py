"""An export as a source. All of it is read before any is handed on, so a broken file imports nothing."""

import collections
import dataclasses
import hashlib
import pickle
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from copydesk import Entry, InvalidInput, Source, SourceSetup
from copydesk_plugins.wordpress.exports.parsing import Element, Reader
from copydesk_plugins.wordpress.paths import Position
from copydesk_plugins.wordpress.posts import POST_TYPE, Post, entry_of, holds_content, key_of, origin_of
from copydesk_plugins.wordpress.settings import ExportSettings

_EXPECTED_MACHINERY = ("nav_menu_item", "revision", "wp_", "custom_css", "customize_", "oembed_")


class Export(Source):
    is_complete = False  # It may hold one month, or one author.

    def __init__(self, setup: SourceSetup[ExportSettings]) -> None:
        self._setup = setup
        self._reader = Reader()
        self._positions: dict[str, Position] = {}
        self._count = 0
        self._has_posts = False
        file = setup.home / Path(setup.settings.file).expanduser()
        if not file.is_file():
            raise InvalidInput(f"There is no file {file}. Copydesk reads WordPress exports, and writes none.")
        # A parent may come after its child, so the posts wait on disk until all are known.
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._read(file)
        except BaseException as error:
            self.close()
            if isinstance(error, InvalidInput):
                raise InvalidInput(f"Nothing was imported from {file.name}. {error.message}") from error
            raise
        addresses = map(self._reader.channel.word, ("wp:base_blog_url", "link", "wp:base_site_url"))
        self.origin = origin_of(next(filter(None, addresses), f"file/{file.resolve()}"))

    def content_types(self) -> Iterable[Mapping[str, Any]]:
        return [POST_TYPE] if self._has_posts else []

    def pull(self, stamps: Mapping[str, str]) -> Iterator[Entry]:
        self._spool.seek(0)
        for _ in range(self._count):
            key, post = pickle.load(self._spool)
            post = dataclasses.replace(post, author=self._reader.authors.get(post.author) or post.author)
            yield dataclasses.replace(entry_of(post, self._find, self._setup.root), key=key)

    def close(self) -> None:
        self._spool.close()

    def _find(self, post_type: str, post_id: str) -> Position | None:
        found = self._positions.get(key_of(Position(post_id, post_type, "", "")))
        return found if found and found.type == post_type else None

    def _read(self, file: Path) -> None:
        left_out, uses, digests = collections.Counter[str](), collections.Counter[str](), set[bytes]()
        is_export = False
        for item in self._reader.items(file):
            self._setup.cancellation.check()
            is_export = is_export or any(name.startswith("wp:") for name in item.texts)
            post = _post(item)
            if not holds_content(post.position.type):
                left_out[post.position.type] += 1
                continue
            digest = hashlib.sha256(repr(post).encode()).digest()
            if digest in digests:
                continue
            digests.add(digest)
            key = key_of(post.position)
            uses[key] += 1
            self._positions.setdefault(key, post.position)
            pickle.dump((key if uses[key] == 1 else f"{key}#{uses[key]}", post), self._spool)
            self._count += 1
            self._has_posts = self._has_posts or post.position.type == "post"
        if not (is_export or self._reader.channel.word("wp:wxr_version")):
            raise InvalidInput("It is a feed, not a WordPress export. Make one there, under Tools > Export.")
        if shared := [key for key, count in uses.items() if count > 1]:
            ids = ", ".join(shared[:10]) + " and more" * (len(shared) > 10)
            self._setup.warn(f"Different posts have the same id: {ids}. Each was imported.")
        if others := [name for name in left_out if not name.startswith(_EXPECTED_MACHINERY)]:
            counts = ", ".join(f"{name} ({left_out[name]:,})" for name in others[:20])
            self._setup.warn(f"These post types hold plugins' records, and were left out: {counts}.")


def _post(item: Element) -> Post:
    title, content = item.texts.get("title", ""), item.texts.get("content:encoded", "")
    kind = item.word("wp:post_type") or "post"
    # Converters from other systems leave the id out.
    post_id = _id(item.word("wp:post_id")) or _digest(
        item.word("guid") or item.word("link") or item.word("wp:post_name") or title + content
    )
    return Post(
        position=Position(post_id, kind, item.word("wp:post_name"), _id(item.word("wp:post_parent"))),
        status=item.word("wp:status") or "draft",
        title=title,
        content=content,
        excerpt=item.texts.get("excerpt:encoded", ""),
        link=item.word("link"),
        date=item.word("wp:post_date"),
        date_gmt=item.word("wp:post_date_gmt"),
        is_protected=bool(item.texts.get("wp:post_password")),
        author=item.word("dc:creator"),
        categories=[name for taxonomy, name in item.terms if taxonomy == "category"],
        tags=[name for taxonomy, name in item.terms if taxonomy in ("post_tag", "tag")],
        featured_media=_id(item.word("_thumbnail_id")),
        alt=item.texts.get("_wp_attachment_image_alt", ""),
        file_url=item.word("wp:attachment_url") or item.word("guid"),
    )


def _id(text: str) -> str:
    return text.lstrip("0")


def _digest(text: str) -> str:
    return f"x{hashlib.sha256(text.encode()).hexdigest()[:12]}"
