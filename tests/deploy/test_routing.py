import json

from copydesk.providers.profiles import PROFILE
from support.deploying import codes, edited


def test_fallbacks_deploy_as_references_and_are_called_out(joined, staging, production):
    (first,) = (
        each
        for each in staging.core.definitions.listing(staging.admin, PROFILE).items
        if each["alias"] != "default"
    )
    spare = staging.define(
        "profile", "spare", **{key: first[key] for key in ("capability", "connectionId", "model")}
    )
    staging.change("profile", first["alias"], settings={"fallbackProfileIds": [spare], "openTo": "editors"})
    files = staging.export()
    assert json.loads(files[f"profile.{first['alias']}.json"])["settings"]["fallbackProfileIds"] == ["spare"]
    told = str(production.plan(files))
    assert "It falls back on the profile 'spare'." in told
    assert "It is opened to editors" in told
    production.deploy(files)
    deployed, fallback = (
        production.core.definitions.get(production.admin, PROFILE, key) for key in (first["alias"], "spare")
    )
    assert deployed.body.chat.fallback_profile_ids == [fallback.id]


def test_a_circle_of_fallbacks_is_a_problem(joined, staging, production):
    files = staging.export()
    (name,) = (each for each in files if each.startswith("profile."))
    looped = edited(files, name, settings={"$type": "chat", "fallbackProfileIds": [name.split(".")[1]]})
    assert codes(production.plan(looped).problems) == ["bad_fallback"]
