import pytest
from telethon import types

from copydesk import ModelError, tool
from copydesk.inquiries import sessions
from copydesk.testing import call
from copydesk_plugins.telegram import answering, backlog, wording
from support.channels import running
from support.services import until
from support.site import Desk
from support.telegram import BOT

OPEN = BOT | {"user": "guest", "allowedUsers": "@ann"}


def last_questions(site):
    return [each.text for each in site.model.requests[-1].messages if each.role == "user"]


def add_sender(site):
    @tool(scope="post", destructive=True)
    def send() -> str:
        """Send it."""
        return "Sent."

    site.add_tools(send)
    return {"allowedToolScopeIds": ["post"]}


def run_in(notice):
    return {"id": notice.rpartition("/runs/")[2]}


def test_each_person_has_a_conversation_of_their_own(site, telegram, bot, ann, bob):
    assert [ann.asks("One"), bob.asks("Two"), ann.asks("/hours")] == ["Re: One", "Re: Two", "Re: /hours"]
    assert last_questions(site) == ["One", "/hours"]
    assert any("on Telegram" in each.text for each in site.model.requests[-1].messages)
    assert {each.peer.user_id for each in telegram.asked("SetTyping")} == {ann.id, bob.id}


def test_a_person_is_answered_in_order_and_holds_up_nobody_else(bot, slow, ann, bob):
    slow.hold(ann)
    for text in "abc":
        ann.says(text)
    assert (bob.asks("Hi"), ann.received) == ("Re: Hi", [])
    slow.release()
    assert [ann.hears() for _ in range(4)] == ["Re: slow", "Re: a", "Re: b", "Re: c"]


def test_only_so_many_turns_are_taken_at_once(site, telegram, bot, desk, slow):
    people = [telegram.person() for _ in range(answering.TURNS_AT_ONCE + 2)]
    desk.configure({"allowedUsers": [str(each.id) for each in people]})
    for each in people:
        each.says("slow")
    until(lambda: len({each.peer.user_id for each in telegram.asked("SetTyping")}) == len(people))
    until(lambda: len(slow.held) >= answering.TURNS_AT_ONCE)
    telegram.settle(site)
    assert len(slow.held) == answering.TURNS_AT_ONCE
    slow.release()
    assert {each.hears() for each in people} == {"Re: slow"}


