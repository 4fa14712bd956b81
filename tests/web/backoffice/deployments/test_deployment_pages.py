import io
import threading
import zipfile

import pytest
from werkzeug.serving import make_server

from copydesk_deploy.artifacts.archives import zipped
from copydesk_deploy.plan import Export
from copydesk_web.app import create_app
from support.browser import form_data
from support.deploying import by_hand, edited, without
from support.evals import says

PLAN = "/deployments/plan"


@pytest.fixture
def admin(client_for):
    return client_for("admin")


def upload(client, files):
    sent = {"files": (io.BytesIO(zipped(Export(files=files))), "agents.zip")}
    return client.post("/deployments/new", data=sent, follow_redirects=True)


def confirm(client, shown, **more):
    """Send the form of a plan that was shown."""
    address, sent = shown.request.full_path, form_data(shown.text, "confirm")
    return client.post(address, data=sent | more, follow_redirects=True)


def test_an_export_is_a_zip_that_plans_to_no_change(site, admin):
    site.define("agent", "sub")
    download = admin.post("/deployments/export", data={"format": "json"})
    assert download.headers["Content-Disposition"].startswith("attachment; filename=copydesk-")
    assert "agent.sub.json" in zipfile.ZipFile(io.BytesIO(download.data)).namelist()
    sent = {"files": (io.BytesIO(download.data), "a.zip")}
    assert "No changes" in admin.post("/deployments/new", data=sent, follow_redirects=True).text


def test_an_export_of_one_agent_says_first_what_it_leaves_out(site, admin):
    agent = site.define("agent", "sub", profileId=site.get("profile", "default")["id"])
    asked = {"format": "uda", "agents": agent, "_drawn": "agents"}
    assert "Umbraco will lack" in admin.post("/deployments/export", data=asked).text
    download = admin.post("/deployments/export", data=asked | {"anyway": ""})
    (name,) = zipfile.ZipFile(io.BytesIO(download.data)).namelist()
    assert name.endswith(".uda")


def test_a_plan_writes_nothing_until_it_is_applied(site, staging, admin):
    shown = upload(admin, staging.export())
    assert "This widens what agents can do" in shown.text
    assert site.get("agent", "sub") is None
    applied = confirm(admin, shown, message="<b>First</b>\0")
    assert "Applied as deployment 1" in applied.text
    assert "&lt;b&gt;First" in applied.text
    assert site.get("agent", "sub")["description"] == "Tightens copy"
    assert admin.get(PLAN).location == "/deployments/new"


def test_a_folder_of_more_than_a_thousand_files_is_taken(admin):
    files = by_hand("context", "voice") | {f"notes/{number}.txt": "A note" for number in range(1100)}
    sent = [(io.BytesIO(text.encode()), f"agents/{name}") for name, text in files.items()]
    shown = admin.post("/deployments/new", data={"files": sent}, follow_redirects=True)
    assert "Plan for agents" in shown.text
    assert "left 1,100 other files" in shown.text


@pytest.mark.parametrize("meanwhile", ["an edit", "another upload", "other options", "no fingerprint"])
def test_only_the_plan_that_was_shown_is_applied(site, staging, admin, meanwhile):
    site.deploy(by_hand("context", "old"))
    sent, address = form_data(upload(admin, staging.export()).text, "confirm"), PLAN
    if meanwhile == "an edit":
        site.define("context", "new")
    elif meanwhile == "another upload":
        upload(admin, edited(staging.export(), "agent.sub.json", description="Other"))
    elif meanwhile == "other options":
        address += "?prune=on"
    else:
        del sent["fingerprint"]
    before = site.snapshot()
    refused = admin.post(address, data=sent | {"message": "Typed"})
    assert (refused.status_code, site.snapshot()) == (409, before)
    assert "no longer holds" in refused.text
    assert form_data(refused.text, "confirm")["message"] == ["Typed"]
    assert "Applied as deployment 2" in confirm(admin, refused).text


@pytest.mark.parametrize(("side", "result"), [("source", "Theirs"), ("target", "Ours")])
def test_a_conflict_stops_the_plan_until_a_side_is_preferred(site, staging, admin, side, result):
    site.deploy(staging.export())
    site.change("agent", "sub", description="Ours")
    staging.change("agent", "sub", description="Theirs")
    shown = upload(admin, staging.export())
    assert all(words in shown.text for words in ("1 conflict", "<ins>Ours</ins>", "<ins>Theirs</ins>"))
    assert confirm(admin, shown).status_code == 409
    confirm(admin, admin.get(f"{PLAN}?prefer={side}"))
    assert site.get("agent", "sub")["description"] == result


def test_a_plan_can_prune_and_give_up_drift(site, staging, admin):
    site.deploy(staging.export() | by_hand("context", "old"))
    site.change("agent", "sub", description="Hotfix")
    assert 'name="reset" value="agent.sub"' in upload(admin, staging.export()).text
    confirm(admin, admin.get(f"{PLAN}?prune=on&reset=agent.sub"))
    assert (site.get("agent", "sub")["description"], site.get("context", "old")) == ("Tightens copy", None)


