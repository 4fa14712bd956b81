import threading
from datetime import timedelta
from uuid import UUID

import pytest

from copydesk import tool
from copydesk.activity import presence, service
from copydesk.agents.access import Place
from copydesk.conversations.asking import Ask
from copydesk.runs.run import RunStatus
from copydesk.runs.transitions import transition
from copydesk.testing import call
from copydesk.values import now
from support.delegating import add_agent, delegate
from support.services import until


@pytest.fixture(autouse=True)
def brief_lingering(monkeypatch):
    monkeypatch.setattr(service, "LINGERING", timedelta(seconds=0.2))


def in_background(site, agent, prompt, actor=None):
    run = site.start(agent, prompt, actor)
    threading.Thread(target=site.finish, args=[run], daemon=True).start()
    return run


def test_a_run_and_its_subagents_come_work_and_leave(site, gate, look_on):
    expert = add_agent(site, "expert", ["pondering"])
    add_agent(site, "boss", ["pondering"], [add_agent(site, "deputy", ["pondering"], [expert])])
    site.model.script(
        delegate("deputy", "Find out."), delegate("expert", "Think."), call("ponder", topic="tides")
    )
    site.model.respond(lambda request: "Done.")
    office = look_on()
    assert [each["kind"] for each in office.employees.values()] == ["idle"]

    run = in_background(site, "boss", "Why is the sea salty?")
    thinking = office.find(agent="expert", method="ponder")
    deputy, boss = office.find(agent="deputy", method="delegate"), office.find(agent="boss", running=True)

    assert (boss["kind"], boss["runId"], boss["user"]) == ("stateless", str(run.id), "admin")
    assert (thinking["kind"], thinking["subject"], thinking["title"]) == ("subagent", "tides", "Think.")
    assert (thinking["parentId"], deputy["parentId"]) == (deputy["empId"], boss["empId"])
    assert [each["agent"] for each in look_on().afresh()] == ["boss", "deputy", "expert"]
    gate.set()
    office.see_off(boss)
    assert [each["kind"] for each in office.employees.values()] == ["idle"]


def test_a_run_too_quick_to_be_caught_at_work_is_still_shown(site, look_on, monkeypatch):
    monkeypatch.setattr(service, "LINGERING", timedelta(minutes=5))
    site.run("assistant", "Nobody is there")
    [failed] = look_on().afresh()
    assert (failed["state"], failed["detail"]) == ("failed", "The scripted model has no reply left.")


def test_chatting_gives_the_idle_employee_a_session(site, look_on):
    site.add_page("/hours", title="Hours")
    site.model.script(call("set_field", path="/hours", field="title", value="Open"), "**Done** <b>.", "Yes.")
    office = look_on()
    employee = office.find(kind="idle")

    office.send("chat_send", employee, prompt="Retitle it")
    assert office.next("assign", empId=employee["empId"])["kind"] == "session"
    assert office.next("spawn")["kind"] == "idle"
    assert office.next("chat", role="user")["text"] == "Retitle it"
    while not (reply := office.next("chat", text="**Done** <b>."))["changeSetId"]:
        pass
    assert reply["html"].strip() == "<p><strong>Done</strong> &lt;b&gt;.</p>"

    office.find(kind="session", state="idle")
    office.send("chat_send", employee, prompt="Sure?")
    office.next("chat", text="Yes.")
    assert "Retitle it" in [each.text for each in site.model.requests[-1].messages]
    assert site.core.inquiries.sessions.count(site.admin) == 1

    other = look_on()
    other.send("watch", other.find(kind="session"))
    assert [other.next("chat")["text"] for _ in range(4)] == ["Retitle it", "**Done** <b>.", "Sure?", "Yes."]


def test_stop_ends_a_turn_and_close_its_session(site, gate, look_on):
    site.model.respond(lambda request: call("ponder", topic="life"))
    office = look_on()
    office.send("chat_send", office.find(kind="idle"), prompt="Think", agent="thinker")
    employee = office.find(method="ponder")

    office.send("stop", employee)
    office.next("chat", failure="The reply was stopped.")
    office.send("chat_send", employee, prompt="Again")
    run_id = office.find(method="ponder", running=True)["runId"]
    office.send("close", employee)
    office.see_off(employee)

    assert site.core.runs.get(site.admin, UUID(run_id)).status == "cancelled"
    assert (office.afresh(), site.core.inquiries.sessions.count(site.admin)) == ([], 0)
    assert site.core.conversations.listing(site.admin).total == 1


def test_a_session_of_the_chat_api_leaves_when_it_is_closed(site, client_for, look_on):
    site.model.script("Hello.")
    client, office = client_for("admin"), look_on()
    session = {"session_id": client.post("/v1/control", json={"create": True}).json["session_id"]}
    messages = [{"role": "user", "content": "Hi"}]
    client.post("/v1/chat/completions", json={"model": "assistant", "messages": messages} | session)

    employee = office.find(kind="session", title="Hi", state="idle")
    client.post("/v1/control", json=session | {"close": True})
    office.see_off(employee)
    assert office.afresh() == []


