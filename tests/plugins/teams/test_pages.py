"""The pages, in Chromium."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import expect

from copydesk import ModelError
from copydesk.testing import call
from support.browser import Visitor, button, chromium, link, serious_faults
from support.services import until
from support.teaming import DIAMOND, plan, task

MARKUP = '<img src=x onerror="alert(1)">'


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def visit(site, app, players, browser):
    # DBOS refuses a thread that has an event loop, and Playwright has one on this.
    with ThreadPoolExecutor(1) as elsewhere:
        elsewhere.submit(site.core.worker.start, runs_only=True).result()
        with Visitor(site.core, app, browser) as visitor:
            yield visitor
        players.release()
        elsewhere.submit(site.core.worker.stop).result()
    assert visitor.errors == []


def node(page, key):
    return page.locator(f"#node-{key}")


def upload(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def save_prompt(site, of_type, content):
    document = {"alias": of_type, "name": f"My {of_type}", "type": of_type, "content": content}
    site.core.workbench(site.admin).definitions.save("team-prompt", document)


def test_a_goal_is_planned_edited_run_and_drawn_live(site, visit, players):
    save_prompt(site, "session", "Launch the ferry")
    players.replies["e"] = {"output": "The end.", "artifact": {"files": [{"path": "e.md", "content": "# E"}]}}
    planning, slow = players.hold(None), players.hold("c")
    page = visit("/apps/teams/")
    page.get_by_label("Take the goal from the library").select_option(label="My session")
    page.get_by_label("Input files").set_input_files([upload("facts.txt", "It sails in May.")])
    assert serious_faults(page) == []
    button(page, "Start").click()

    expect(page.get_by_text("The orchestrator is making a plan")).to_be_visible()
    planning.set()
    expect(page.locator(".team-node")).to_have_count(4)
    expect(page.locator(".team-edge")).to_have_count(4)
    link(page, "Edit the plan").click()
    button(page, "Add a task").click()
    page.locator("[name='tasks.4.id']").fill("e")
    page.locator("[name='tasks.4.agent']").select_option("team-reviewer")
    page.locator("[name='tasks.4.after']").fill("d, ghost")
    page.locator("[name='tasks.4.description']").fill("Check it.")
    visit.allow("status of 400")
    button(page, "Save the plan").click()
    expect(page.get_by_role("alert")).to_contain_text('depends on "ghost"')
    assert serious_faults(page) == []
    page.locator("[name='tasks.4.after']").fill("d")
    button(page, "Save the plan").click()
    button(page, "Run the plan").click()

    expect(node(page, "b")).to_contain_text("Completed")
    expect(node(page, "c")).to_contain_text("Running")
    expect(node(page, "e")).to_contain_text("Pending")
    assert serious_faults(page) == []
    slow.set()
    expect(page.locator("#team-status .badge")).to_have_text("Completed")
    expect(page.locator("#output-e")).to_have_text("The end.")
    assert "It sails in May." in players.read_by("e")
    assert "Launch the ferry" in players.read_by("e")
    link(page, "e.md").click()
    expect(page.locator("#team-file")).to_have_text("# E")


def test_a_plan_is_saved_as_a_file_and_run_from_it(visit, teams, players):
    nested = plan(task("p", subtasks=[task("x"), task("y", "x")]), team={"notes": "Be brief."})
    session = teams.start(plan=nested, planOnly=True)
    page = visit(f"/apps/teams/{session['id']}")
    link(page, "Edit the plan").click()
    button(page, "Save the plan").click()
    page.get_by_label("More").click()
    with page.expect_download() as download:
        link(page, "Save the plan as a file").click()
    saved = Path(download.value.path()).read_text()
    assert saved == teams.file(session, "initial_plan.json")

    page.goto("/apps/teams/")
    page.get_by_label("A saved plan").set_input_files([upload("plan.json", saved)])
    page.get_by_label("Show me the plan before it runs").uncheck()
    button(page, "Start").click()

    expect(page.locator("#team-status .badge")).to_have_text("Completed")
    assert players.calls == {"x": 1, "y": 1}
    page.get_by_label("More").click()
    button(page, "Use it for a new session").click()
    expect(button(page, "Run the plan")).to_be_visible()
    expect(node(page, "y")).to_contain_text("p › y")


def test_tasks_are_approved_rejected_and_retried_with_a_notice(visit, teams, players):
    players.replies["b"] = [ModelError("Broken.", code="invalid"), "Mended."]
    session = teams.start(
        plan=plan(task("a"), task("b", "a"), task("c", "a"), task("d", "b")), approvals=True
    )
    page = visit(f"/apps/teams/{session['id']}")
    page.add_init_script(
        """window.Notification = class {
          static permission = "granted";
          static requestPermission = async () => "granted";
          constructor(title, { body }) { localStorage.told = `${localStorage.told ?? ""} ${body}`; }
        };"""
    )
    gate = players.hold("a")
    button(page.locator("#task-a"), "Approve").click()
    expect(node(page, "a")).to_contain_text("Running")
    page.get_by_label("More").click()
    button(page, "Notify me").click()
    expect(page.locator("#toasts")).to_contain_text("You will be notified")
    gate.set()

    expect(node(page, "c")).to_contain_text("Needs approval")
    until(lambda: "start the task c?" in page.evaluate("localStorage.told ?? ''"))
    button(page.locator("#task-c"), "Reject").click()
    expect(node(page, "c")).to_contain_text("Failed")
    button(page.locator("#task-b"), "Approve").click()
    expect(node(page, "d")).to_contain_text("Blocked")
    button(page.locator("#task-b"), "Retry this task").click()
    expect(page.locator("#output-b")).to_have_text("Mended.")
    expect(node(page, "d")).to_contain_text("Needs approval")


def test_a_session_is_paused_prompted_told_and_rated_without_losing_what_is_typed(visit, teams, players):
    gate, session = players.hold("a"), teams.start(plan=plan(task("a"), task("b", "a")))
    players.replies["a"] = {"output": "Done.", "messages": ["From a."]}
    page = visit(f"/apps/teams/{session['id']}")
    expect(node(page, "a")).to_contain_text("Running")
    button(page, "Pause").click()
    expect(page.locator("#team-status .badge")).to_have_text("Paused")
    page.get_by_text("Send a message").click()
    page.get_by_label("Message", exact=True).fill("Be quick.")
    gate.set()
    expect(node(page, "a")).to_contain_text("Completed")

    button(page, "Send").click()
    expect(page.locator("#team-messages li")).to_contain_text(["From a.", "Be quick."])
    link(page.locator("#team-agents"), "Writer").click()
    page.get_by_label("System prompt").fill("Rhyme.")
    button(page, "Change the prompt").click()
    button(page, "Resume").click()
    expect(page.locator("#team-status .badge")).to_have_text("Completed")
    page.get_by_text("Give feedback").click()
    page.get_by_label("About").select_option("task:b")
    page.get_by_label("Rating").select_option("4")
    button(page, "Save").click()

    expect(page.locator("#team-feedback li")).to_contain_text("admin on b: 4 of 5")
    assert players.system_of("b").startswith("Rhyme.")
    assert "Be quick." in players.read_by("b")


def test_the_teams_edits_lead_to_one_review(site, visit, teams, players):
    site.add_page("/hours", title="Hours", body="Open late.")
    players.replies["a"] = [call("set_field", path="/hours", field="body", value="Open early."), "Done."]
    page = visit(f"/apps/teams/{teams.start(plan=plan(task('a', agent='team-site-editor')))['id']}")

    link(page, "Review the edits").click()

    expect(page.locator("ins")).to_contain_text("early")


def test_what_people_and_models_write_stays_text(site, visit, teams, players):
    save_prompt(site, "session", f'">{MARKUP}')
    files = [{"path": "a.html", "content": MARKUP}]
    players.replies["a"] = {"output": MARKUP, "artifact": {"files": files}, "messages": [MARKUP]}
    players.replies["b"] = ModelError(MARKUP, code="invalid")
    hostile = plan(task("a", description=MARKUP), task("b"), reasoning=MARKUP, team={"notes": MARKUP})
    at = f"/apps/teams/{teams.start(MARKUP, plan=hostile)['id']}"
    page = visit(at, viewport={"width": 360, "height": 700})
    expect(page.locator("#team-status .badge")).to_have_text("Failed")

    for address in (
        at,
        f"{at}/files/a.html",
        f"{at}/files",
        f"{at}/agents/team",
        "/apps/teams/",
        "/apps/teams/prompts",
    ):
        page.goto(address)
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("main img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address


def test_many_warnings_are_folded_away(visit, teams, players):
    players.replies["a"] = {"artifact": {"files": {f"../{name}.md": "Text" for name in "vwxyz"}}}
    page = visit(f"/apps/teams/{teams.start(plan=plan(task('a')))['id']}")

    expect(page.get_by_text('saved as "z.md"')).to_have_count(1)
    expect(page.get_by_text('saved as "z.md"')).to_be_hidden()
    page.get_by_text("3 more warnings").click()

    expect(page.get_by_text('saved as "z.md"')).to_be_visible()


def test_agent_files_are_imported_from_the_page(visit):
    page = visit("/apps/teams/agents")
    visit.allow("status of 400")
    page.get_by_label("Import agent files").set_input_files([upload("lead.yaml", "role: [")])
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("lead.yaml is not YAML")

    files = [upload("lead.yaml", "role: Poetry desk\ndelegation: true"), upload("poet.yaml", "role: Poet")]
    page.get_by_label("Import agent files").set_input_files(files)
    page.get_by_role("button", name="Import", exact=True).click()
    assert serious_faults(page) == []
    link(page.locator("section", has_text="Poetry desk"), "Give it a goal").click()

    expect(page.get_by_label("Team", exact=True)).to_have_value("lead")


def test_a_bad_start_keeps_the_goal(visit):
    page = visit("/apps/teams/")
    visit.allow("status of 400")
    page.get_by_label("Goal").fill("Launch")
    faulty = DIAMOND | {"tasks": DIAMOND["tasks"][1:]}
    page.get_by_label("A saved plan").set_input_files([upload("plan.json", json.dumps(faulty))])
    button(page, "Start").click()

    expect(page.get_by_role("alert")).to_contain_text('depends on "a"')
    expect(page.get_by_label("Goal", exact=True)).to_have_value("Launch")
