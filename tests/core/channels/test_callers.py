from uuid import UUID

import pytest

from copydesk import Cancellation, Conflict, Forbidden, InvalidInput, NotFound, ToolContext, tool
from copydesk.testing import call
from support.channels import running


@pytest.fixture
def context(site, radio):
    with running(site, "radio", user="guest"):
        yield radio.context


def test_a_turn_is_an_ordinary_run_of_the_callers_user(site, context):
    site.add_page("/hours", title="Hours")
    site.model.script(call("set_field", path="/hours", field="title", value="Open"), "Retitled.", "Yes.")
    caller, pieces = context.caller(), []
    session = caller.begin()

    reply = caller.ask(session, "Retitle it", instructions="You are on the radio.", on_text=pieces.append)
    caller.ask(session, "Done?")

    run = site.core.runs.get(site.admin, reply.run_id)
    assert (reply.text, "".join(pieces), reply.has_changes) == ("Retitled.", "Retitled.", True)
    assert reply.link.endswith(f"/change-sets/{run.change_set_id}")
    assert site.core.accounts.users.get(site.admin, "guest").id == run.user_id
    assert site.page("/hours").title == "Hours"
    told = " ".join(each.text for each in site.model.requests[-1].messages)
    assert all(words in told for words in ("You are on the radio.", "Retitle it", "Retitled."))


def test_files_go_in_and_come_back(site, context):
    @tool(scope="gifts")
    def give(context: ToolContext) -> str:
        """Give a file."""
        context.give_file("answer.txt", b"forty-two")
        return "Given."

    site.add_tools(give)
    site.add_agent("giver", allowedToolScopeIds=["gifts"])
    site.core.workbench(site.admin).channel("radio").configure({"agent": "giver"})
    site.model.script(call("give"), "Here.")
    caller = context.caller()

    reply = caller.ask(caller.begin(), "", files={"note.txt": b"What is six times seven?"})

    assert "six times seven" in site.model.requests[0].messages[-1].text
    assert [(each.name, each.path.read_bytes()) for each in reply.files] == [("answer.txt", b"forty-two")]
    assert reply.text == "Here."


def test_guests_are_not_remembered_since_they_share_a_user(site, context):
    site.model.script("Hello.", "Hello.")
    ann = site.add_user("ann")

    def uses_memory(caller):
        return site.core.runs.get(site.admin, caller.ask(caller.begin(), "Hi").run_id).turn.uses_memory

    assert (uses_memory(context.caller()), uses_memory(context.caller(ann.user.username))) == (False, True)


def test_the_user_of_guests_is_never_an_admin(site, context, desk):
    with pytest.raises(Forbidden, match="admin is an admin"):
        desk.configure({"user": "admin"})

    site.core.accounts.users.change(site.admin, "guest", {"role": "admin"})
    with pytest.raises(Forbidden, match="guest is an admin"):
        context.caller()

    desk.configure({"user": ""})
    with pytest.raises(Forbidden, match="No user is chosen"):
        context.caller()


def test_a_caller_has_no_right_that_their_user_lacks(site, context):
    site.add_user("vera", role="viewer")
    with pytest.raises(Forbidden, match="viewers only read"):
        context.caller("vera").begin()
    with pytest.raises(NotFound):
        context.caller("admin").ask(context.caller().begin(), "Whose session is this?")


def test_an_approval_is_given_in_the_backoffice_and_the_rest_can_be_fetched(site, context, desk):
    @tool(scope="post", destructive=True)
    def send() -> str:
        """Send it."""
        return "Sent."

    site.add_tools(send)
    site.add_agent("sender", allowedToolScopeIds=["post"])
    desk.configure({"agent": "sender"})
    site.model.script(call("send"), "It is on its way.")
    caller = context.caller("admin")
    session = caller.begin()

    reply = caller.ask(session, "Send it")
    assert "send" in reply.waits_for
    assert reply.link.endswith(f"/runs/{reply.run_id}")
    with pytest.raises(Conflict, match="backoffice"):
        caller.ask(session, "approve")
    assert caller.rest_of(reply.run_id) is None

    site.answer({"id": str(reply.run_id)}, "approve")
    assert caller.rest_of(reply.run_id).text == "It is on its way."


def test_the_next_message_answers_a_workflows_question(site, context, desk):
    site.add_workflow(lambda flow: f"You said {flow.ask('sure', 'Are you sure?', ['yes', 'no'])}.")
    desk.configure({"agent": "flow"})
    caller = context.caller()
    session = caller.begin()

    asked = caller.ask(session, "Go")
    assert (asked.question, asked.choices, asked.waits_for) == ("Are you sure?", ["yes", "no"], "")
    with pytest.raises(InvalidInput, match="one of: yes, no"):
        caller.ask(session, "Perhaps")
    assert caller.ask(session, " Yes.").text == "You said yes."


def test_a_failed_or_stopped_turn_says_so(site, context):
    site.guard(("PreGenerate", "Block", "secret"))
    caller, cancellation = context.caller(), Cancellation()
    assert "rule 1" in caller.ask(caller.begin(), "Tell me a secret").failure

    site.model.script("Too late.")
    cancellation.request()
    stopped = caller.ask(caller.begin(), "Hello", cancellation=cancellation)
    assert stopped.failure == "The reply was stopped."
    assert isinstance(stopped.run_id, UUID)


@pytest.mark.parametrize("text", ["", "x" * 100_001, "a\0b"], ids=["empty", "huge", "nul"])
def test_a_bad_message_is_refused_and_the_session_goes_on(site, context, text):
    site.model.script("Hello.")
    caller = context.caller()
    session = caller.begin()
    with pytest.raises(InvalidInput):
        caller.ask(session, text)
    assert caller.ask(session, "Hi").text == "Hello."


def test_a_waiting_turn_can_be_stopped_within_its_session(site, context, desk):
    site.add_workflow(lambda flow: flow.ask("sure", "Are you sure?", ["yes", "no"]))
    desk.configure({"agent": "flow"})
    caller = context.caller()
    session = caller.begin()
    first = caller.ask(session, "Go")

    caller.stop(session)

    assert caller.rest_of(first.run_id).failure == "The reply was stopped."
    assert caller.ask(session, "Go again").question == "Are you sure?"
