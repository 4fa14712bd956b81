"""Reading a page or a document at an address, without running its scripts."""

import mimetypes
import re
from email.message import Message
from pathlib import PurePosixPath
from typing import NamedTuple

from copydesk import CopydeskError, InvalidInput, ToolContext

from .addresses import Address, completed
from .charsets import text_of
from .readings import Reading, read_html, shown, unprompted
from .shelf import Shelf
from .transfer import MAX_REDIRECTS, Deadline, body_of, location_of, request, status_text
from .vouching import THE_WEB

MAX_BYTES = 25_000_000
SECONDS = 45

_LITTLE_TEXT = 200
_HTML = ("text/html", "application/xhtml+xml")
_TEXT = re.compile(r"text/.*|.*[/+](?:json|xml|yaml|javascript)")
_LINE_ENDS = str.maketrans("\r\v\f", "\n\n\n")
_LOOKS_LIKE_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body)", re.IGNORECASE)
_MARKDOWN_LINK = re.compile(r"\]\((https?://[\w.:-]+(?:[/?#][^\s()]{0,2000})?)\)")


class _Download(NamedTuple):
    address: Address
    media_type: str
    charset: str | None
    data: bytes


def fetch(context: ToolContext, url: str, part: int, whole: bool, save_as: str) -> str:
    url = url.partition("#")[0]  # The guard passes any fragment, so none may be vouched for.
    address = Address.of(url)
    if part < 1:
        raise InvalidInput("Parts are counted from 1.")
    if save_as.rstrip().endswith(("/", "\\")):
        raise InvalidInput("save_as is a folder. Add the file's name, as in downloads/prices.pdf.")
    replaces = save_as and context.workspace.find(save_as)  # Refuses a bad path before anything is fetched.
    context.outside.guard(address=completed(url))
    shelf, remarks = Shelf(context, "whole" if whole else "content"), []
    reading = shelf.find(str(address)) if part > 1 and not save_as else None
    if reading is None:
        download = _download(context, address)
        if save_as:
            saved = context.workspace.write(save_as, download.data, f"Fetched {download.address}"[:200])
            earlier = " The earlier file of that name stays as a version." * bool(replaces)
            remarks.append(f"Saved as {saved.path} ({saved.size:,} bytes).{earlier}")
        try:
            reading = unprompted(_read(context, download, whole), address)
        except InvalidInput as error:
            if save_as:
                return f"Source: {download.address}\n{remarks[0]} Its text is not shown: {error.message}"
            raise InvalidInput(f"{error.message} To keep the file, pass save_as.") from error
        shelf.keep(str(address), reading)
        if part > 1:
            remarks.append("It was fetched anew, so it may differ from parts that you read before.")
        if len(reading.text) < _LITTLE_TEXT and b"<script" in download.data:
            remarks.append("It has little text without its scripts. browse_page runs them.")
    return shown(context, reading, completed(url), part, remarks)


def _download(context: ToolContext, address: Address) -> _Download:
    deadline = Deadline(SECONDS, context.cancellation)
    for redirects in range(MAX_REDIRECTS + 1):
        try:
            with request(context.network.connect, "GET", address, deadline) as response:
                context.outside.read(THE_WEB)  # From here on, an error may quote the server.
                if location := location_of(response):
                    address = address.leading_to(location)._replace(fragment="")
                    continue
                if response.status >= 300:
                    hint = " browse_page may be let in." * (response.status in (401, 403))
                    raise CopydeskError(f"{address.host} answered {status_text(response.status)}.{hint}")
                header = Message()
                header["Content-Type"] = response.headers.get("Content-Type") or "application/octet-stream"
                data = body_of(response, MAX_BYTES)
                return _Download(address, header.get_content_type(), header.get_content_charset(), data)
        except CopydeskError as error:
            what = "The address that it redirects to" if redirects else "The address"
            raise CopydeskError(f"{what} cannot be fetched. {error.message}", code=error.code) from error
    raise CopydeskError(
        f"It redirects more than {MAX_REDIRECTS} times. If it needs cookies, use browse_page."
    )


def _read(context: ToolContext, download: _Download, whole: bool) -> Reading:
    address, media_type, charset, data = download
    if data.startswith((b"%PDF-", b"PK\x03\x04")):  # Whatever the server calls it.
        text = context.markdown_of("file", data)
    elif media_type in _HTML or (media_type != "text/plain" and _LOOKS_LIKE_HTML.match(data[:1000])):
        return read_html(context, text_of(data, charset), address, whole=whole)
    elif _TEXT.fullmatch(media_type) or (charset and b"\0" not in data[:1000]):
        text = text_of(data, charset).replace("\r\n", "\n").translate(_LINE_ENDS)
    else:
        suffix = PurePosixPath(address.path).suffix[:10] or mimetypes.guess_extension(media_type) or ""
        text = context.markdown_of(f"file{suffix}", data)
    return Reading(str(address), "", text, _MARKDOWN_LINK.findall(text)[:3000])
