"""Searching the web through the engines that admins have defined."""

import contextlib
import json
import re
import socket
from typing import Any, NamedTuple
from urllib.parse import urlencode

from copydesk import CopydeskError, Defined, InvalidInput, ToolContext, unescape_html

from .addresses import Address
from .engines import SEARCH_ENGINE, SearchEngine
from .readings import PART_CHARACTERS, fenced
from .transfer import REDIRECTS, Deadline, body_of, request, status_text
from .vouching import THE_WEB, vouch, without_echoes

BRAVE = "https://api.search.brave.com/res/v1/web/search"
MAX_ENGINES = 3
MAX_PAGE = 10  # Brave's last.
MAX_QUERY_CHARACTERS = 400
SECONDS = 20

_MAX_BYTES = 5_000_000
_EMPHASIS = re.compile(r"</?(?:strong|b|em)>")


class _Result(NamedTuple):
    address: str
    title: str
    excerpt: str


def search(context: ToolContext, query: str, page: int) -> str:
    query = " ".join(query.split())
    if not 0 < len(query) <= MAX_QUERY_CHARACTERS:
        raise InvalidInput(f"A query needs 1 to {MAX_QUERY_CHARACTERS} characters.")
    if not 1 <= page <= MAX_PAGE:
        raise InvalidInput(f"The page must be from 1 to {MAX_PAGE}.")
    failures = []
    for engine in context.definitions.all(SEARCH_ENGINE)[:MAX_ENGINES]:
        try:
            return _shown(context, _results(context, engine, query, page), query, page)
        except CopydeskError as error:
            failures.append(f"The search engine {engine.alias!r} failed. {error.message}")
    raise CopydeskError(
        " ".join(failures)
        or "This site has no search engine. An admin can add one under Definitions."
        " fetch_page reads an address that you know."
    )


def _results(context: ToolContext, defined: Defined[SearchEngine], query: str, page: int) -> list[_Result]:
    engine, key = defined.body, _key(context, defined.body)
    if engine.type == "brave":
        endpoint = Address.of(engine.endpoint or BRAVE)
        asked = {"q": query, "count": 10, "offset": page - 1, "text_decorations": "false"}
        asked |= {"result_filter": "web", "search_lang": engine.language.lower()}
        answer = _ask(context, engine, endpoint, asked, {"X-Subscription-Token": key})
        web = answer.get("web")  # It is left out if nothing was found.
        return _listed(web.get("results") if isinstance(web, dict) else [], "description")
    endpoint = Address.of(engine.endpoint)
    endpoint = endpoint._replace(path=f"{endpoint.path.rstrip('/').removesuffix('/search')}/search")
    asked = {"q": query, "format": "json", "pageno": page, "language": engine.language}
    answer = _ask(context, engine, endpoint, asked, {"Authorization": f"Bearer {key}"} if key else {})
    results = _listed(answer.get("results"), "content")
    if not results and (silent := answer.get("unresponsive_engines")):
        context.outside.read(THE_WEB)
        raise CopydeskError(f"It found nothing, and these sources did not answer: {json.dumps(silent)[:300]}")
    return results


def _key(context: ToolContext, engine: SearchEngine) -> str:
    key = engine.key and context.secrets.of_site(engine.key).strip()
    if not (key.isascii() and key.isprintable()):  # The library's refusal would quote it.
        raise CopydeskError(f"The secret {engine.key} has characters that no key has.")
    return key


def _ask(
    context: ToolContext,
    engine: SearchEngine,
    endpoint: Address,
    parameters: dict[str, Any],
    headers: dict[str, str],
) -> dict[str, Any]:
    address = endpoint._replace(query=urlencode({name: v for name, v in parameters.items() if v != ""}))
    deadline = Deadline(SECONDS, context.cancellation)
    with request(_connect, "GET", address, deadline, {"Accept": "application/json", **headers}) as response:
        if response.status != 200:
            raise CopydeskError(
                f"It answered {status_text(response.status)}.{_cure(engine, response.status)}"
            )
        body = body_of(response, _MAX_BYTES)
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(answer := json.loads(body), dict):
            return answer
    raise CopydeskError("It did not answer in JSON. An admin should check its endpoint.")


def _connect(host: str, port: int, timeout: float) -> socket.socket:
    """Past the guard: an admin chose the endpoint, and SearXNG is usually on the site's own network."""
    try:
        return socket.create_connection((host, port), timeout)
    except OSError as error:
        raise CopydeskError(f"It cannot be reached: {error.strerror or 'it did not answer'}.") from error


def _cure(engine: SearchEngine, status: int) -> str:
    if status in REDIRECTS:
        return (
            " Redirects are not followed. Leave any !! out of the query, or have an admin check the endpoint."
        )
    if status == 429:
        return " Try again later."
    if status == 403 and engine.type == "searxng":
        return " An admin must add json to search.formats in SearXNG's settings.yml."
    return " An admin should check its endpoint, key and language." * (status < 500)


def _listed(entries: Any, excerpt_key: str) -> list[_Result]:
    if not isinstance(entries, list):
        raise CopydeskError("Its answer has no list of results. An admin should check its type.")
    results: dict[str, _Result] = {}
    for entry in entries:
        with contextlib.suppress(InvalidInput):
            if isinstance(entry, dict) and isinstance(entry.get("url"), str):
                address = str(Address.of(entry["url"]))
                title, excerpt = _plain(entry.get("title"), 150), _plain(entry.get(excerpt_key), 300)
                results.setdefault(address, _Result(address, title, excerpt))
    return list(results.values())


def _plain(value: Any, most: int) -> str:
    text = unescape_html(_EMPHASIS.sub("", value[:2000])) if isinstance(value, str) else ""
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[:most]}…"


def _shown(context: ToolContext, results: list[_Result], query: str, page: int) -> str:
    if not results:
        return "Nothing was found. Try other words." if page == 1 else "There are no more results."
    entries: list[str] = []
    room = PART_CHARACTERS
    for number, result in enumerate(results, 1):
        entry = "\n".join(filter(None, (f"{number}. {result.title}", result.address, result.excerpt)))
        if (room := room - len(entry) - 2) < 0 and entries:
            break
        entries.append(entry)
    vouch(context, without_echoes((result.address for result in results[: len(entries)]), [query]))
    count = f"The best {len(entries)} of {len(results)}" if len(entries) < len(results) else len(entries)
    onward = f" For more, pass page={page + 1}." * (page < MAX_PAGE)
    return f"Results on page {page}: {count}.{onward}\n" + fenced("\n\n".join(entries))
