"""The keys that a link may mean, the likeliest first."""

import re
from collections.abc import Iterator

from copydesk.links import keys
from copydesk.links.addresses import post_key
from copydesk.links.keys import CONTENT_FOLDERS, FILE, MARKDOWN, Url, address_key, joined, parent, parse
from copydesk.links.outline import Outline
from copydesk.links.targets import Target

# WordPress serves these for an image and for a post.
_DERIVED = re.compile(r"-(?:\d++x\d++|scaled)(?=\.\w++$)|/(?:\d{1,2}|feed|amp|embed|comment-page-\d++)$")


def candidates(path: str, outline: Outline, target: Target, url: Url) -> list[str]:
    found = _candidates(path, outline, target, url)
    return list(dict.fromkeys(key for key in found if len(key) <= keys.MAX_KEY_LENGTH))


def names_linked(path: str, outline: Outline) -> set[str]:
    """The `link_name` of all that a page's links may mean."""
    return {
        keys.link_name(key)
        for target in outline.targets
        for key in candidates(path, outline, target, parse(target.address))
    }


def is_to_itself(target: Target, url: Url) -> bool:
    return target.form in ("url", "ref") and not (url.host or url.path or url.post_id)


def _candidates(path: str, outline: Outline, target: Target, url: Url) -> Iterator[str]:
    root, bases = outline.root, outline.bases
    if target.form == "path":
        yield FILE + joined("", target.address)
    elif target.form == "computed" or is_to_itself(target, url) or not url.is_web:
        return
    elif url.host:
        yield from _on_host(root, url)
    elif target.form == "post":
        yield f"{keys.NAME}{root}/{MARKDOWN.sub('', url.path).rpartition('/')[2]}"
    elif target.form == "ref" or MARKDOWN.search(url.path):
        yield from _by_file(path, root, target, url)
    elif target.form == "rooted" or url.path.startswith("/") or url.post_id:
        if bases and bases[0].startswith("//"):
            yield from _on_host(root, url._replace(host=bases[0].split("/")[2]))
        if not url.post_id:
            yield from _from_root(root, address_key("", url.path))
    else:
        for base in bases:
            if base.startswith("//"):
                host, _, folder = base[2:].partition("/")
                yield from _on_host(root, url._replace(host=host, path=joined(folder, url.path)))
            else:
                yield root + address_key(base.removeprefix(root), url.path)


def _on_host(root: str, url: Url) -> Iterator[str]:
    yield (key := keys.host_key(url))
    if not url.post_id:
        yield _DERIVED.sub("", key)
        yield root + address_key("", url.path)  # A page that was made here has no permalink yet.


def _from_root(root: str, address: str) -> Iterator[str]:
    yield from (root + address, address)
    names = address.split("/")[1:]
    if names and names[0] in CONTENT_FOLDERS:  # The folder itself may be what was imported.
        yield root + address.removeprefix(f"/{names[0]}")
    if names:
        yield post_key(root, [name for name in names[:-1] if name.isdigit()], names[-1])


def _by_file(path: str, root: str, target: Target, url: Url) -> Iterator[str]:
    name = MARKDOWN.sub("", url.path)
    is_relative = target.form != "rooted" and not name.startswith("/")
    files = [joined(parent(path), name)] if is_relative else []
    if not name.startswith("."):  # Hugo and Docusaurus go on to the top of the content.
        files += [root + joined("", name), joined("", name)]
    for file in files:
        yield FILE + file
        if target.form == "ref":
            yield from (f"{FILE}{file}/index", f"{FILE}{file}/_index")
    if target.form == "ref":
        yield f"{keys.NAME}{root}/{name}"
