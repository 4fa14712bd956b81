"""How far budgets are spent, and forms for the site's and the agents'."""

from dataclasses import dataclass
from typing import Annotated, Any
from uuid import UUID

from flask import render_template, url_for
from flask.typing import ResponseReturnValue

from copydesk import schemas
from copydesk.accounts.actor import Right
from copydesk.agents.agent import AGENT
from copydesk.budgets.budget import Budget, Limit
from copydesk.budgets.purse import is_held_by
from copydesk.definitions.definition import Kind
from copydesk.errors import Forbidden
from copydesk.policy import POLICY, POLICY_ID
from copydesk.runs.run import RunStatus
from copydesk.runs.store import RunFilter
from copydesk_web.backoffice.forms import Form, Hint, Option
from copydesk_web.backoffice.pages import done, may, paging, query
from copydesk_web.backoffice.runs.choices import MAX_CHOICES
from copydesk_web.context import actor, site

MAX_WAITING = 200

_PARTS = {
    "tokens": Hint(placeholder="No limit"),
    "cost": Hint(placeholder="No limit"),
    "period": Hint(label="Starts afresh", options=[Option("month", "Each month"), Option("day", "Each day")]),
}
_LABELS = {
    "userBudget": "Limit each admin and editor",
    "memberBudget": "Each member",
    "budget": "Limit all its runs together",
    "runBudget": "Limit each run",
}
_HINTS = {name: Hint(label=label) for name, label in _LABELS.items()} | {
    f"{name}.{part}": hint for name in _LABELS for part, hint in _PARTS.items()
}


@dataclass(frozen=True, kw_only=True)
class _Defaults:
    user_budget: Budget | None = None
    member_budget: Annotated[Budget, "Members have only a private space, and may have registered themselves."]


@dataclass(frozen=True, kw_only=True)
class _OfAgent:
    budget: Annotated[Budget | None, "Whoever starts them."] = None
    run_budget: Annotated[Limit | None, "No request can lift it."] = None


def budgets() -> str:
    waiting = site().runs.find(actor(), RunFilter(statuses=[RunStatus.WAITING]), take=MAX_WAITING).items
    return render_template(
        "usage/budgets.html",
        overview=site().audit.budgets.overview(actor()),
        pricing=site().audit.budgets.pricing(actor()),
        held=[run for run in waiting if run.waiting and run.waiting.reason == "budget"],
        is_held_by=is_held_by,
        agents=site().definitions.listing(actor(), AGENT, take=MAX_CHOICES).items
        if may("administer")
        else (),
        page=paging(),
    )


def defaults() -> ResponseReturnValue:
    return _edit(POLICY, POLICY_ID, _Defaults)


def agent() -> ResponseReturnValue:
    return _edit(AGENT, query("key"), _OfAgent)


def _edit(kind: Kind[Any], key: str | UUID, shape: type) -> ResponseReturnValue:
    actor().require(Right.ADMINISTER)
    holder = site().definitions.get(actor(), kind, key)
    title = f"budgets of {holder.name}" if kind is AGENT else "site's budgets"
    form: Form[Any] = Form(shape, holder.document(), _HINTS)
    if form.is_sent:
        with form.checking():
            try:
                site().definitions.replace(
                    actor(), kind, holder.id, holder.document() | schemas.dump(form.load())
                )
            except Forbidden as error:  # Only deploys may change it.
                form.refuse(error)
            else:
                return done(f"Saved the {title}. Resume any run that they held up.", url_for(".budgets"))
    return render_template("usage/budget_form.html", form=form, title=f"The {title}"), form.status
