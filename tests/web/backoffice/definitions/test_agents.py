import html
import json
import re

import pytest

from copydesk.testing import call
from support.browser import form_data

WORKFLOW = "agent/new?agentType=orchestrated"


def rehearsed(pages, address, typed, page=None):
    """The pictures that the pane is sent."""
    answer = pages.send(address, {"_try": "1"} | typed, page)
    stream = pages.client.get(re.search('data-events="(.*?)"', answer.text)[1])
    with stream:
        return [json.loads(data)["html"] for data in re.findall(r"\ndata: (\{.+\})", stream.text)]


def test_a_standard_agent_gets_tools_overrides_and_budgets(site, pages):
    group, address = (
        str(site.add_user("ann", content_roots=["/news"]).group_ids[0]),
        "agent/new?agentType=standard",
    )
    page = pages.send(address, {"name": "Tidy", "_reshape": "add:config.userGroupPermissions"})
    typed = {
        "config.allowedToolScopeIds": ["content-write"],
        "config.allowedToolIds": ["get_content"],
        "config.userGroupPermissions.0.key": group,
        "config.userGroupPermissions.0.value.deniedToolIds": ["delete_content"],
        "runBudget": "on",
        "runBudget.tokens": "500",
    }
    assert pages.send(address, typed, page).status_code == 303
    assert pages.stored("agent", "tidy")["runBudget"] == {"tokens": 500, "cost": None}
    access = html.unescape(pages.get("agent/tidy/access?user=ann").text)
    for words in (
        "ann can use it",
        "it reaches /news",
        "The group 'ann' denies it",
        "grants its scope 'content-write'",
    ):
        assert words in access
    assert "not offered on the surface" in pages.get("agent/tidy/access?user=ann&surface=automations").text


def test_an_agent_leads_to_its_evals_and_to_a_new_one(site, pages):
    graders, agent = [{"graderTypeId": "edits", "name": "E"}], site.define("agent", "mine")
    for alias, target in ("of-mine", agent), ("of-other", site.define("agent", "other")):
        site.define("test", alias, testFeatureId="agent", testTargetId=target, graders=graders)

    def follow(page, words):
        return pages.client.get(
            html.unescape(re.search(f'href="([^"]*testTarget[^"]*)">.*?{words}', page.text)[1])
        )

    evals = follow(pages.get("agent/mine"), "Evals")
    assert re.findall(">(of-[a-z]+)</a>", evals.text) == ["of-mine"]
    assert form_data(follow(evals, "New test").text)["testTargetId"] == [agent]


def test_a_rehearsal_that_would_ask_says_so(site, pages):
    site.add_workflow(lambda flow: flow.ask("tone", "Which tone?"))
    assert "would stop here and ask: Which tone?" in rehearsed(pages, "agent/flow", {})[-1]


def test_only_an_admin_asks_what_others_can_do(site, pages_for):
    site.add_user("ann")
    assert "ann can use it" in pages_for("ann").get("agent/assistant/access").text
    assert pages_for("ann").get("agent/assistant/access?user=admin").status_code == 403


def test_a_workflows_settings_are_built_from_its_dataclass_and_checked(pages):
    assert "Choose one." in pages.send(WORKFLOW, {"name": "Teaser"}).text
    page = pages.send(WORKFLOW, {"name": "Teaser", "config.workflowId": "fill-field", "_reshape": ""})
    assert "Change content" in page.text
    page = pages.send(WORKFLOW, {"config.settings.field": "teaser"}, page)
    assert (page.status_code, 'href="#field-config-settings-instructions"' in page.text) == (400, True)
    pages.send(WORKFLOW, {"config.settings.instructions": "Tease."}, page)
    assert pages.stored("agent", "teaser")["config"]["settings"] == {
        "field": "teaser",
        "instructions": "Tease.",
    }

    pages.send(
        "agent/teaser", page=pages.send("agent/teaser", {"config.workflowId": "rename", "_reshape": ""})
    )
    assert pages.stored("agent", "teaser")["config"]["settings"] is None


