"""The pages at /apps/schedules."""

import dataclasses
from uuid import UUID

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from copydesk import Conflict, InvalidInput
from copydesk_plugins.schedules.naming import standing
from copydesk_web import kit

pages = Blueprint("schedules", __name__, template_folder="templates")


@pages.route("/", methods=["GET", "POST"])
def home() -> ResponseReturnValue:
    schedules, of_everyone = kit.workbench().schedules, "everyone" in request.args
    if request.method == "POST":
        schedules.choose_time_zone(request.form.get("zone", ""))
        return redirect(url_for(".home"), 303)
    known = schedules.all(of_everyone=of_everyone)[::-1]
    return render_template(
        "schedules/home.html",
        rows=[(each, standing(each), next(iter(schedules.firings(each.id, 1)), None)) for each in known],
        of_everyone=of_everyone,
        own_zone=schedules.time_zone(),
    )


@pages.route("/new", methods=["GET", "POST"])
@pages.route("/<uuid:schedule_id>", methods=["GET", "POST"])
def edit(schedule_id: UUID | None = None) -> ResponseReturnValue:
    from copydesk_plugins.schedules.web.form import form_for, schedule_of, spelled_out

    bench = kit.workbench()
    schedules = bench.schedules
    old = schedules.get(schedule_id) if schedule_id else None
    usual_zone = schedules.time_zone(str(kit.time_zone()))
    form = form_for(spelled_out(old) if old else {"timeZone": usual_zone}, bench.agents())
    if form.is_sent:
        with form.checking():
            saved = schedules.save(schedule_of(form.load(), old), schedule_id)
            schedules.choose_time_zone(usual_zone)
            kit.notify(f"Saved. {saved.in_words}.")
            return redirect(url_for(".edit", schedule_id=saved.id), 303)
    shown = {"state": standing(old), "firings": schedules.firings(old.id)} if old else {}
    is_own = old is None or old.user_id == kit.actor().id
    return render_template(
        "schedules/edit.html", form=form, schedule=old, is_own=is_own, **shown
    ), form.status


@pages.post("/<uuid:schedule_id>/act")
def act(schedule_id: UUID) -> ResponseReturnValue:
    schedules = kit.workbench().schedules
    schedule = schedules.get(schedule_id)
    try:
        match request.form.get("deed"):
            case "remove":
                schedules.remove(schedule_id)
                kit.notify(f"Removed “{schedule.name}”.")
                return redirect(url_for(".home"), 303)
            case "pause":
                schedules.pause(schedule_id)
            case "resume":
                schedules.save(dataclasses.replace(schedule, is_active=True), schedule_id)
            case "run":
                if run_id := schedules.run_now(schedule_id).run_id:
                    return redirect(f"{request.script_root}/runs/{run_id}", 303)
            case _:
                abort(400)
    except (InvalidInput, Conflict) as error:
        kit.notify(error.message, "warning")
    return redirect(url_for(".edit", schedule_id=schedule_id), 303)
