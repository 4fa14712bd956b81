"""API tokens: everyone has their own, and admins see all."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Literal
from uuid import UUID

from flask import render_template, url_for
from flask.typing import ResponseReturnValue
from marshmallow.validate import Length

from copydesk.accounts.actor import TokenScope
from copydesk.accounts.token import NewToken
from copydesk.errors import NotFound
from copydesk.values import now
from copydesk_web.backoffice.forms import Form, Hint, Option
from copydesk_web.backoffice.pages import done, paging, query
from copydesk_web.backoffice.people.blueprint import blaming, pages
from copydesk_web.context import actor, site

_LIFETIMES = {"7": "In a week", "30": "In 30 days", "90": "In 90 days", "365": "In a year", "never": "Never"}
_SCOPES = (
    Option("chat", "Chat", "Run agents and prompts."),
    Option("content", "Content", "Read and edit content."),
    Option("review", "Review", "Review changes, and approve tool calls."),
    Option("deploy", "Deploy", "Read definitions and, for an admin, deploy."),
    Option("metrics", "Metrics", "For an admin, read the metrics for Prometheus."),
    Option("admin", "Admin", "Manage tokens and, for an admin, the site."),
)


@dataclass(frozen=True, kw_only=True)
class _Wish:
    name: Annotated[str, Length(1, 100), "What it is for, so that you know which to revoke."]
    username: Annotated[str | None, Length(max=100), "It can never do more than this user."] = None
    scopes: Annotated[list[TokenScope] | None, "Tick none for all that its user may do."] = None
    expires: Literal["7", "30", "90", "365", "never"] = "90"

    def token(self) -> NewToken:
        expires_at = None if self.expires == "never" else now() + timedelta(days=int(self.expires))
        return NewToken(username=self.username, name=self.name, scopes=self.scopes, expires_at=expires_at)


@pages.get("/tokens")
def tokens() -> str:
    page = paging()
    found = site().accounts.tokens.listing(actor(), query("user") or None, page.skip, page.take)
    return render_template("people/tokens.html", tokens=found, page=page, now=now())


@pages.route("/tokens/new", methods=["GET", "POST"])
def new_token() -> ResponseReturnValue:
    hints = {
        "username": Hint(label="For the user", widget="text" if actor().is_admin else "omitted"),
        "scopes": Hint(label="Only for", widget="checks", options=_SCOPES),
        "expires": Hint(options=[Option(*each) for each in _LIFETIMES.items()]),
    }
    form = Form(_Wish, {"username": actor().user.username}, hints)
    if form.is_sent:
        with form.checking(), blaming("username", NotFound, "There is no such user."):
            # No redirect follows, since that would carry the secret in a cookie or an address.
            issued = site().accounts.tokens.create(actor(), form.load().token())
            return render_template("people/new_token.html", issued=issued)
    return render_template("people/new_token.html", form=form), form.status


@pages.post("/tokens/<uuid:token_id>/revoke")
def revoke_token(token_id: UUID) -> ResponseReturnValue:
    site().accounts.tokens.revoke(actor(), token_id)
    return done("The token is revoked, and works no more.", url_for(".tokens", user=query("user") or None))
