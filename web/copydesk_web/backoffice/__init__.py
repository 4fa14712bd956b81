"""The pages that an editor uses."""

from flask import Flask

from copydesk_web.backoffice import (
    account,
    assets,
    content,
    copilot,
    definitions,
    deployments,
    editor,
    evals,
    home,
    jobs,
    memory,
    people,
    plugin_pages,
    reference,
    review,
    runs,
    single_sign_on,
    system,
    templating,
    usage,
)

_FEATURES = (
    home,
    content,
    editor,
    copilot,
    memory,
    jobs,
    review,
    definitions,
    runs,
    usage,
    evals,
    people,
    system,
    deployments,
)


def register(app: Flask) -> None:
    assets.serve(app)
    templating.equip(app.jinja_env)
    app.register_blueprint(account.pages)
    app.register_blueprint(single_sign_on.pages)
    app.register_blueprint(reference.pages)
    for feature in _FEATURES:
        for blueprint in feature.BLUEPRINTS:
            app.register_blueprint(blueprint)
    plugin_pages.mount(app, app.extensions["copydesk"].registry)
