"""The tree, search, the media library, the bin and broken links."""

import re
from collections.abc import Callable
from typing import Any
from uuid import UUID

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup, escape

from copydesk.accounts.actor import ReadableSpace, SpaceName
from copydesk.content.items import MEDIA
from copydesk.content.paths import clean_path
from copydesk.content.store import Sieve
from copydesk.content.tree import ancestry
from copydesk.definitions.references import as_id
from copydesk.errors import Conflict, InvalidInput
from copydesk.media.service import Upload
from copydesk.search.keywords import query_words
from copydesk.wording import count
from copydesk_web.backoffice.pages import notify, paging, query, reporting, with_query
from copydesk_web.context import actor, site

pages = Blueprint("browse", __name__)

MOST_HITS = 30
MOST_SELECTED = 500


def _space() -> SpaceName:
    return "private" if actor().is_member or query("space") == "private" else "site"


@pages.context_processor
def _shared() -> dict[str, Any]:
    return {"private": "private" if _space() == "private" else None}


@pages.route("/content", methods=["GET", "POST"])
def tree() -> ResponseReturnValue:
    if request.method == "POST":
        return _act({"publish": _publish, "unpublish": _unpublish, "bin": _send_to_bin})
    under, page, content = clean_path(query("under", "/")), paging(), site().tree
    sieve = Sieve(text=query("text"), state=query("state"))
    folder, is_sifted = content.folder(actor(), under, _space(), page.skip, page.take), sieve != Sieve()
    rows = (
        content.sifted(actor(), under, _space(), sieve, page.skip, page.take)
        if is_sifted
        else folder.children
    )
    return render_template(
        "content/tree.html",
        folder=folder,
        rows=rows,
        page=page,
        is_sifted=is_sifted,
        above=ancestry(under)[:-1],
    )


@pages.get("/search")
def search() -> ResponseReturnValue:
    words = query("q")
    space: ReadableSpace = "knowledge" if query("space") == "knowledge" else _space()
    if re.fullmatch(r"(/[\w-]+)+", words[:200]) and (
        page := site().content.find(actor(), words[:200], space)
    ):
        return redirect(url_for("editor.edit", item_id=page.id))
    return render_template(
        "content/search.html",
        words=words,
        space=space,
        hits=site().search.find(actor(), words, space, MOST_HITS) if words else [],
        most=MOST_HITS,
        pending=site().search.pending(actor(), space),
        marked=_marker(words),
    )


@pages.route("/media", methods=["GET", "POST"])
def media() -> ResponseReturnValue:
    if request.method == "POST":
        return _act({"upload": _upload})
    page, sieve = paging(48), Sieve(text=query("text"), type=MEDIA)
    found = site().tree.sifted(actor(), "/", _space(), sieve, page.skip, page.take)
    reach = actor().reach(_space())
    folder = "/media" if reach.covers("/media") or not reach.roots else f"{reach.roots[0]}/media"
    return render_template("content/media.html", found=found, page=page, folder=folder)


@pages.route("/bin", methods=["GET", "POST"], endpoint="bin")
def binned() -> ResponseReturnValue:
    if request.method == "POST":
        return _act({"restore": _restore, "purge": _purge})
    page = paging()
    found = site().bin.listing(actor(), _space(), page.skip, page.take)
    return render_template("content/bin.html", found=found, page=page)


@pages.get("/links")
def links() -> str:
    report, is_checking = site().link_reports.latest(actor())
    return render_template("content/links.html", report=report, is_checking=is_checking, page=paging())


def _marker(words: str) -> Callable[[str], Markup]:
    wanted = "|".join(map(re.escape, query_words(words))) or "(?!)"
    pattern = re.compile(rf"\b((?:{wanted})\w*)", re.IGNORECASE)
    return lambda text: Markup().join(
        Markup("<mark>{}</mark>").format(part) if number % 2 else escape(part)
        for number, part in enumerate(pattern.split(text))
    )


def _act(actions: dict[str, Callable[[], str]]) -> ResponseReturnValue:
    with reporting():
        if (action := actions.get(request.form.get("action", ""))) is None:
            raise InvalidInput("The form named no action. Reload the page.")
        notify(action())
    return redirect(with_query(page=request.args.get("page")), 303)


def _selected() -> list[UUID]:
    ids = {found for given in request.form.getlist("id") if (found := as_id(given))}
    if not 0 < len(ids) <= MOST_SELECTED:
        raise InvalidInput(f"Select 1 to {MOST_SELECTED} pages first.")
    return sorted(ids)


def _publish() -> str:
    ids = _selected()
    site().publishing.publish(actor(), ids)
    return f"Published {count(len(ids), 'page')}."


def _unpublish() -> str:
    ids = _selected()
    site().publishing.unpublish(actor(), ids)
    return f"Unpublished {count(len(ids), 'page')}."


def _send_to_bin() -> str:
    found = [site().content.get(actor(), item_id) for item_id in _selected()]
    for page in found:
        site().bin.put(actor(), page.id)
    return f"Moved {count(len(found), 'page')} to the bin. You can restore from there."


def _restore() -> str:
    restored = site().bin.restore(actor(), _selected()[0], request.form.get("path") or None)
    return f"Restored {restored.path}."


def _purge() -> str:
    ids = _selected()
    site().bin.purge(actor(), ids)
    return f"Removed {count(len(ids), 'page')} for good."


def _upload() -> str:
    files, stored = [file for file in request.files.getlist("files") if file.filename], 0
    if not 0 < len(files) <= MOST_SELECTED:
        raise InvalidInput(f"Choose 1 to {MOST_SELECTED} files.")
    for file in files:
        upload = Upload(name=file.filename or "", under=request.form.get("under") or "/media", space=_space())
        try:
            site().media.upload(actor(), upload, file.stream)
        except (InvalidInput, Conflict) as error:
            raise InvalidInput(
                f"Uploaded {stored} of {len(files)}, and stopped at {upload.name[:100]}. {error.message}"
            ) from error
        stored += 1
    return f"Uploaded {count(stored, 'file')}."
