"""What every template can use."""

from datetime import timedelta
from typing import Any

from flask import g, request, url_for
from jinja2 import Environment
from markupsafe import Markup

from copydesk.accounts.actor import Right
from copydesk.merging.diff import as_text, word_diff
from copydesk.policy import read_policy
from copydesk.wording import count
from copydesk_web.addresses import public_url_for
from copydesk_web.backoffice import moments, rendering
from copydesk_web.backoffice.icons import icon
from copydesk_web.backoffice.menu import menu
from copydesk_web.backoffice.pages import may, with_query
from copydesk_web.context import site


def equip(environment: Environment) -> None:
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.filters.update(
        as_text=as_text,
        count=count,
        duration=duration,
        file_size=file_size,
        money=money,
        number=number,
        local=moments.local,
        page_html=rendering.page_html,
        reply_html=rendering.reply_html,
    )
    environment.globals.update(
        Right=Right,
        icon=icon,
        may=may,
        menu=menu,
        public_url_for=public_url_for,
        script=script,
        theme=theme,
        with_query=with_query,
        word_diff=word_diff,
        zone=moments.zone,
    )


def script(name: str) -> Markup:
    return Markup('<script type="module" src="{}"></script>').format(url_for("static", filename=name))


def theme() -> str:
    """Empty if the system decides."""
    chosen = request.cookies.get("theme", "")
    return chosen if chosen in ("light", "dark") else ""


def number(value: Any) -> str:
    return f"{value:,}"


def money(amount: float) -> str:
    if "currency" not in g:
        with site().database.read() as uow:
            g.currency = read_policy(uow).currency
    places = 2 if amount >= 0.1 or round(amount, 2) == round(amount, 4) else 4
    figure = "< 0.0001" if 0 < amount < 0.0001 else f"{amount:,.{places}f}"
    return f"{figure}\N{NO-BREAK SPACE}{g.currency}"


def duration(length: float | timedelta) -> str:
    seconds = length.total_seconds() if isinstance(length, timedelta) else length
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 59.5:
        return f"{seconds:.{int(seconds < 10)}f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minutes} min" if hours else f"{minutes} min"


def file_size(size: int) -> str:
    return (
        f"{size / 10**6:,.1f} MB"
        if size >= 10**6
        else f"{size / 1000:.0f} kB"
        if size >= 1000
        else count(size, "byte")
    )
