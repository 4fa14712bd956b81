"""What waits for a user, and the first visit."""

from flask import Blueprint, render_template

home = Blueprint("home", __name__)


@home.get("/", endpoint="home")
def _home_home() -> str:
    return render_template("base.html")


BLUEPRINTS = (home,)
