"""Artifacts on their way out of this site, and into it."""

import io

from flask import redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from copydesk.agents.agent import AGENT
from copydesk.errors import CopydeskError, InvalidInput
from copydesk.values import now
from copydesk.wording import count
from copydesk_deploy.artifacts.archives import read_uploads, zipped
from copydesk_deploy.plan import Selection
from copydesk_deploy.tray import Batch
from copydesk_web.backoffice import moments
from copydesk_web.backoffice.deployments.blueprint import pages, tray
from copydesk_web.backoffice.forms import Form, Hint, Option
from copydesk_web.backoffice.pages import done
from copydesk_web.context import actor, deploys, site

MAX_AGENTS_OFFERED = 500
_FORMATS = (
    Option("json", "Copydesk", "A JSON file for each definition, to keep in git."),
    Option("uda", "Umbraco Deploy", ".uda files, of the kinds that Umbraco.AI has."),
)


@pages.route("/export", methods=["GET", "POST"])
def export() -> ResponseReturnValue:
    service, warnings = deploys(), list[str]()
    agents = site().definitions.listing(actor(), AGENT, take=MAX_AGENTS_OFFERED).items
    hints = {
        "format": Hint(widget="radios", options=_FORMATS),
        "agents": Hint(
            label="Only these agents",
            help="With all that they depend on. Tick none to export every definition.",
            widget="checks",
            options=[Option(each["id"], each["name"]) for each in agents if not each.get("personal")],
        ),
        "withTests": Hint(label="With the tests of those agents", help=""),
    }
    form = Form(Selection, hints=hints)
    if form.is_sent:
        with form.checking():
            made = service.export(form.load())
            warnings = made.warnings
            if not warnings or "anyway" in request.form:
                name = f"{site().config.environment or 'copydesk'}-{moments.local(now(), '%Y-%m-%d')}.zip"
                return send_file(io.BytesIO(zipped(made)), as_attachment=True, download_name=name)
    return render_template("deployments/export.html", form=form, warnings=warnings), form.status


@pages.route("/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    own, refusal = tray(), ""
    if request.method == "POST":
        try:
            if environment := request.form.get("environment"):
                own.fetch(environment)
            else:
                own.put(_uploaded())
            return redirect(url_for(".plan"), 303)
        except CopydeskError as error:
            refusal = error.message
    page = render_template(
        "deployments/new.html", refusal=refusal, environments=own.environments(), waits=not own.is_empty()
    )
    return page, 400 if refusal else 200


@pages.post("/discard")
def discard() -> ResponseReturnValue:
    tray().clear()
    return done("The plan is discarded. Nothing was changed.", url_for(".listing"))


def _uploaded() -> Batch:
    uploads = [(file.filename, file.stream) for file in request.files.getlist("files") if file.filename]
    if not uploads:
        raise InvalidInput("Choose a zip, some files or a folder first.")
    outermost = {name.partition("/")[0] for name, _ in uploads}
    origin = outermost.pop() if len(outermost) == 1 else count(len(uploads), "file")
    return Batch(origin=origin, source=read_uploads(uploads))
