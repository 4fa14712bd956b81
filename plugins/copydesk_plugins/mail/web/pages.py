"""The page at `/apps/mail`."""

from flask import Blueprint, redirect, render_template, url_for
from werkzeug.wrappers import Response

from copydesk import to_json
from copydesk_plugins.mail.settings import NewSettings, Settings
from copydesk_web import kit

pages = Blueprint("mail", __name__, template_folder="templates", static_folder="static")


@pages.route("/", methods=["GET", "POST"])
def mailbox() -> Response | tuple[str, int]:
    from copydesk_plugins.mail import account

    bench = kit.workbench()
    settings = account.find_settings(bench)
    form = kit.Form(NewSettings, to_json(settings) if settings else None, _hints(settings))
    if form.is_sent:
        with form.checking():
            account.save(bench, form.load())
            kit.notify("The mailbox is saved.")
            return test()
    for name in "password", "smtpPassword":
        form[name].text = ""  # A form that is drawn again keeps what was typed.
    return render_template("mail/mailbox.html", form=form, settings=settings), form.status


@pages.post("/test")
def test() -> Response:
    from copydesk_plugins.mail.servers.checking import check

    checks = check(kit.workbench())
    for what, outcome in ("Reading", checks.imap), ("Sending", checks.smtp):
        verdict = "works" if outcome.ok else "does not work"
        kit.notify(f"{what} {verdict}. {outcome.message}", "good" if outcome.ok else "bad")
    return redirect(url_for(".mailbox"), 303)


@pages.post("/remove")
def remove() -> Response:
    from copydesk_plugins.mail import account

    account.remove(kit.workbench())
    kit.notify("The mailbox is removed. Your mail stays on its server.")
    return redirect(url_for(".mailbox"), 303)


def _hints(settings: Settings | None) -> dict[str, kit.Hint]:
    securities = [
        kit.Option("tls", "TLS"),
        kit.Option("starttls", "STARTTLS"),
        kit.Option("none", "None (same machine only)"),
    ]
    sign_ins = [
        kit.Option("same", "As for reading"),
        kit.Option("own", "With another user name"),
        kit.Option("none", "Not at all"),
    ]
    advice = "Type it again if you change anything but your name." if settings else "Often an app password."
    has_own = bool(settings and settings.smtp_sign_in == "own")
    hints = {
        "address": kit.Hint(placeholder="ann@example.org"),
        "name": kit.Hint(label="Your name"),
        "username": kit.Hint(label="User name", help="Leave it empty if it is the address."),
        "password": kit.Hint(placeholder="Stored" * bool(settings), help=advice),
        "smtpSignIn": kit.Hint(label="Sign in", widget="radios", options=sign_ins),
        "smtpUsername": kit.Hint(label="SMTP user name"),
        "smtpPassword": kit.Hint(label="SMTP password", placeholder="Stored" * has_own),
    }
    for key, ports in ("imap", "993, or 143 for STARTTLS"), ("smtp", "465, or 587 for STARTTLS"):
        hints[f"{key}.host"] = kit.Hint(label=f"{key.upper()} server", placeholder=f"{key}.example.org")
        hints[f"{key}.security"] = kit.Hint(options=securities)
        hints[f"{key}.port"] = kit.Hint(help="", placeholder=ports)
    return hints
