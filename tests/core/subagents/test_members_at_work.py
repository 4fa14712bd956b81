"""Members that call their tools within a workflow's steps."""

import threading
from dataclasses import dataclass, field
from uuid import UUID

import pytest

from copydesk import Message, tool
from copydesk.agents.access import Place
from copydesk.testing import call
from support.delegating import CONTENT, add_agent, configure, delegate, heard_by, tools_of


@dataclass
class Crew:
    scopes: list[str] = field(default_factory=list)


def asking(alias, task="Do it.", **options):
    def work(step):
        member = step.member(alias)
        return member.work([Message("system", member.instructions), Message("user", task)], **options)

    return work


def employ(site, alias="writer", scopes=CONTENT, **options):
    site.add_workflow(lambda flow: flow.step("work", asking(alias)), scopes=tuple(scopes), **options)


def retitle(path, title):
    return call("set_field", path=path, field="title", value=title)


def staged(site, run):
    return {(change.path, change.field): change.after for change in site.changes(run["changeSetId"])}


@pytest.fixture
def sent(site):
    sent = []

    @tool(scope="mail", destructive=True)
    def send_mail(to: str) -> str:
        """Send a mail."""
        sent.append(to)
        return "Sent."

    site.add_tools(send_mail)
    return sent


def test_a_member_has_its_own_tools_within_the_workflows_scopes(site, sent):
    add_agent(site, "writer", [*CONTENT, "mail"], description="Writes.")

    def describe(step):
        member = step.member("writer")
        return [member.alias, member.description, member.tools, asking("writer")(step)]

    site.add_workflow(lambda flow: flow.step("work", describe), scopes=("content-read", "search"))
    site.model.script(call("send_mail", to="ann"), "I could not.")

    alias, description, tools, reply = site.run("flow")["output"]

    assert (alias, description, reply, sent) == ("writer", "Writes.", "I could not.", [])
    assert set(tools) == tools_of(site, "writer")
    scopes = {each.scope for name in tools if not (each := site.core.registry.tools[name]).system}
    assert scopes == {"content-read"}
    assert "You have no tool 'send_mail'" in heard_by(site, "writer")


def test_a_member_can_do_no_more_than_the_runs_user(site):
    site.add_page("/hr/pay", title="Pay")
    ed = site.add_user("ed", content_roots=["/news"])
    denial = {str(ed.user.groups[0].id): {"deniedToolIds": ["move_content"]}}
    add_agent(site, "writer", config={"userGroupPermissions": denial})
    employ(site)
    site.model.script(retitle("/hr/pay", "More pay"), "I could not.")

    run = site.finish(site.start("flow", actor=ed))

    assert (run["status"], run["changeSetId"]) == ("completed", None)
    assert "no page at /hr/pay" in heard_by(site, "writer")
    assert tools_of(site, "writer") & {"set_field", "move_content"} == {"set_field"}


def test_a_members_subagent_is_bound_by_the_workflow_too(site, sent):
    add_agent(site, "writer", [*CONTENT, "mail"], [add_agent(site, "junior", [*CONTENT, "mail"])])
    employ(site)
    site.model.script(delegate("junior"), "Done.", "All done.")

    assert site.run("flow")["output"] == "All done."
    assert tools_of(site, "junior") & {"set_field", "send_mail"} == {"set_field"}


def test_settings_add_scopes_which_access_shows(site):
    site.add_page("/a", title="A")
    add_agent(site, "writer")
    employ(site, scopes=["content-read"], settings=Crew, more_scopes=lambda crew: crew.scopes)
    site.model.script("Nothing to do.", retitle("/a", "B"), "Done.")

    site.run("flow")
    assert "set_field" not in tools_of(site, "writer")
    configure(site, "flow", settings={"scopes": ["content-write", "content-read"]})

    assert staged(site, site.run("flow")) == {("/a", "title"): "B"}
    assert site.core.agents.access(site.admin, "flow", Place()).workflow_scope_ids == CONTENT


def test_a_scope_that_is_withdrawn_is_lost_at_the_next_call(site):
    site.add_page("/a", title="A")
    add_agent(site, "writer")
    employ(site, scopes=[], settings=Crew, more_scopes=lambda crew: crew.scopes)
    configure(site, "flow", settings={"scopes": CONTENT})

    def withdraw(request):
        configure(site, "flow", settings={"scopes": []})
        site.model.script("I could not.")
        return retitle("/a", "B")

    site.model.respond(withdraw)

    assert site.run("flow")["changeSetId"] is None
    assert "The workflow lacks its scope 'content-write'" in heard_by(site, "writer")


def test_the_edits_of_all_steps_are_one_change_set_and_later_steps_see_them(site):
    site.add_page("/a", title="A")
    site.add_page("/b", title="B")
    add_agent(site, "writer")
    site.add_workflow(lambda flow: [flow.step(name, asking("writer")) for name in "12"], scopes=CONTENT)
    site.model.script(
        retitle("/a", "First"), "One.", retitle("/b", "Second"), call("get_content", path="/a"), "Two."
    )

    run = site.run("flow")

    assert (run["output"], site.page("/a").title) == (["One.", "Two."], "A")
    assert staged(site, run) == {("/a", "title"): "First", ("/b", "title"): "Second"}
    assert "First" in heard_by(site, "writer")
    assert {each.feature_alias for each in site.audited("tool")} == {"writer"}