@pytest.mark.parametrize(
    ("scope", "sentence"),
    [
        ({}, "It is offered everywhere."),
        (
            {
                "allowRules": [
                    {"sections": ["content", "x"], "entityTypes": ["document"]},
                    {"sections": ["review"]},
                ],
                "denyRules": [{"entityTypes": ["media"]}],
            },
            "It is offered in Content or “x” while a page is open, and in Review,"
            " but never while a media item is open.",
        ),
        ({"denyRules": [{}]}, "It is offered nowhere"),
    ],
)
def test_scope_rules_are_read_back(site, pages, scope, sentence):
    site.define("agent", "a", scope=scope)
    assert sentence in pages.get("agent/a").text


def test_a_rehearsal_uses_unsaved_values_and_stages_nothing(site, pages):
    site.add_page("/about", title="About us")
    site.define("agent", "a", isActive=False, applyAtOnce=True)
    site.model.script(
        call("set_field", path="/about", field="title", value="About <b>"),
        "**Done** ![x](http://x.test/a.png)",
    )
    typed = {"config.instructions": "Unsaved words", "config.allowedToolIds": ["set_field"], "isActive": []}
    picture = rehearsed(pages, "agent/a", typed | {"trial.prompt": "Retitle it"})[-1]
    for part in "Set field", "<strong>Done</strong>", "It would change /about", "<del>us</del>", "&lt;b&gt;":
        assert part in picture
    assert "<img" not in picture
    assert "Unsaved words" in site.model.requests[0].messages[0].text
    assert (pages.stored("agent", "a")["version"], site.page("/about").title) == (1, "About us")
    assert [run.change_set_id for run in site.core.runs.listing(site.admin).items] == [None]


def test_a_workflow_is_tried_before_it_is_saved_on_a_page_with_its_inputs(site, pages):
    site.add_page("/about", body="Acme rules.")
    page = pages.send(WORKFLOW, {"config.workflowId": "rename", "_reshape": ""})
    refused = pages.send(WORKFLOW, {"_try": "1", "trial.inputs.old": "Acme"}, page)
    assert 'href="#field-trial-inputs-new"' in refused.text
    refused = pages.send(WORKFLOW, {"_try": "1", "trial.inputs.new": "Apex", "trial.page": "/nope"}, refused)
    assert "There is no page at this path." in refused.text
    assert "<ins>Apex</ins>" in rehearsed(pages, WORKFLOW, {"trial.page": "/about"}, refused)[-1]


def test_an_editor_tries_only_what_is_saved_and_a_viewer_nothing(site, pages_for):
    site.add_user("ann")
    site.add_user("vi", "viewer")
    site.add_agent("a", instructions="Saved words")
    site.model.script("Hello")
    typed = {"trial.prompt": "Hi", "config.instructions": "Mine", "config.allowedToolIds": ["delete_content"]}
    assert "Hello" in rehearsed(pages_for("ann"), "agent/a", typed)[-1]
    assert ("Saved words" in site.model.requests[0].messages[0].text, list(site.model.requests[0].tools)) == (
        True,
        [],
    )
    viewer, run = pages_for("vi"), site.core.runs.listing(site.admin).items[0]
    assert "trial.prompt" not in form_data(viewer.get("agent/a").text)
    assert viewer.send("agent/a", typed | {"_try": "1"}).status_code == 403
    assert viewer.get(f"agent/rehearsals/{run.id}/events").status_code in (403, 404)


def test_a_draft_cannot_run_on_another_users_own_key(site, pages):
    eve, endpoint = site.add_user("eve"), "http://x.test/v1"
    site.set_policy(personalEndpoints=[endpoint])
    own = {"actor": eve, "personal": True}
    connection = site.define("connection", "own", providerId="openai", settings={"endpoint": endpoint}, **own)
    model = {"providerId": "openai", "modelId": "m"}
    profile = site.define("profile", "own", capability="Chat", connectionId=connection, model=model, **own)
    answer = pages.send("agent/assistant", {"_try": "1", "trial.prompt": "Hi", "profileId": profile})
    assert (answer.status_code, "The site has no profile" in answer.text) == (400, True)
