"""A subagent never does more than its parent, or its user."""

from uuid import UUID

import pytest

from copydesk import Conflict, Message, ModelError, ToolContext, tool
from copydesk.agents.access import Place
from copydesk.runs.run import RunRequest, Turn
from copydesk.testing import call
from support import chatting
from support.delegating import CONTENT, add_agent, configure, delegate, heard_by, requests_of, tools_of
from support.site import Desk, kind_named, offering

WRITE = call("set_field", path="/a", field="title", value="New")


def add_team(site, chief=CONTENT, helper=CONTENT, **fields):
    site.add_page("/a", title="A")
    add_agent(site, "chief", chief, [add_agent(site, "helper", helper, **fields)])


def test_it_has_only_the_tools_that_both_have_and_access_says_so(site):
    add_team(site, chief=["content-read", "search"])
    site.model.script(delegate("helper"), WRITE, "No.", "No.")
    assert site.run("chief", "Go")["changeSetId"] is None
    assert "no tool 'set_field'" in heard_by(site, "helper")
    offered = tools_of(site, "helper")
    assert offered & {"get_content", "search_content", "set_field"} == {"get_content"}
    (explained,) = site.core.agents.access(site.admin, "chief", Place()).subagents
    assert set(explained.tool_ids) - offered == {"list_context_resources", "get_context_resource"}


def test_a_denial_in_the_first_agent_holds_two_levels_down(site):
    editor = site.add_user("ed", content_roots=["/"])
    add_team(site)
    configure(site, "helper", subagentIds=[add_agent(site, "junior")])
    configure(
        site, "chief", userGroupPermissions={str(editor.group_ids[0]): {"deniedToolIds": ["set_field"]}}
    )
    site.model.script(delegate("helper"), delegate("junior"), *["Ok"] * 3)
    site.finish(site.start("chief", "Go", editor))
    assert tools_of(site, "junior") & {"set_field", "replace_text"} == {"replace_text"}


@pytest.mark.parametrize(
    "withdraw",
    [
        lambda site: configure(site, "chief", allowedToolScopeIds=[]),
        lambda site: configure(site, "helper", allowedToolScopeIds=[]),
        lambda site: configure(site, "chief", subagentIds=[]),
        lambda site: site.change("agent", "helper", isActive=False),
    ],
)
def test_what_is_withdrawn_while_it_works_is_refused_when_called(site, withdraw):
    add_team(site)
    site.model.script(delegate("helper"))
    site.model.respond(lambda r: "Ok" if r.messages[-1].role == "tool" else (withdraw(site), WRITE)[1])
    assert site.run("chief", "Go")["changeSetId"] is None
    assert "no longer use set_field" in heard_by(site, "helper")


def test_a_turns_narrowing_holds_for_it(site):
    add_team(site)

    def ask(*only):
        turn = Turn(messages=[Message("user", "Go")], only_tools=list(only))
        site.core.turns.carry_out(
            site.core.turns.begin(site.admin, RunRequest(agent="chief", prompt="Go"), turn)
        )

    site.model.script(delegate("helper"), "Ok", "Ok", "Ok")
    ask("delegate", "get_content")
    assert tools_of(site, "helper") == {"get_content"}
    ask("get_content")
    assert tools_of(site, "chief") == {"get_content"}


def test_the_user_must_be_allowed_it_and_it_reaches_only_their_pages(site):
    insider, outsider = site.add_user("in", content_roots=["/news"]), site.add_user("out")
    add_team(site, groupIds=[str(insider.group_ids[0])])
    site.model.script(delegate("helper"), "No.", delegate("helper"), WRITE, "No.", "No.")
    site.finish(site.start("chief", "Go", outsider))
    assert (requests_of(site, "helper"), "delegate" in tools_of(site, "chief")) == ([], False)
    (explained,) = site.core.agents.access(outsider, "chief", Place()).subagents
    assert (explained.allowed, explained.tool_ids) == (False, [])
    assert site.finish(site.start("chief", "Go", insider))["changeSetId"] is None
    assert "no page at /a" in heard_by(site, "helper")


def test_a_member_does_not_learn_of_a_subagent_that_is_closed_to_them(site):
    add_team(site)
    site.change("agent", "chief", openToMembers=True)
    assert site.core.agents.access(site.add_user("m", "member"), "chief", Place()).subagents == []


@pytest.mark.parametrize("guarded", ["chief", "helper"])
def test_the_guardrails_of_both_screen_what_it_reads_and_writes(site, guarded):
    add_team(site)
    site.edit("/a", body="The code is swordfish")
    site.guard(("PreGenerate", "Redact", "swordfish"), ("PostGenerate", "Block", "New"), agent=guarded)
    site.model.script(delegate("helper"), call("get_content", path="/a"), WRITE, "Ok", "Ok")
    assert site.run("chief", "Go")["changeSetId"] is None
    assert "swordfish" not in repr(site.model.requests)
    assert "blocked" in heard_by(site, "helper")


def add_profile(site, alias, **settings):
    default = site.core.definitions.get(site.admin, kind_named("profile"), "default").document()
    fields = {key: default[key] for key in ("capability", "connectionId", "model")}
    return site.define("profile", alias, settings={"$type": "chat", **settings}, **fields)


