"""Starting a session, past sessions, and the teams themselves."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from copydesk import Conflict, InvalidInput, from_json, to_json
from copydesk_plugins.teams.agent_files.importing import import_agents
from copydesk_plugins.teams.agents import STOCK_TEAM
from copydesk_plugins.teams.given_files import MAX_BYTES, input_file, plan_file
from copydesk_plugins.teams.sessions.office import Brief
from copydesk_plugins.teams.web.pages.blueprint import back_to, office, pages
from copydesk_web import kit

PER_PAGE = 20


@dataclass(frozen=True, kw_only=True)
class _Start:
    goal: str = ""
    team: str = STOCK_TEAM
    model: Annotated[str | None, "For the agents that have none of their own."] = None
    plan_only: bool = True
    approvals: bool = False


@pages.route("/", methods=["GET", "POST"])
def home() -> ResponseReturnValue:
    teams = office().teams()
    profiles = kit.workbench().profiles() if teams else []
    hints = {
        "goal": kit.Hint(widget="textarea", placeholder="Write a launch announcement, and have it reviewed."),
        "team": kit.Hint(options=[kit.Option(team.alias, team.name) for team in teams]),
        "model": kit.Hint(
            options=[kit.Option(each["id"], each["name"]) for each in profiles], placeholder="The usual one"
        ),
        "planOnly": kit.Hint(label="Show me the plan before it runs"),
        "approvals": kit.Hint(label="Ask me before each task"),
    }
    aliases = [team.alias for team in teams]
    chosen = next((each for each in (request.args.get("team"), STOCK_TEAM, *aliases) if each in aliases), "")
    form = kit.Form(_Start, {"team": chosen}, hints)
    if form.is_sent:
        with form.checking():
            files = [to_json(input_file(*each)) for each in _uploads("files")]
            plan = next((plan_file(*each) for each in _uploads("plan")), None)
            brief = from_json(Brief, form.document() | {"files": files, "plan": plan}, "The session")
            return back_to(office().start(brief).id)
    number = min(max(request.args.get("page", 1, int), 1), 1_000_000)
    history = office().history((number - 1) * PER_PAGE, PER_PAGE)
    shown = {"history": history, "number": number, "last": math.ceil(history.total / PER_PAGE)}
    return render_template("teams/home.html", form=form, teams=teams, **shown), form.status


@pages.post("/<uuid:session_id>/again")
def again(session_id: UUID) -> ResponseReturnValue:
    return back_to(office().start_again(office().open(session_id)).id)


@pages.route("/agents", methods=["GET", "POST"])
def agents() -> ResponseReturnValue:
    refusal = None
    if request.method == "POST":
        try:
            imported = import_agents(kit.workbench(), dict(_uploads("files")))
        except (InvalidInput, Conflict) as error:
            refusal = error.message
        else:
            kit.notify(f"Imported {', '.join([*imported.teams, *imported.members])}.")
            if imported.warnings:
                kit.notify(" ".join(imported.warnings), "warning")
            return redirect(url_for(".agents"), 303)
    return render_template(
        "teams/agents.html", teams=office().teams(), refusal=refusal
    ), 400 if refusal else 200


@pages.get("/prompts")
def prompts() -> ResponseReturnValue:
    return render_template("teams/prompts.html", prompts=office().prompts())


def _uploads(field: str) -> Iterator[tuple[str, bytes]]:
    return (
        (file.filename, file.read(MAX_BYTES + 1)) for file in request.files.getlist(field) if file.filename
    )