def test_a_missing_group_is_made_without_a_terminal_while_the_plan_waits(site, staging, admin):
    group = staging.add_group("interns")
    staging.configure("sub", userGroupPermissions={group: {"deniedToolScopeIds": ["search"]}})
    stopped = upload(admin, staging.export()).text
    assert ('href="/groups/new"' in stopped, "copydesk groups" in stopped) == (True, False)
    admin.post("/groups/new", data={"name": "Interns", "alias": "interns"})
    assert f'href="{PLAN}"' in admin.get("/deployments").text
    assert "Applied as deployment 1" in confirm(admin, admin.get(PLAN)).text


def test_a_faulty_file_is_named_and_stops_the_plan(site, staging, admin):
    shown = upload(admin, staging.export() | {"agent.<i>.json": "{"})
    assert "<code>agent.&lt;i&gt;.json</code>" in shown.text
    assert confirm(admin, shown).status_code == 422
    assert site.get("agent", "sub") is None


def test_tests_can_be_tried_and_can_gate_the_apply(site, staging, admin):
    task = {"testTargetId": staging.get("agent", "sub")["id"], "testFeatureConfig": {"message": "Hi"}}
    staging.define("test", "polite", testFeatureId="agent", graders=[says("hello")], **task)
    shown = upload(admin, staging.export())
    site.model.script("Go away.", "hello", "hello")
    assert "0 of 1 passed" in confirm(admin, shown, requireEvals="on").text
    assert "1 of 1 passed" in confirm(admin, shown, trial="").text
    assert site.get("agent", "sub") is None
    assert "The tests passed: polite." in confirm(admin, shown, requireEvals="on").text


def test_a_configured_environment_can_be_the_source(site, staging, admin, monkeypatch):
    server = make_server("127.0.0.1", 0, create_app(staging.core))
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    monkeypatch.setenv("COPYDESK_ENV_STAGING_URL", f"http://127.0.0.1:{server.port}")
    monkeypatch.setenv("COPYDESK_ENV_STAGING_TOKEN", "cd_wrong")
    try:
        assert "Plan from staging" in admin.get("/deployments/new").text
        assert "refused" in admin.post("/deployments/new", data={"environment": "staging"}).text
        assert admin.post("/deployments/new", data={"environment": "other"}).status_code == 400
        token = staging.core.accounts.create_token(staging.admin, "admin")
        monkeypatch.setenv("COPYDESK_ENV_STAGING_TOKEN", token)
        shown = admin.post("/deployments/new", data={"environment": "staging"}, follow_redirects=True)
    finally:
        server.shutdown()
    assert "From staging" in confirm(admin, shown).text
    assert site.get("agent", "sub")


def test_a_rollback_shows_what_it_undoes_and_refuses_once_stale(site, staging, admin):
    assert admin.get("/deployments/rollback").location == "/deployments"
    site.deploy(staging.export())
    site.deploy(edited(staging.export(), "agent.sub.json", description="Loosens copy"))
    shown = admin.get("/deployments/rollback")
    assert "<del>Loosens</del><ins>Tightens</ins>" in shown.text
    assert "Rolled back deployment 2: 1 updated." in confirm(admin, shown).text
    assert confirm(admin, shown).status_code == 409, "A second click must not undo deployment 1."
    assert site.get("agent", "sub")["description"] == "Tightens copy"


def test_drift_is_what_was_done_here_since_but_not_an_entered_secret(site, staging, admin):
    staging.add_model()
    site.define("context", "ours")
    assert "Nothing can drift yet" in admin.get("/deployments/drift").text
    site.deploy(without(staging.export(), "settings.json") | by_hand("context", "gone"))
    site.set_settings(apiKey="sk-entered-here")
    site.change("agent", "sub", description="Tightens prose")
    site.delete("context", "gone")
    found = [(each.action, each.alias) for each in site.deploys.drift() if each.alias != "scripted"]
    assert found == [("update", "sub"), ("delete", "gone"), ("create", "ours")]
    assert "<del>copy</del><ins>prose</ins>" in admin.get("/deployments/drift").text


def test_an_upload_is_its_admins_own_and_shows_no_key(site, admin, client_for):
    site.add_user("other", "admin")
    upload(admin, by_hand("connection", "llm", providerId="openai", settings={"apiKey": "sk-plain"}))
    assert "sk-plain" not in admin.get(PLAN).text
    assert client_for("other").get(PLAN).status_code == 303
    admin.post("/deployments/discard")
    assert admin.get(PLAN).status_code == 303


@pytest.mark.parametrize("sent", [{}, {"files": (io.BytesIO(b"PK, but no zip"), "a.zip")}])
def test_a_useless_upload_is_explained(admin, sent):
    refused = admin.post("/deployments/new", data=sent)
    assert refused.status_code == 400
    assert ("is no zip file" if sent else "Choose a zip") in refused.text