def test_the_parents_anonymisation_holds_on_the_subagents_own_profile(site):
    add_team(site, profileId=add_profile(site, "open"))
    site.change("agent", "chief", profileId=add_profile(site, "discreet", anonymise={}))
    site.edit("/a", body="Write to ann@example.org")
    site.model.script(delegate("helper"), call("get_content", path="/a"), "Ok", "Ok")
    site.run("chief", "Go")
    assert "Write to" in heard_by(site, "helper")
    assert "ann@example.org" not in repr(site.model.requests)
    assert site.audited("model")[1].profile_alias == "open"


def test_without_a_profile_it_stays_on_its_parents_model(site):
    add_team(site)
    site.change("agent", "chief", profileId=add_profile(site, "local"))
    site.model.script(delegate("helper"), "Ok", "Ok")
    site.run("chief", "Go")
    assert {each.profile_alias for each in site.audited("model")} == {"local"}


@pytest.mark.parametrize("holder", ["chief", "helper"])
@pytest.mark.parametrize("budget", ["budget", "runBudget"])
def test_what_it_spends_counts_in_the_budgets_of_both_and_it_goes_on_when_raised(any_site, holder, budget):
    site = any_site
    add_team(site)
    site.change("agent", holder, **{budget: {"tokens": 20_000}})
    costly = call("set_field", path="/a", field="body", value="word " * 20_000)
    site.model.script(delegate("helper"), costly, "Ok", "Done.")
    run = site.run("chief", "Go")
    assert (run["status"], len(site.model.requests)) == ("waiting", 2)
    assert repr(holder) in run["waiting"]["text"]
    site.change("agent", holder, **{budget: None})
    run = site.finish(site.core.runs.resume(site.admin, UUID(run["id"])))
    assert (run["output"], len(site.model.requests), len(site.changes(run["changeSetId"]))) == ("Done.", 4, 1)


def test_its_budget_for_a_run_does_not_count_what_its_parent_spends(site):
    add_team(site, runBudget={"tokens": 5000})
    site.model.script(delegate("helper"), "Ok", "Done.")
    assert site.run("chief", "word " * 20_000)["output"] == "Done."


def test_it_waits_for_approval_through_a_restart_and_the_tool_runs_once_as_the_user(tmp_path, database_url):
    sent = []

    @tool(scope="content-write", destructive=True)
    def send_mail(context: ToolContext) -> str:
        """Send the pages that the user reaches."""
        sent.append(context.content.titles())
        return "Sent."

    def open_site():
        return Desk(tmp_path / "home", plugins=[offering(tools=[send_mail])], database_url=database_url)

    with open_site() as site:
        add_team(site)
        site.add_page("/hr")
        configure(site, "helper", subagentIds=[add_agent(site, "junior")])
        editor = site.add_user("ed", content_roots=["/a"])
        site.model.script(delegate("helper"), WRITE, delegate("junior"), call("send_mail"))
        run = site.finish(site.start("chief", "Go", editor))
    assert (run["waiting"]["text"], sent) == (
        "May the subagent 'junior' run send_mail? It cannot be undone.",
        [],
    )

    with open_site() as site:
        site.model.script("Mailed.", "Passed on.", "Done.")
        approval = (site.admin, UUID(run["id"]), "approve", run["waiting"]["name"])
        queued = site.core.runs.answer(*approval)
        with pytest.raises(Conflict, match="not open"):
            site.core.runs.answer(*approval)
        run = site.finish(queued)
        assert (run["output"], sent) == ("Done.", [{"/a": "New"}])
        assert [request.messages[-1].text for request in site.model.requests] == [
            "Sent.",
            "Mailed.",
            "Passed on.",
        ]
        assert [change.after for change in site.changes(run["changeSetId"])] == ["New"]
        assert {(entry.user_name, entry.status) for entry in site.audited("tool")} == {("ed", "Succeeded")}
        types = [event.type for event in site.events(run)]
        assert [types.count(each) for each in ("tool.call", "subagent.start", "subagent.end")] == [1, 2, 2]


def test_an_approved_call_is_not_repeated_after_a_crash(site):
    add_team(site)
    sent = chatting.add_mailer(site)
    site.model.script(delegate("helper"), call("send_mail", to="ann"))
    run = site.run("chief", "Go")
    queued = site.core.runs.answer(site.admin, UUID(run["id"]), "approve", run["waiting"]["name"])

    def die(request):
        raise KeyboardInterrupt

    site.model.respond(die)
    with pytest.raises(KeyboardInterrupt):
        site.finish(queued)
    site.model.script(ModelError("Down."), "Done.")
    assert (site.finish(queued)["output"], sent) == ("Done.", ["ann"])
    assert "already called send_mail" in heard_by(site, "chief")


def test_an_approval_is_void_once_the_subagent_has_been_withdrawn(site):
    add_team(site)
    sent = chatting.add_mailer(site)
    site.model.script(delegate("helper"), WRITE, call("send_mail", to="ann"), "Sorry.")
    run = site.run("chief", "Go")
    configure(site, "chief", subagentIds=[])
    run = site.answer(run, "approve")
    assert (run["output"], run["changeSetId"], sent) == ("Sorry.", None, [])


def test_a_chat_turn_asks_for_its_approval_and_goes_on(site):
    add_team(site)
    sent = chatting.add_mailer(site)
    site.model.script(delegate("helper"), call("send_mail", to="ann"), "Mailed.", "Done.")
    conversation = chatting.ask(site, "Go", agent="chief")
    site.core.chats.answer(
        site.admin, conversation, chatting.latest(site, conversation).run.waiting.name, "approve"
    )
    (only,) = chatting.latest(site, conversation).reply.calls
    assert (only.name, only.was_approved, only.result, sent) == ("delegate", True, "Mailed.", ["ann"])
