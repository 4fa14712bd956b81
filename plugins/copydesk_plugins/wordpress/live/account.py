"""Whether the account can save a post without harming it."""

import contextlib

from copydesk import Forbidden
from copydesk_plugins.wordpress.live.answers import Refused, Row
from copydesk_plugins.wordpress.live.client import Client

_MAY_SAVE_ANY_HTML = "wp:action-unfiltered-html"


def signed_in(client: Client) -> int:
    """The account's id. Raise `Forbidden` unless it has `unfiltered_html`."""
    user = client.row("GET", "/wp/v2/users/me", context="edit", _fields="id,name,capabilities")
    capabilities = user.get("capabilities")
    listed = capabilities if isinstance(capabilities, dict) else {}
    # A role lists it even where a network or wp-config.php takes it away. A post's links tell the truth.
    post = _any_post(client)
    if not (_MAY_SAVE_ANY_HTML in post["_links"] if post else listed.get("unfiltered_html")):
        raise Forbidden(
            f"The WordPress account {str(user.get('name'))[:80]!r} lacks the capability unfiltered_html, so"
            " WordPress would strip embeds and scripts from every post that it saves. Use an editor's or an"
            " administrator's account (on a network, a super admin's), and check that wp-config.php does"
            " not set DISALLOW_UNFILTERED_HTML."
        )
    return int(user["id"])


def _any_post(client: Client) -> Row | None:
    for route in "/wp/v2/posts", "/wp/v2/media", "/wp/v2/pages":
        with contextlib.suppress(Refused):
            for row in client.rows(route, context="edit", per_page=1, _fields="id,_links"):
                if isinstance(row.get("_links"), dict):
                    return row
    return None
