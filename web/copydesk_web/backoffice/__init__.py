"""The pages that an editor uses."""

from flask import Flask

from copydesk.accounts.actor import Right
from copydesk.merging.diff import as_text, word_diff
from copydesk.wording import count
from copydesk_web.backoffice import account, reference, review


def register(app: Flask) -> None:
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(count=count, as_text=as_text)
    app.jinja_env.globals.update(word_diff=word_diff, Right=Right)
    app.register_blueprint(account.pages)
    app.register_blueprint(reference.pages)
    app.register_blueprint(review.pages)
