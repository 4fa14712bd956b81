import pytest

from copydesk import Forbidden, InvalidInput, NotFound
from copydesk.providers.connections import CONNECTION
from copydesk.providers.profiles import PROFILE


@pytest.fixture
def ed(site, model_server):
    site.set_policy(personalEndpoints=[model_server.url + "/"])
    return site.add_user("ed")


def connect(site, actor, alias="mine", **settings):
    return site.define("connection", alias, actor, personal=True, providerId="openai", settings=settings)


def profile(site, actor, connection, alias="mine", **fields):
    model = {"providerId": "openai", "modelId": "m"}
    return site.define(
        "profile", alias, actor, capability="Chat", connectionId=connection, model=model, **fields
    )


def test_a_user_runs_an_agent_on_their_own_key_under_the_sites_rules(site, ed, model_server):
    rule = {"name": "Phones", "evaluatorId": "regex", "phase": 0, "action": 2, "config": {"pattern": r"\d+"}}
    site.change(
        "profile", "default", settings={"guardrailIds": [site.define("guardrail", "g", rules=[rule])]}
    )
    own = connect(site, ed, endpoint=model_server.url, apiKey="eds-key")
    profile(site, ed, own, "default", personal=True, price={"input": 1000, "output": 1000})
    run = site.finish(site.start("assistant", "Ring 555", ed, profile="default"))
    assert (run["output"], run["cost"], model_server.keys) == ("Ring [REDACTED]", 0, ["Bearer eds-key"])

    site.set_policy(personalEndpoints=[])
    assert (
        "personalEndpoints"
        in site.finish(site.start("assistant", "Hi", ed, profile="default"))["error"]["message"]
    )
    assert len(model_server.requests) == 1


def test_a_personal_connection_reaches_no_other_address_and_no_secret_of_the_sites(site, ed, model_server):
    for settings, field in [
        ({}, "endpoint"),
        ({"endpoint": f"{model_server.url}/../admin"}, "endpoint"),
        ({"endpoint": "$Some:Where"}, "endpoint"),
        ({"endpoint": model_server.url, "apiKey": "$OpenAI:ApiKey"}, "apiKey"),
    ]:
        with pytest.raises(InvalidInput) as refusal:
            connect(site, ed, **settings)
        assert list(refusal.value.errors) == [f"settings.{field}"]
    with pytest.raises(InvalidInput, match="endpoint"):
        site.define("connection", "local", ed, personal=True, providerId="embedded")


def test_personal_and_shared_definitions_never_use_each_other(site, ed, model_server):
    shared = str(site.core.definitions.get(site.admin, CONNECTION, "scripted").id)
    with pytest.raises(InvalidInput, match="no personal connection"):
        profile(site, ed, shared, personal=True)
    own = connect(site, site.admin, endpoint=model_server.url)
    with pytest.raises(InvalidInput, match="site has no connection"):
        profile(site, site.admin, own)
    with pytest.raises(InvalidInput, match="site has no profile"):
        site.change("agent", "assistant", profileId=profile(site, site.admin, own, personal=True))
    profile(site, site.admin, shared, "dear")
    with pytest.raises(Forbidden, match="Only admins choose"):
        site.start("assistant", "Hi", ed, profile="dear")
    with pytest.raises(InvalidInput, match="Only connections and profiles"):
        site.define("agent", "mine", ed, personal=True)


def test_others_do_not_see_it_and_an_admin_can_only_delete_it(site, ed, model_server):
    definitions, other = site.core.definitions, site.add_user("other")
    own = profile(site, ed, connect(site, ed, endpoint=model_server.url), personal=True)
    connect(site, other, endpoint=model_server.url)
    assert [each["alias"] for each in definitions.listing(ed, PROFILE).items] == ["default", "mine"]
    for person in other, site.admin:
        assert [each["alias"] for each in definitions.listing(person, PROFILE).items] == ["default"]
        with pytest.raises(NotFound):
            site.start("assistant", "Hi", person, profile=own)
    assert definitions.find(other, PROFILE, own) is None
    with pytest.raises(Forbidden):
        definitions.delete(other, PROFILE, own)
    with pytest.raises(Forbidden, match="Only its owner"):
        site.change("profile", own, name="Hijacked")
    assert definitions.listing(site.admin, PROFILE, owner_id=ed.id).total == 1
    definitions.delete(site.admin, PROFILE, own)
    definitions.delete(ed, CONNECTION, "mine")
    assert definitions.find(other, CONNECTION, "mine").owner_id == other.id


def test_a_user_who_has_just_been_deleted_leaves_no_connection_behind(site):
    gone = site.add_user("gone")
    site.core.accounts.users.delete(site.admin, "gone")
    with pytest.raises(Forbidden, match="just been deleted"):
        site.define("connection", "mine", actor=gone, personal=True, providerId="scripted")
