"""The review's addresses. Each carries the filter, view and page that the reviewer came from."""

from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from flask import Blueprint, redirect, request, url_for
from werkzeug.wrappers import Response

from copydesk.changesets.changes import ChangeKind, ChangeStatus
from copydesk.changesets.findings import ChangeFilter
from copydesk_web.backoffice.pages import query

pages = Blueprint("review", __name__)

SET = "/change-sets/<uuid:set_id>"
CHANGE = f"{SET}/changes/<uuid:change_id>"

_CARRIED = ("show", "field", "kind", "q", "view", "page")
_STATUSES = {"kept": ChangeStatus.PROPOSED, "dropped": ChangeStatus.LEFT_OUT}


def address(view: str, set_id: UUID, /, **values: Any) -> str:
    return url_for(f"review.{view}", set_id=set_id, **_carried() | values)


@pages.context_processor
def _addresses() -> dict[str, Any]:
    """A page has hundreds of links, so templates join these instead of building each one."""
    ids = request.view_args or {}
    if "set_id" not in ids:
        return {}
    return {
        "address": address,
        "set_url": url_for("review.change_set", set_id=ids["set_id"]),
        "back_url": _back_url(ids["set_id"], ids.get("change_id")),
        "carried": f"?{urlencode(_carried())}",
    }


def back(set_id: UUID, change_id: UUID | None = None, *, grown: bool = False) -> Response:
    """The script is spared the whole page. It is told if the reviewer's own deed made a new revision."""
    if "X-In-Place" in request.headers:
        return Response(status=204, headers={"X-New-Revision": "1"} if grown else {})
    return redirect(_back_url(set_id, change_id), 303)


def wanted_changes() -> ChangeFilter:
    show = query("show")
    return ChangeFilter(
        status=_STATUSES.get(show),
        warned=show == "warnings",
        clashing=show == "conflicts",
        kinds=tuple(kind for kind in ChangeKind if kind == query("kind")),
        field=query("field") or None,
        path=query("q"),
    )


def seen_revision() -> int | None:
    return request.values.get("revision", type=int)


def _carried() -> dict[str, Any]:
    return {name: text for name in _CARRIED if (text := query(name))}


def _back_url(set_id: UUID, change_id: UUID | None) -> str:
    return address("change_set", set_id, _anchor=change_id and f"change-{change_id}")