def test_each_flood_is_cut_short_with_one_notice(site, telegram, bot, slow, ann, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_WAITING", 2)
    for _ in range(2):
        slow.hold(ann)
        for number in range(30):
            ann.says(f"#{number}")
        telegram.settle(site)
        assert ann.hears() == wording.TOO_MANY
        slow.release()
        assert [ann.hears() for _ in range(3)] == ["Re: slow", "Re: #0", "Re: #1"]


def test_new_begins_anew_and_start_only_greets(site, bot, ann):
    ann.asks("One")
    assert ann.asks("/start") == ann.asks("/start from-a-link") == wording.welcome(ann.id)
    ann.asks("Two")
    assert last_questions(site) == ["One", "Two"]

    assert ann.asks("/NEW@desk_bot") == wording.BEGUN_ANEW
    assert (ann.asks("Three"), last_questions(site)) == ("Re: Three", ["Three"])


def test_stop_ends_the_reply_and_drops_what_waits_but_keeps_the_conversation(site, telegram, bot, slow, ann):
    ann.asks("One")
    slow.hold(ann)
    ann.says("Never mind")
    ann.says("/stop")
    telegram.settle(site)
    slow.release()

    assert (ann.hears(), ann.asks("Two")) == (wording.STOPPED, "Re: Two")
    assert last_questions(site)[0] == "One"
    assert "Never mind" not in last_questions(site)


def test_a_turn_is_cancelled_when_its_person_is_disallowed(site, bot, command, ann, monkeypatch):
    monkeypatch.setattr(answering, "TYPING_SECONDS", 0.02)
    calls = []
    monkeypatch.setattr(site.model, "chat", lambda _, call: calls.append(call) or call.cancellation.sleep(60))
    ann.says("Hello")
    until(lambda: calls)
    command("disallow @ann")
    until(lambda: calls[0].cancellation.requested, 30)


def test_an_expired_session_begins_anew(site, bot, ann, monkeypatch):
    ann.asks("One")
    real = sessions.now
    with monkeypatch.context() as later:
        later.setattr(sessions, "now", lambda: real() + 2 * sessions.IDLE_LIMIT)
        site.core.inquiries.sessions.tidy()

    assert (ann.asks("Two"), ann.hears(), last_questions(site)) == (wording.EXPIRED, "Re: Two", ["Two"])


def test_a_conversation_outlasts_a_restart_and_what_came_meanwhile_is_answered_once(tmp_path, telegram, ann):
    with Desk(tmp_path) as site:
        site.add_user("guest")
        site.model.script("First.")
        with running(site, "telegram", **OPEN):
            ann.asks("One")
            telegram.until_idle()
    ann.says("Two")
    with Desk(tmp_path) as site:
        site.model.script("Second.")
        with running(site, "telegram"):
            assert ann.hears() == "Second."
            telegram.until_idle()
        assert (last_questions(site), len(site.model.requests)) == (["One", "Two"], 1)


def test_a_stop_cancels_the_turn_tells_the_person_and_frees_all(site, telegram, ann, monkeypatch):
    calls = []
    monkeypatch.setattr(site.model, "chat", lambda _, call: calls.append(call) or call.cancellation.sleep(60))
    with running(site, "telegram", **OPEN):
        ann.says("Hello")
        until(lambda: calls)
    assert (ann.texts, calls[0].cancellation.requested, telegram.senders) == (
        [wording.INTERRUPTED],
        True,
        set(),
    )


def test_markdown_arrives_as_entities_in_pieces_and_without_previews(site, bot, ann):
    site.model.script("**" + "Open 🕘 late. " * 400 + "Yes** [see](https://example.com/a)")
    ann.says("Hours?")
    first, second = ann.gets(), ann.gets()

    assert f"{first.text} {second.text}" == "Open 🕘 late. " * 400 + "Yes see (https://example.com/a)"
    assert [type(each) for each in first.entities + second.entities] == [types.MessageEntityBold] * 2
    assert (first.has_preview, second.has_preview) == (False, False)


@pytest.mark.parametrize(
    ("reply", "told"),
    [(ModelError("The model is *away*."), "The model is *away*."), ("[]()", wording.NOTHING_SAID)],
)
def test_a_turn_without_words_is_explained(site, bot, ann, reply, told):
    site.model.script(reply)
    assert told in ann.asks("Hello")
    assert ann.asks("Again") == "Re: Again"


def test_a_fault_in_copydesk_is_logged_and_not_shown(site, bot, ann, monkeypatch, caplog):
    with monkeypatch.context() as broken:
        broken.setattr(site.core.inquiries, "accept", lambda *_: 1 / 0)
        assert ann.asks("Hello") == wording.FAILED
    assert (ann.asks("Again"), "ZeroDivisionError" in caplog.text) == ("Re: Again", True)


def test_changes_wait_for_review(site, bot, ann):
    site.add_page("/hours", title="Hours")
    site.model.script(call("set_field", path="/hours", field="title", value="Open"), "Retitled.")
    assert ann.asks("Retitle it") == "Retitled."
    assert ann.hears().startswith(f"Review the changes: {site.core.config.origin}/change-sets/")
    assert site.page("/hours").title == "Hours"


def test_a_workflows_question_is_answered_by_the_next_message(site, bot, desk, ann):
    site.add_workflow(lambda flow: f"You said {flow.ask('sure', 'Are you sure?', ['yes', 'no'])}.")
    desk.configure({"agent": "flow"})
    assert ann.asks("Go") == "Are you sure?\nAnswer with one of: yes, no"
    assert "one of: yes, no" in ann.asks("Perhaps")
    assert ann.asks("Yes") == "You said yes."


def test_the_rest_of_a_reply_follows_its_approval_also_after_a_restart(site, telegram, ann):
    site.add_agent("sender", **add_sender(site))
    site.model.script(call("send"), "One is out.", call("send"), "Two is out.")
    with running(site, "telegram", **OPEN, agent="sender"):
        notice = ann.asks("Send one")
        assert "backoffice" in notice
        assert "waits for an answer" in ann.asks("approve")
        site.answer(run_in(notice), "approve")
        assert ann.hears() == "One is out."
        notice = ann.asks("Send two")

    site.answer(run_in(notice), "approve")
    with running(site, "telegram"):
        until(lambda: "Two is out." in ann.texts)
        telegram.until_idle()
    assert (ann.texts.count("One is out."), ann.texts.count("Two is out.")) == (1, 1)


def test_stop_withdraws_what_waits_for_approval(site, telegram, bot, desk, ann):
    site.add_agent("sender", **add_sender(site))
    desk.configure({"agent": "sender"})
    site.model.script(call("send"))
    ann.asks("Send it")
    assert (ann.asks("/stop"), ann.asks("Hello")) == (wording.STOPPED, "Re: Hello")
    telegram.until_idle()
