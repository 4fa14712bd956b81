"""Tests of agents and prompts, against their baselines."""

from flask import Blueprint, render_template

eval_pages = Blueprint("eval_pages", __name__)


@eval_pages.get("/evals", endpoint="listing")
def _eval_pages_listing() -> str:
    return render_template("base.html")


@eval_pages.get("/evals/<key>", endpoint="test")
def _eval_pages_test(key: object) -> str:
    return render_template("base.html")


BLUEPRINTS = (eval_pages,)
