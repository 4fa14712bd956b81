"""Following a link to a page, as one reader may see that."""

import posixpath
import re
from typing import NamedTuple

from copydesk.content.paths import is_within
from copydesk.content.reach import SITE, Reach
from copydesk.links import keys
from copydesk.links.anchors import ALWAYS_THERE
from copydesk.links.atlas import Atlas, Sheet
from copydesk.links.candidates import candidates, is_to_itself
from copydesk.links.keys import CONTENT_FOLDERS, MARKDOWN, Rank, Url, parse
from copydesk.links.link import Status
from copydesk.links.store import Holder
from copydesk.links.targets import Target

MAX_HOPS = 20

_OTHER_FILE = re.compile(
    r"\.(?!html?$|md$|mdx$|markdown$)(?:[a-z]\w{0,9}|7z)$|(?-i:/[A-Z_]{6,}|[a-z]file)$", re.IGNORECASE
)
_GENERATED = re.compile(
    r"/(?:tags?|categor(?:y|ies)|authors?|archives?|feed|search|wp-[\w-]++|page/\d++)(?:/|$)"
    r"|/\d{4}(?:/\d\d){0,2}$"
)


class Verdict(NamedTuple):
    status: Status
    reason: str | None = None
    end: Sheet | None = None
    """The page that it arrives at."""
    passed: tuple[Holder, ...] = ()
    """Each page on its way, the last one too."""
    suggestion: str | None = None


EXTERNAL = Verdict("external")
MISSING = Verdict("broken", "No page has this address.")
NO_ANCHOR = "The page has no such anchor."
# One answer, whether or not anything is there.
_BEYOND_REACH = Verdict("unknown", "It leads outside the pages that you can see.")