def test_a_chat_keeps_to_its_sessions_provider_and_features(site, client_for, look_on):
    site.add_profile("at-home")
    site.model.script("Hello.", "Indeed.")
    client, office = client_for("admin"), look_on()
    chosen = {"create": True, "llm_provider": "at-home", "features": {"memory": False}}
    session = {"session_id": client.post("/v1/control", json=chosen).json["session_id"]}
    messages = [{"role": "user", "content": "A secret"}]
    client.post("/v1/chat/completions", json={"model": "assistant", "messages": messages} | session)
    employee = office.find(kind="session", state="idle")
    first = site.core.runs.get(site.admin, UUID(employee["runId"]))

    office.send("chat_send", employee, prompt="Is it?")
    office.next("chat", text="Indeed.")
    second = site.core.runs.get(site.admin, UUID(employee["runId"]))
    assert first.id != second.id
    assert (second.request.profile, second.turn.uses_memory) == (first.request.profile, False)


def test_a_copilots_conversation_is_put_away_until_it_goes_on(site, look_on, monkeypatch):
    site.model.respond(lambda request: "Hello.")
    ask, office = Ask(agent="assistant", text="Hi", place=Place(surface_id="copilot")), look_on()
    conversation = site.core.chats.ask(site.admin, None, ask)
    employee = office.find(conversationId=str(conversation.id), state="idle")

    office.send("close", employee)
    office.see_off(employee)
    site.core.chats.ask(site.admin, conversation.id, ask)
    office.find(conversationId=str(conversation.id), state="idle")

    monkeypatch.setattr(presence, "now", lambda: now() + timedelta(minutes=61))
    assert office.afresh() == []


def test_runs_and_subagents_refuse_chat_and_a_run_can_be_stopped(site, gate, look_on):
    add_agent(site, "boss", ["pondering"], [add_agent(site, "expert", ["pondering"])])
    site.model.script(delegate("expert"), call("ponder", topic="tides"))
    office, run = look_on(), in_background(site, "boss", "Go")
    expert, boss = office.find(method="ponder"), office.find(agent="boss")

    for kind, employee in (("chat_send", boss), ("chat_send", expert), ("close", expert)):
        office.send(kind, employee, prompt="Hello")
        assert office.next("error")["empId"] == employee["empId"]
    assert site.core.runs.get(site.admin, run.id).status == "running"
    office.send("close", boss)
    office.see_off(boss)
    assert site.core.runs.get(site.admin, run.id).status == "cancelled"


def test_what_waits_for_approval_says_so(site, look_on):
    @tool(scope="post", destructive=True)
    def send() -> str:
        """Send it."""
        return "Sent."

    site.add_tools(send)
    site.add_agent("sender", allowedToolScopeIds=["post"])
    site.model.script(call("send"))
    site.run("sender", "Send it")
    assert "send" in look_on().find(state="waiting")["detail"]


def test_users_see_only_what_they_may(site, gate, look_on):
    site.add_user("ann", content_roots=["/news", "/hr"])
    site.add_user("bob")
    site.model.respond(lambda request: call("ponder", topic="wages"))
    hers, his, admins, narrowed = look_on("ann"), look_on("bob"), look_on(), look_on(scopes=["chat"])
    hers.send("chat_send", hers.find(kind="idle"), prompt="Private", agent="thinker")
    employee = hers.find(method="ponder")

    overseen = admins.find(method="ponder")
    assert (overseen["kind"], overseen["user"], overseen["conversationId"]) == ("stateless", "ann", None)
    assert (his.afresh(), narrowed.afresh()) == ([], [])
    for onlooker in (his, admins):
        for kind in ("watch", "chat_send", "stop", "close"):
            onlooker.send(kind, {"empId": employee["conversationId"]}, prompt="Hello")
            assert onlooker.next("error")["code"] == "not_found"
    his.send("stop", overseen)
    his.next("error")
    assert not [frame for frame in his.frames + admins.frames if frame["type"] == "chat"]

    site.core.accounts.groups.change(site.admin, "ann", {"contentRoots": ["/news"]})
    assert hers.afresh() == []


def test_a_viewer_may_look_but_not_chat(site, look_on):
    site.add_user("vera", role="viewer")
    office = look_on("vera")
    office.send("chat_send", office.find(kind="idle"), prompt="Hi")
    assert "viewers only read" in office.next("error")["message"]


def activity_of(site):
    core = site.core
    return service.Activity(core.database, core.chats, core.runs, core.inquiries.sessions, lambda: site.admin)


def test_a_long_queue_crowds_out_no_one_who_works_or_waits(any_site, monkeypatch):
    monkeypatch.setattr(service, "MAX_RUNS", 3)
    activity, at_work = activity_of(any_site), any_site.start("assistant", "At work")
    with any_site.core.database.write() as uow:
        transition(uow, at_work, RunStatus.RUNNING)
    any_site.add_workflow(lambda flow: flow.ask("name", "Who?"))
    any_site.run("flow", "Waiting")
    for number in range(4):
        any_site.start("assistant", f"Job {number}")
        activity.look()

    for each in (activity, activity_of(any_site)):
        assert [seen.title for seen in each.look()] == ["At work", "Waiting", "Job 3"]


def test_it_reads_either_database(any_site):
    any_site.model.script("Hello.")
    waiting = any_site.start("assistant", "Later")
    activity = activity_of(any_site)
    conversation_id = activity.say(None, "assistant", "Hi")
    until(lambda: [each.state for each in activity.look()] == ["idle", "queued"])

    activity.close(conversation_id)
    assert [each.id for each in activity.look()] == [str(waiting.id)]
