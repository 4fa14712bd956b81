"""Users, groups and tokens."""

from flask import Blueprint, render_template

people = Blueprint("people", __name__)


@people.get("/users", endpoint="users")
def _people_users() -> str:
    return render_template("base.html")


@people.get("/groups", endpoint="groups")
def _people_groups() -> str:
    return render_template("base.html")


@people.get("/tokens", endpoint="tokens")
def _people_tokens() -> str:
    return render_template("base.html")


BLUEPRINTS = (people,)
