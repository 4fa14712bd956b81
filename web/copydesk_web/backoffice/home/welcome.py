"""The first visit: a model, some content, and a first run."""

from flask import Blueprint, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from copydesk.accounts.actor import Right
from copydesk.runs.run import RunRequest
from copydesk_web.backoffice.content.transfers import import_form
from copydesk_web.backoffice.forms import Form, Hint, Option
from copydesk_web.backoffice.home import model_choice
from copydesk_web.backoffice.home.model_choice import ModelChoice, UnknownModel
from copydesk_web.backoffice.pages import done, reporting
from copydesk_web.context import actor, site

pages = Blueprint("welcome", __name__)

SKIPPED = "skipped_welcome"
FIRST_AGENT = "describer"
_MODEL_CHOSEN = "chose_model"
_PLACES = [
    Option("embedded", "On this machine", "Private and free, but slow. The first run downloads about 3 GB."),
    Option(
        "openai", "On a server", "OpenAI, Ollama, vLLM, OpenRouter, or any other that speaks OpenAI's API."
    ),
]


@pages.route("/welcome", methods=["GET", "POST"])
def steps() -> ResponseReturnValue:
    actor().require(Right.ADMINISTER)
    form = _model_form()
    if form.is_sent:
        with form.checking():
            try:
                model_choice.adopt(site(), actor(), form.load())
            except UnknownModel as error:
                form["model"].hint = Hint(suggestions=error.offered)
                raise
            session[_MODEL_CHOSEN] = True
            return done("The model is chosen.", url_for(".steps"))
    return show_steps(1 if form.is_posted else request.args.get("step", type=int), form), form.status


@pages.post("/welcome/run")
def first_run() -> ResponseReturnValue:
    with reporting():
        run = site().runs.start_once(actor(), RunRequest(agent=FIRST_AGENT, trial=True), "welcome")
        return redirect(url_for("jobs.job", run_id=run.id), 303)
    return redirect(url_for(".steps", step=3), 303)


@pages.post("/welcome/skip")
def skip() -> ResponseReturnValue:
    session[SKIPPED] = True
    return redirect(url_for("home.home"), 303)


def show_steps(step: int | None = None, form: "Form[ModelChoice] | None" = None) -> str:
    model, items = model_choice.current(site(), actor()), site().content.listing(actor(), take=0).total
    is_chosen = bool(session.get(_MODEL_CHOSEN)) or model.place != "embedded" or bool(model.model)
    finished = [is_chosen, bool(items), bool(site().runs.listing(actor(), take=0).total)]
    return render_template(
        "home/welcome.html",
        step=step if step in (1, 2, 3) else [*finished[:2], False].index(False) + 1,
        finished=finished,
        model=model,
        items=items,
        has_password=site().accounts.has_password(actor()),
        form=form or _model_form(),
        importing=import_form(),
    )


def _model_form() -> "Form[ModelChoice]":
    hints = {
        "place": Hint(label="Where the model runs", widget="radios", options=_PLACES),
        "endpoint": Hint(label="Address", placeholder="https://api.openai.com/v1"),
    }
    now = model_choice.current(site(), actor())
    initial = {"place": now.place, "endpoint": now.endpoint, "model": now.model if now.endpoint else ""}
    return Form(ModelChoice, initial, hints, name="model")
