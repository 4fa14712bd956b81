"""Keeping a moved page's old address, in the form that its site uses."""

import dataclasses
from collections import Counter
from collections.abc import Mapping, Sequence
from uuid import UUID

from copydesk.content.items import DATA, MEDIA, Item, check_fields, is_blank, with_field
from copydesk.content.reach import Reach
from copydesk.errors import InvalidInput
from copydesk.links import keys
from copydesk.links.addresses import DATED, NUMBER_PREFIX, listed, permalinks, text_of
from copydesk.links.keys import CONTENT_FOLDERS, INDEX_NAMES, address_key, parse
from copydesk.links.layout import read_layout
from copydesk.links.link import REDIRECT_FIELDS
from copydesk.storage import UnitOfWork
from copydesk.values import ABSENT


def with_redirects(uow: UnitOfWork, pages: Sequence[Item], old_paths: Mapping[UUID, str]) -> list[Item]:
    """Each page, with a redirect from its old path if that gave it another address."""
    layout, sites, result = read_layout(uow), dict[str, _Habits](), []
    for page in pages:
        old_path = old_paths.get(page.id)
        if old_path and page.type not in (MEDIA, DATA) and not permalinks(page):
            root = layout.root_of(old_path)
            site = sites[root] = sites.get(root) or _Habits(uow, page.space, root)
            kinds = layout.kinds.get(page.type.casefold(), {})
            taken = [name for name, kind in kinds.items() if kind != "tags"]
            page = _redirected(page, site, old_path, site.field_for(page, taken))
        result.append(page)
    return result


def _redirected(page: Item, site: "_Habits", old_path: str, field: str) -> Item:
    old, new, value = site.address(page, old_path), site.address(page, page.path), page.fields.get(field)
    entries = [] if is_blank(value) else value if isinstance(value, list) else [value]
    # A redirect from the page's own address would be built over the page.
    kept = [each for each in entries if _key(each) != new]
    if old != new and old not in map(_key, kept):
        kept.append(site.spelled(old, old_path))
    if kept == entries:
        return page
    fields = with_field(page.fields, field, kept or ABSENT)
    check_fields(fields)
    return dataclasses.replace(page, fields=fields)


def _key(entry: object) -> str | None:
    return address_key("", parse(entry).path) if isinstance(entry, str) else None


class _Habits:
    """How one site makes addresses and keeps redirects, as far as its pages show."""

    def __init__(self, uow: UnitOfWork, space: str, root: str) -> None:
        self._uow, self._space, self._root = uow, space, root
        prefix = f"{keys.HABIT}{root}:"
        counts = Counter(uow.links.keys_from(space, prefix))
        self._habits = [key.removeprefix(prefix).split(":") for key, _ in counts.most_common()]
        self._indexes: dict[str, list[str]] = {}

    def field_for(self, page: Item, taken: list[str]) -> str:
        own = [f for f in REDIRECT_FIELDS if any(each.startswith("/") for each in listed(page.fields.get(f)))]
        is_hugo = self._is_hugo or page.path.startswith(f"{self._root}/content/")
        for field in (*own, *(habit[0] for habit in self._habits), *["aliases"] * is_hugo, *REDIRECT_FIELDS):
            value = page.fields.get(field)
            if field in own or (field not in taken and (is_blank(value) or isinstance(value, list | str))):
                return field
        raise InvalidInput(
            f"{page.path} uses both redirect_from and aliases for something else. Move it without a redirect."
        )

    def spelled(self, address: str, path: str) -> str:
        usual = ".html" if "/_posts/" in path else "/"
        ending = self._habits[0][-1] if self._habits else usual
        return (
            (address + ending).replace("%", "%25").replace("#", "%23").replace("?", "%3F") if address else "/"
        )

    def address(self, page: Item, path: str) -> str:
        """The one that readers most likely get."""
        names, slug = path.removeprefix(self._root).split("/")[1:], text_of(page, "slug")
        folder = self._root
        while len(names) > 1 and self._is_content_folder(folder, names[0]):
            folder = f"{folder}/{names.pop(0)}"
        is_docusaurus = names[0] in ("docs", "blog") and not self._is_hugo and not self._index_in(folder)
        if slug.startswith("/"):
            return address_key(names[0] if is_docusaurus else "", slug)
        if names[-1] in INDEX_NAMES:
            names.pop()
        if names and (dated := DATED.fullmatch(names[-1])) and ("_posts" in names or is_docusaurus):
            before = names[: names.index("_posts")] if "_posts" in names else names[:-1]
            categories = page.fields.get("categories") or page.fields.get("category")
            named = categories.split() if isinstance(categories, str) else listed(categories)
            before += [each.lower() for each in named if "_posts" in names and each not in before]
            names = [*before, *dated.groups()]
        elif is_docusaurus:
            names = [NUMBER_PREFIX.sub("", name) for name in names]
        if names and slug:
            names[-1] = slug
        address = address_key("", "/".join(name.removeprefix("_") for name in names))
        return address.lower().replace(" ", "-") if self._is_hugo else address

    @property
    def _is_hugo(self) -> bool:
        return "_index" in (*self._index_in(self._root), *self._index_in(f"{self._root}/content"))

    def _is_content_folder(self, folder: str, name: str) -> bool:
        """Beside a home page it is a section. Docusaurus serves `docs`, and has no index in it."""
        if name not in CONTENT_FOLDERS or (self._index_in(folder) and name != "_pages"):
            return False
        return name != "docs" or bool(self._index_in(f"{folder}/docs"))

    def _index_in(self, folder: str) -> list[str]:
        if folder not in self._indexes:
            found = self._uow.content.at_paths(Reach(self._space), [f"{folder}/index", f"{folder}/_index"])
            self._indexes[folder] = [keys.last_name(path) for path in found]
        return self._indexes[folder]
