"""The addresses that a page answers to.

A generator's settings are not content, so a page has every address that a common one would give it.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from copydesk.content.items import MEDIA, Item
from copydesk.content.languages import LANGUAGE, languages_of
from copydesk.links import keys
from copydesk.links.keys import CONTENT_FOLDERS, INDEX_NAMES, Rank, Url, address_key, parent, parse
from copydesk.links.link import REDIRECT_FIELDS

MAX_REDIRECTS = 1000
MAX_BASES = 12

Claim = tuple[str, Rank]

DATED = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)-(.+)")
NUMBER_PREFIX = re.compile(r"^\d++(?![-_.]\d)\s*+[-_.]++\s*+(?=.)")
_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_TRANSLATION = re.compile(rf"(.+)\.({LANGUAGE}|[a-z]{{2}}-[a-z]{{2}})")
_PLACEHOLDER = re.compile(r"[{}]|/:|^:")


def text_of(page: Item, name: str) -> str:
    value = page.fields.get(name)
    return value.strip() if isinstance(value, str) else ""


def listed(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [each.strip() for each in values if isinstance(each, str) and each.strip()]


def permalinks(page: Item) -> list[Url]:
    """The addresses that it names for itself. A page's absolute `url` is usually some other site's."""
    permalink, url = text_of(page, "permalink"), text_of(page, "url")
    named = [permalink, url if page.type == MEDIA or not parse(url).host else ""]
    return [each for text in named if text and not _PLACEHOLDER.search(text) if (each := parse(text)).is_web]


def served_at(page: Item, root: str) -> list[str]:
    """The folders that its relative links may start from, the likeliest first."""
    named = [
        (keys.host_key(url._replace(post_id="")) if url.host else _below(root, url))
        for url in permalinks(page)
    ]
    own = _by_path(page, page.path, root)
    return list(dict.fromkeys([*named, own[0], *map(parent, named), parent(page.path), *own[1:MAX_BASES]]))


def claims(page: Item, root: str, former_paths: Sequence[str] = (), post_id: str = "") -> dict[str, Rank]:
    found = [*_present(page, root, post_id)]
    for path in former_paths:
        if path.startswith(f"{root}/"):
            found += [(key, Rank.MOVED) for key in (*_by_path(page, path, root), *_files(path, root))]
    if page.deleted:
        found = [(key, Rank.DELETED) for key, _ in found if not key.startswith((keys.HOST, keys.HABIT))]
    return {key: rank for key, rank in sorted(found, reverse=True) if len(key) <= keys.MAX_KEY_LENGTH}


def _present(page: Item, root: str, post_id: str) -> Iterator[Claim]:
    named, (own, *likely) = permalinks(page), _by_path(page, page.path, root)
    for url in named:
        if url.host:
            yield from _on_host(page, url, post_id)
        if not url.post_id:
            yield _below(root, url), Rank.OWN
    yield own, Rank.LIKELY if named else Rank.OWN
    yield from ((key, Rank.LIKELY) for key in (*likely, *_as_post(page, root)))
    yield from ((key, Rank.LIKELY) for key in _files(page.path, root))
    yield keys.FILE + page.path, Rank.OWN
    folder, _, name = page.path.rpartition("/")
    yield f"{keys.NAME}{root}/{folder.rpartition('/')[2] if name in INDEX_NAMES else name}", Rank.OWN
    for field in REDIRECT_FIELDS:
        for old in listed(page.fields.get(field))[:MAX_REDIRECTS]:
            yield from _redirect(field, old, root, [own, *likely])


def _on_host(page: Item, url: Url, post_id: str) -> Iterator[Claim]:
    yield keys.host_key(url), Rank.OWN
    if post_id:
        yield keys.host_key(url._replace(post_id=post_id)), Rank.OWN
    # A site in a folder of its host has that folder in every permalink. Files are often on another host.
    if page.type != MEDIA or url == parse(text_of(page, "permalink")):
        first, _, rest = url.path.lower().lstrip("/").partition("/")
        folder = first if (rest or url.post_id) and not first.isdigit() else ""
        yield f"{keys.HOST}{url.host}/{folder}", Rank.OWN


def _redirect(field: str, old: str, root: str, addresses: list[str]) -> Iterator[Claim]:
    url = parse(old)
    if url.host:
        yield keys.host_key(url), Rank.REDIRECT
    if url.path.strip("/") or old == "/":
        yield _below(root, url), Rank.REDIRECT
    if old.startswith("/"):
        ending = next(each for each in ("/", ".html", "") if old.endswith(each))
        yield f"{keys.HABIT}{root}:{field}:{ending}", Rank.OWN
    elif field == "aliases" and not url.host:  # Hugo puts these beside the page.
        yield from ((address_key(parent(each), url.path), Rank.REDIRECT) for each in addresses)


def _below(root: str, url: Url) -> str:
    return root + address_key("", url.path)


def _files(path: str, root: str) -> list[str]:
    return [keys.FILE + root + _path(names) for names in _without_folders(_names(path, root))]


def _by_path(page: Item, path: str, root: str) -> list[str]:
    """First the path itself, unless it stands for its folder."""
    names, languages = _names(path, root), [[tag.lower()] for tag in languages_of(page.fields)[:50]]
    forms = [names[:-1], names] if names[-1] in INDEX_NAMES else [names]
    if translation := _TRANSLATION.fullmatch(names[-1]):
        languages.append([translation[2].lower()])
        forms.append(names[:-1] if translation[1] in INDEX_NAMES else [*names[:-1], translation[1]])
    if names[-2:-1] == names[-1:]:  # Eleventy and Docusaurus take `a/a` for `a/index`.
        forms.append(names[:-1])
    for slug in (text_of(page, "slug"), text_of(page, "id")):
        if slug.startswith("/"):
            forms += [[*names[:depth], slug] for depth in range(min(len(names), 3))]
        elif slug:
            forms += [[*forms[0][:-1], slug], [*names[:-1], slug]]
    forms = [short for form in forms for short in _without_folders(form)]
    forms += [[NUMBER_PREFIX.sub("", name).removeprefix("_") for name in form] for form in forms]
    forms += [[name.lower().replace(" ", "-") for name in form] for form in forms]
    forms += [[*language, *form] for language in languages for form in forms]
    return list(dict.fromkeys(root + address_key("", _path(form)) for form in forms))


def _without_folders(names: list[str]) -> Iterator[list[str]]:
    yield names
    for depth, name in enumerate(names[:4]):
        is_language = depth > 0 and re.fullmatch(r"[a-z]{2}(-\w\w)?", name)
        if not (name in CONTENT_FOLDERS or is_language):
            return
        yield names[depth + 1 :]


def _as_post(page: Item, root: str) -> Iterator[str]:
    names = [name for name in _names(page.path, root) if name not in INDEX_NAMES] or [""]
    dated, date = DATED.fullmatch(names[-1]), _DATE.match(text_of(page, "date"))
    slugs = {dated[4] if dated else names[-1], text_of(page, "slug")} - {""}
    if permalinks(page):
        return
    starts = [each.groups()[:3][:length] for each in (dated, date) if each for length in (1, 2, 3)]
    if dated or "_posts" in names or _PLACEHOLDER.search(text_of(page, "permalink")):
        starts.append(())
    yield from (post_key(root, start, slug) for start in starts for slug in slugs)


def post_key(root: str, date: Sequence[str], slug: str) -> str:
    return keys.POST + root + _path([*(part.lstrip("0") for part in date), slug.lower()])


def _names(path: str, root: str) -> list[str]:
    return path.removeprefix(root).split("/")[1:]


def _path(names: list[str]) -> str:
    return "".join(f"/{name}" for name in names)
