from playwright.sync_api import expect

from copydesk_deploy.artifacts.archives import zipped
from copydesk_deploy.plan import Export
from copydesk_web.app import create_app
from copydesk_web.backoffice.deployments.plans import CHANGES_PER_PAGE
from support.browser import button, link, serious_faults


def test_the_note_and_the_gate_outlast_a_conflict_and_a_page_turn(site, staging, visit, tmp_path):
    site.deploy(staging.export())
    staging.change("agent", "sub", name="Theirs")
    site.change("agent", "sub", name="Ours")
    for number in range(CHANGES_PER_PAGE):
        staging.define("agent", f"new-{number}")
    (tmp_path / "staging.zip").write_bytes(zipped(Export(files=staging.export())))
    page = visit("/deployments/new")
    page.get_by_label("A zip, or").set_input_files(tmp_path / "staging.zip")
    button(page, "Show the plan").click()
    note, gate = page.get_by_label("Note for the history"), page.get_by_label("Only if the tests pass")
    gate.check()
    button(page, "The source wins").click()
    expect(page.get_by_label("The source wins")).to_be_checked()
    page.wait_for_load_state()
    note.fill("Twenty more")
    link(page, "Next").click()
    expect(page.get_by_text("Page 2 of 2")).to_be_visible()
    expect(note).to_have_value("Twenty more")
    expect(gate).to_be_checked()


def test_upload_plan_apply_drift_and_roll_back(site, staging, visit, tmp_path):
    site.deploy(staging.export(), message="The first")
    staging.configure("sub", instructions="Write okay.", allowedToolScopeIds=["search", "content-write"])
    staging.change("agent", "sub", name="Theirs")
    site.change("agent", "sub", name="Ours")
    token = staging.core.accounts.create_token(staging.admin, "admin")
    exporter = create_app(staging.core).test_client()
    export = exporter.post("/deployments/export", headers={"Authorization": f"Bearer {token}"})
    (tmp_path / "staging.zip").write_bytes(export.data)

    page = visit("/deployments")
    link(page, "New deployment").click()
    page.get_by_label("A zip, or").set_input_files(tmp_path / "staging.zip")
    assert serious_faults(page) == []
    button(page, "Show the plan").click()
    expect(page.get_by_text("It gains the tool scope 'content-write'.")).to_be_visible()
    expect(page.locator("ins", has_text="okay")).to_be_visible()
    expect(button(page, "Apply this plan")).to_be_disabled()
    assert serious_faults(page) == []

    page.get_by_label("Note for the history").fill("Say okay")
    page.get_by_label("The source wins").check()
    expect(button(page, "Apply this plan")).to_be_enabled()
    button(page, "Apply this plan").click()
    expect(page.get_by_text("Applied as deployment 2: 1 updated.")).to_be_visible()
    assert site.get("agent", "sub")["config"]["instructions"] == "Write okay."
    assert serious_faults(page) == []

    site.change("agent", "sub", description="Tightens copy gently")
    link(page, "Drift").click()
    expect(page.locator("ins")).to_have_text("gently")
    assert serious_faults(page) == []

    link(page, "History").click()
    link(page, "Roll back").click()
    expect(page.locator("del", has_text="okay")).to_be_visible()
    assert serious_faults(page) == []
    button(page, "Roll back").click()
    expect(page.get_by_role("listitem").filter(has_text="Say okay")).to_contain_text("rolled back by admin")
    agent = site.get("agent", "sub")
    assert (agent["name"], agent["config"]["instructions"]) == ("Ours", "Write OK.")
    assert agent["description"] == "Tightens copy gently"

    link(page, "Export").click()
    assert serious_faults(page) == []
    with page.expect_download() as download:
        button(page, "Download a zip").click()
    assert download.value.suggested_filename.endswith(".zip")
