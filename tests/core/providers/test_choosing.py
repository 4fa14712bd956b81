import dataclasses

import pytest

from copydesk import Forbidden, InvalidInput, NotFound
from copydesk.accounts.actor import Actor
from copydesk.errors import InUse
from copydesk.providers.choosing import choosable_profiles, profile_for_run
from copydesk.providers.preferences import Preference, Preferences
from copydesk.providers.profiles import PROFILE


def prefer(site, actor, alias):
    return Preferences(site.core.database).choose(actor, Preference(profile=alias))


def answer(site, actor, agent="assistant", **options):
    return site.finish(site.start(agent, "Hi", actor, **options))["output"]


def test_the_run_comes_first_then_the_agent_then_the_user_then_the_site(site, add_model):
    site.model.respond(lambda request: "From the site.")
    ed, fixed = site.add_user("ed"), add_model("fixed")
    for alias in "liked", "named":
        add_model(alias, openTo="editors")
    site.define("agent", "particular", profileId=fixed.profile_id)
    assert answer(site, ed) == "From the site."
    ed = prefer(site, ed, "liked")
    assert (answer(site, ed), answer(site, site.admin)) == ("From liked.", "From the site.")
    assert answer(site, ed, "particular") == "From fixed."
    assert answer(site, ed, "particular", profile="named") == "From named."
    assert answer(site, ed, profile="default") == "From the site."
    with pytest.raises(Forbidden, match="openTo"):
        answer(site, ed, "particular", profile="default")
    with site.core.database.read() as uow:
        assert [profile_for_run(uow, ed, key=key).alias for key in (None, "named")] == ["liked", "named"]


def test_a_change_of_default_applies_to_the_next_run(site, add_model):
    for alias in "old", "new":
        add_model(alias, openTo="editors")
    ed = prefer(site, site.add_user("ed"), "old")
    queued = site.start("assistant", "Hi", ed)
    ed = prefer(site, ed, "new")
    assert (site.finish(queued)["output"], answer(site, ed)) == ("From old.", "From new.")


def test_a_default_outlasts_an_admins_edit_but_not_the_closing_of_its_profile(site, add_model):
    site.model.respond(lambda request: "From the site.")
    add_model("liked", openTo="editors")
    prefer(site, site.add_user("ed"), "liked")
    ed = Actor(site.core.accounts.users.change(site.admin, "ed", {"authorName": "Ed"}))
    assert answer(site, dataclasses.replace(ed, scopes=frozenset(["chat"]))) == "From liked."
    site.change("profile", "liked", settings={"openTo": "admins"})
    assert answer(site, ed) == "From the site."


def test_the_rules_of_the_profiles_passed_over_still_hold(site, add_model, add_redaction):
    resource = {"resourceTypeId": "text", "name": "Voice", "settings": {"content": "Be warm."}}
    context = site.define("context", "voice", resources=[resource])
    site.change(
        "profile", "default", settings={"guardrailIds": [add_redaction("one")], "contextIds": [context]}
    )
    add_model("liked", openTo="editors", guardrailIds=[add_redaction("two")])
    named = add_model("named", openTo="editors")
    ed = prefer(site, site.add_user("ed"), "liked")
    site.finish(site.start("assistant", "one two three", ed, profile="named"))
    system, question = named.requests[0].messages
    assert ("Be warm." in system.text, question.text) == (True, "[REDACTED] [REDACTED] three")


def test_each_role_chooses_among_its_own_and_those_opened_to_it(site, add_model, add_personal):
    add_model("for-editors", openTo="editors")
    add_model("for-all", openTo="everyone")
    ed, member, viewer = (site.add_user(role, role) for role in ("editor", "member", "viewer"))
    add_personal(member, "mine")
    with site.core.database.read() as uow:
        lists = [
            [each.alias for each in choosable_profiles(uow, who)] for who in (site.admin, ed, member, viewer)
        ]
    assert lists == [
        ["default", "for-all", "for-editors"],
        ["for-all", "for-editors"],
        ["mine", "for-all"],
        [],
    ]
    with pytest.raises(NotFound) as refusal:
        prefer(site, member, "for-editor")
    assert "for-editors" not in refusal.value.message
    with pytest.raises(NotFound):
        prefer(site, member, "for-editors")
    with pytest.raises(Forbidden):
        prefer(site, viewer, "for-all")


def test_only_a_chat_profile_can_be_chosen(site):
    shared = site.core.definitions.get(site.admin, PROFILE, "default").document()
    site.define(
        "profile",
        "vectors",
        capability="Embedding",
        connectionId=shared["connectionId"],
        model=shared["model"],
    )
    with pytest.raises(InvalidInput, match="Choose a Chat one"):
        prefer(site, site.admin, "vectors")


def test_a_default_or_the_last_profile_is_not_deleted(site, add_model, add_personal):
    definitions, ed = site.core.definitions, site.add_user("ed")
    add_model("liked", openTo="editors")
    add_personal(ed, "mine")
    with pytest.raises(InUse, match="the settings"):
        definitions.delete(site.admin, PROFILE, "default")
    prefer(site, ed, "mine")
    with pytest.raises(InUse, match="its owner's default"):
        definitions.delete(ed, PROFILE, "mine")
    prefer(site, ed, "liked")
    definitions.delete(ed, PROFILE, "mine")
    with pytest.raises(InUse, match="default of ed"):
        definitions.delete(site.admin, PROFILE, "liked")
    site.change("profile", "liked", settings={"openTo": "admins"})
    definitions.delete(site.admin, PROFILE, "liked")
    site.change("settings", "settings", defaultChatProfileId=None)
    with pytest.raises(InUse, match="last for chat"):
        definitions.delete(site.admin, PROFILE, "default")