class Resolver:
    def __init__(self, atlas: Atlas, reach: Reach) -> None:
        self.atlas = atlas
        self.reach = reach
        self._reached = [*reach.roots, *(short for root in reach.roots for short in self._shortened(root))]

    def keys_of(self, sheet: Sheet, target: Target, url: Url) -> list[str]:
        if url.host and url.host not in self.atlas.hosts:  # A media item may still be there.
            return candidates(sheet.path, sheet.outline, target, url)[:2] if _is_file(url) else []
        return candidates(sheet.path, sheet.outline, target, url)

    def follow(self, sheet: Sheet, target: Target, passed: tuple[Holder, ...] = ()) -> Verdict:
        if target.form == "computed":
            return Verdict("unknown", "Its target is computed.")
        url = parse("" if target.form == "path" else target.address)
        if is_to_itself(target, url) and url.is_web:
            return self._arrive(sheet, url.anchor, passed)
        wanted = self.keys_of(sheet, target, url)
        found = [holder for key in wanted if (holder := self._nearest(key, sheet))]
        # The site may make `../` mean either of two pages. If one of them will do, the link works.
        verdicts = []
        for holder in found:
            if holder.rank < Rank.DELETED:
                verdicts.append(self._enter(holder, target, url, passed))
                if verdicts[-1].status == "ok":
                    return verdicts[-1]
        if verdicts:
            return verdicts[0]
        if not url.is_web or (url.host and not found and not self._is_on_site(url)):
            return EXTERNAL
        if found:
            return _gone(found[0], url)
        if not self._is_within_reach(target, url, wanted):
            return _BEYOND_REACH
        excuse = self._excuse(sheet, target, url, wanted)
        return Verdict("unknown", excuse) if excuse else MISSING

    def _holders(self, key: str) -> list[Holder]:
        """Pages beyond the reach count for nothing, so that no verdict tells of them."""
        return [holder for holder in self.atlas.holders(key) if self.reach.covers(holder.path)]

    def _has_pages_below(self, key: str) -> bool:
        return self.atlas.has_pages_below(self.reach, key)

    def _nearest(self, key: str, sheet: Sheet) -> Holder | None:
        """Of equal claims, such as those of a page's translations, the one nearest to the link."""
        holders = self._holders(key)
        if len(holders) < 2:
            return holders[0] if holders else None
        equal = (each for each in holders if each.rank == holders[0].rank)
        return max(equal, key=lambda each: len(posixpath.commonpath([each.path, sheet.path])))

    def _enter(self, holder: Holder, target: Target, url: Url, passed: tuple[Holder, ...]) -> Verdict:
        if len(passed) >= MAX_HOPS or any(each.item_id == holder.item_id for each in passed):
            return Verdict("broken", "Its redirects never end.", passed=passed)
        passed = (*passed, holder)
        for sheet in self.atlas.read([holder.item_id]):
            redirect = sheet.outline.redirect
            if redirect is None or target.form == "path":
                return self._arrive(sheet, url.anchor, passed)
            onward = self.follow(sheet, redirect, passed)
            if onward.end:  # A wrong anchor in the redirect is reported there.
                anchor = "" if parse(redirect.address).anchor else url.anchor
                return self._arrive(onward.end, anchor, onward.passed)
            if onward.status == "broken" and not onward.passed:
                reason = f"It redirects to {redirect.written}, where there is no page."
                return onward._replace(reason=reason, passed=passed)
            status = "ok" if onward.status == "external" else onward.status
            return onward._replace(status=status, passed=onward.passed or passed)
        return Verdict("unknown", "The index has yet to read that page.")

    def _arrive(self, sheet: Sheet, anchor: str, passed: tuple[Holder, ...]) -> Verdict:
        if ALWAYS_THERE.match(anchor) or anchor in self.atlas.anchors(sheet).known:
            return Verdict("ok", None, sheet, passed)
        if self.atlas.anchors(sheet).is_complete:
            return Verdict("broken", NO_ANCHOR, sheet, passed)
        return Verdict("unknown", "A template adds to that page, and may add the anchor.", sheet, passed)

    def _excuse(self, sheet: Sheet, target: Target, url: Url, wanted: list[str]) -> str | None:
        """Why a link that finds no page may work all the same."""
        if target.form in ("path", "post"):
            return None
        if self.reach.space != SITE or not wanted:
            return "Where it leads depends on where this text is used."
        if url.post_id:
            return None if self._has_pages_below(wanted[0].partition("?")[0] + "?") else "It is a query."
        if _is_file(url):
            return "It is a file that Copydesk does not hold."
        root = sheet.outline.root
        if url.path.count("../") >= sheet.path.removeprefix(root).count("/") and MARKDOWN.search(url.path):
            return "It leads out of the folder that was imported."
        folders = [key.removeprefix(keys.FILE) for key in wanted[:2] if not MARKDOWN.search(url.path)]
        is_list = (self._is_reached(key) and self._has_pages_below(f"{key}/") for key in folders)
        if folders and (not url.path.strip("/") or _GENERATED.search(url.path) or any(is_list)):
            return "It is a list or a folder, which the site may generate."
        first, _, rest = url.path.lstrip("/").partition("/")
        if url.path.startswith("/") and rest.strip("/") and not self._has_pages_below(f"{root}/{first}/"):
            holders = self._holders(root + keys.address_key("", rest))
            if holders and holders[0].rank <= Rank.LIKELY:
                return f"It works if the site is served at /{first}."
        return None

    def _is_on_site(self, url: Url) -> bool:
        folder = self.atlas.hosts.get(url.host)
        return folder is not None and is_within(keys.joined("", url.path.lower()) or "/", folder or "/")

    def _is_within_reach(self, target: Target, url: Url, wanted: list[str]) -> bool:
        """Judged by the address alone. A relative one must be so whichever way it is read."""
        if "/" in self.reach.roots:
            return True
        paths = [key for key in wanted if not key.startswith(("//", keys.POST, keys.NAME))]
        is_relative = target.form == "url" and not url.path.startswith("/") and not MARKDOWN.search(url.path)
        return bool(paths) and all(map(self._is_reached, paths if is_relative else paths[:1]))

    def _is_reached(self, key: str) -> bool:
        return "/" in self._reached or any(is_within(key.removeprefix(keys.FILE), r) for r in self._reached)

    def _shortened(self, path: str) -> list[str]:
        root = self.atlas.layout.root_of(path)
        first, _, rest = path.removeprefix(root)[1:].partition("/")
        return [f"{root}/{rest}"] if first in CONTENT_FOLDERS and rest else []


def _is_file(url: Url) -> bool:
    return bool(_OTHER_FILE.search(f"/{url.path}"))


def _gone(holder: Holder, url: Url) -> Verdict:
    if holder.rank == Rank.DELETED:
        return Verdict("broken", f"{holder.path} has been deleted.")
    suggestion = holder.path + (f"#{url.anchor}" if url.anchor else "")
    return Verdict("broken", f"The page is now at {holder.path}.", suggestion=suggestion)