@pytest.mark.parametrize(("answer", "mailed"), [("approve", ["ann"]), ("deny", [])])
def test_work_goes_on_after_an_approval_and_repeats_nothing(site, sent, answer, mailed):
    add_agent(site, "writer", [*CONTENT, "mail"])

    def work(step):
        step.note("Began.")
        step.content.create("/new", {"title": "Blank"})
        return asking("writer")(step)

    site.add_workflow(lambda flow: flow.step("work", work), scopes=(*CONTENT, "mail"))
    site.model.script(retitle("/new", "Written"), call("send_mail", to="ann"), "Done.")

    run = site.run("flow")
    assert (run["waiting"]["text"], sent) == (
        "May the agent 'writer' run send_mail? It cannot be undone.",
        [],
    )
    run = site.answer(run, answer)

    assert (run["output"], sent, len(site.model.requests)) == ("Done.", mailed, 3)
    assert site.core.runs.outcomes(site.admin, UUID(run["id"]))["work"].notes == ["Began."]
    site.apply(run)
    assert site.page("/new").title == "Written"


def test_two_steps_that_wait_for_approval_each_go_on_with_their_own_words(site, sent):
    add_agent(site, "writer", ["mail"])

    def work(flow):
        return flow.together(*(lambda to=to: flow.step(to, asking("writer", to)) for to in ("ann", "bo")))

    def mail(request):
        to = request.messages[1].text
        return f"Told {to}." if request.messages[-1].role == "tool" else call("send_mail", to=to)

    site.add_workflow(work, scopes=("mail",))
    site.model.respond(mail)

    run = site.answer(site.answer(site.run("flow"), "approve"), "approve")

    assert (run["output"], sent) == (["Told ann.", "Told bo."], ["ann", "bo"])


def test_a_step_puts_one_member_to_work(site):
    add_agent(site, "writer")
    site.add_workflow(lambda flow: flow.step("work", lambda step: [asking("writer")(step) for _ in "12"]))
    site.model.script("One.", "Two.")

    assert "Give each call its own step" in site.run("flow")["error"]["message"]


@pytest.mark.parametrize(
    ("bodies", "outcomes"),
    [
        (["One!\n\nTwo.", "One.\n\nTwo!"], {"One!\n\nTwo!"}),
        (["Uno.\n\nTwo.", "Eins.\n\nTwo."], {"Uno.\n\nTwo.", "Eins.\n\nTwo."}),
    ],
    ids=["merged", "one fails"],
)
def test_parallel_steps_that_edit_one_page(site, bodies, outcomes):
    site.add_page("/a", body="One.\n\nTwo.")
    add_agent(site, "writer")
    both_have_edited = threading.Barrier(2, timeout=60)

    def work(flow):
        flow.together(*(lambda body=body: flow.step(body, asking("writer", body)) for body in bodies))

    def edit(request):
        if request.messages[-1].role != "tool":
            return call("set_field", path="/a", field="body", value=request.messages[1].text)
        both_have_edited.wait()
        return "Done."

    site.add_workflow(work, scopes=CONTENT)
    site.model.respond(edit)

    run = site.run("flow")

    assert staged(site, run)["/a", "body"] in outcomes
    if len(outcomes) == 1:
        assert run["status"] == "completed"
    else:
        assert "Another step of this run changed the same words" in run["error"]["message"]


def test_a_members_guardrails_screen_its_own_edits_alone(site):
    site.add_page("/a", title="A")
    site.add_page("/b", title="B")
    add_agent(site, "writer")
    site.guard(("PostGenerate", "Redact", "secret"), agent="writer")

    def work(step):
        asking("writer")(step)
        step.content.set_field("/b", "title", "A secret")

    site.add_workflow(lambda flow: flow.step("work", work), scopes=CONTENT)
    site.model.script(retitle("/a", "A secret"), "Done.")

    titles = staged(site, site.run("flow"))

    assert ("secret" in titles["/a", "title"], titles["/b", "title"]) == (False, "A secret")


def test_a_member_stops_at_its_own_max_steps_and_stages_nothing(site):
    site.add_page("/a", title="A")
    add_agent(site, "writer", config={"maxSteps": 2})
    employ(site)
    site.model.respond(lambda request: retitle("/a", "B"))

    run = site.run("flow")

    assert (run["error"]["code"], run["changeSetId"], len(site.model.requests)) == ("step_limit", None, 2)


def test_the_workflows_schema_replaces_the_members_and_the_reply_stays_text(site):
    add_agent(site, "writer", config={"outputSchema": {"type": "array"}})
    schema = {"type": "object", "required": ["done"]}

    def work(flow):
        return [flow.step("free", asking("writer")), flow.step("bound", asking("writer", schema=schema))]

    site.add_workflow(work)
    site.model.script("Prose.", '{"done": true}')

    assert site.run("flow")["output"] == ["Prose.", '{"done": true}']
    assert [request.schema for request in site.model.requests] == [None, schema]
