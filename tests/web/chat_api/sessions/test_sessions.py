import dataclasses
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import UUID

import openai
import pytest

from copydesk import ModelError
from copydesk.cancellation import Cancellation
from copydesk.conversations.asking import Ask
from copydesk.inquiries import queueing, sessions
from copydesk.inquiries.inquiry import Inquiry
from copydesk.inquiries.telling import Links
from copydesk.providers.chat import ChatReply, Message
from copydesk.runs.run import Event, RunStatus, Turn
from copydesk.runs.transitions import transition
from copydesk.testing import call
from copydesk.values import now
from support.chat_api import ask
from support.chatting import latest
from support.services import until
from support.sessions import (
    Chat,
    control,
    conversations,
    ended,
    leave_idle,
    read_page,
    retitle,
    seen,
    state,
    told,
    user,
)
from support.site import Desk

WEATHER = {"type": "function", "function": {"name": "weather"}}


def inquiry(text, **options):
    return Inquiry(agent="assistant", turn=Turn(messages=[Message("user", text)]), **options)


def answered(site, accepted):
    return site.core.inquiries.answer(accepted, Links("http://localhost"), Cancellation())


def test_a_session_keeps_its_history_with_calls_and_results(site, session, say):
    site.model.script(read_page(), "It is about hours.")
    assert say("What is /hours?").session_id == session
    assert session.startswith("sess-")
    say("Thanks")
    question, called, result, *rest = seen(site)
    assert (question, called, rest) == ("What is /hours?", "get_content", ["It is about hours.", "Thanks"])
    assert "Opening hours" in result


def test_the_model_sees_nothing_twice_of_a_whole_transcript(site, client, session, say):
    chat = Chat(client, session_id=session)
    chat.say("One")
    chat.say("Two")
    say("Three")
    assert seen(site) == ["One", "Reply 1", "Two", "Reply 2", "Three"]


def test_an_empty_session_takes_a_transcript_as_its_history(site, say):
    say("One", {"role": "assistant", "content": "From elsewhere"}, "Two", "and three")
    say("Four")
    assert seen(site) == ["One", "From elsewhere", "Two\n\nand three", "Reply 1", "Four"]


@pytest.mark.parametrize("ending", [[], [" "]])
def test_a_transcript_must_end_in_something_new(site, say, ending):
    say("One")
    with pytest.raises(openai.BadRequestError, match="End with a message from the user"):
        say("One", {"role": "assistant", "content": "Reply 1"}, *ending)


def test_a_system_message_holds_until_another_comes(site, say):
    say({"role": "system", "content": "Be terse."}, "One")
    say("Two")
    assert "Be terse." in told(site)
    say({"role": "system", "content": "Be florid."}, "Three")
    assert "Be florid." in told(site)
    assert "Be terse." not in told(site)


def test_turns_share_a_change_set_and_read_its_edits(site, say):
    site.model.script(retitle("Open very late"), "Done.", read_page(), retitle("Open late"), "Shorter.")
    first, second = say("Retitle it"), say("Now shorten it")
    assert "Open very late" in seen(site)[-3]
    assert first.change_set["id"] == second.change_set["id"]
    [change] = site.changes(first.change_set["id"])
    assert (change.before, change.after) == ("Opening hours", "Open late")

    site.sets.reject(site.admin, UUID(first.change_set["id"]))
    site.model.script(retitle("Hours"), "Done.")
    assert say("Try again").change_set["id"] != first.change_set["id"]
    assert "have since been rejected" in told(site)


def test_a_session_exists_only_for_its_user(site, openai_for, client):
    site.add_user("ann")
    hers = control(openai_for("ann"), create=True)["session_id"]
    for session_id in hers, "sess-" + "0" * 32, "nonsense":
        with pytest.raises(openai.NotFoundError, match="You have no session"):
            ask(client, "Hello", extra_body={"session_id": session_id})
        with pytest.raises(openai.NotFoundError):
            state(client, session_id)
        for change in {"reset_history": True}, {"close": True}:
            with pytest.raises(openai.NotFoundError):
                control(client, session_id=session_id, **change)
    assert not site.model.requests


def test_a_session_is_shared_with_another_process(site, database_url, session, say):
    say("One")
    with Desk(site.core.config.home, database_url=database_url) as other:
        other.model.script("Elsewhere")
        answered(other, other.core.inquiries.accept(other.admin, inquiry("Two", session_id=session)))
    say("Three")
    assert seen(site) == ["One", "Reply 1", "Two", "Elsewhere", "Three"]


def test_a_channel_begins_a_session_with_its_first_question(site, say):
    answer = answered(site, site.core.inquiries.accept(site.admin, inquiry("One", begins_session=True)))
    say("Two", session_id=answer.session_id)
    assert seen(site) == ["One", "Reply 1", "Two"]


def test_requests_at_once_take_turns(site, say):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(say, "ABCD"))
    assert [len(request.messages) for request in site.model.requests] == [2, 4, 6, 8]
    assert seen(site)[1::2] == ["Reply 1", "Reply 2", "Reply 3"]


@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
def test_a_turn_that_ends_while_the_next_waits_for_its_lock_is_recorded_whole(site, session, say):
    def is_waited_for():
        with site.core.database.transaction(writing=False) as connection:
            return connection.exec_driver_sql("SELECT count(*) FROM pg_locks WHERE NOT granted").scalar()

    run = site.core.inquiries.accept(site.admin, inquiry("One", session_id=session)).run
    with ThreadPoolExecutor(1) as pool, site.core.database.write() as uow:
        transition(uow, run, RunStatus.COMPLETED, output="Read.")
        called = Event("tool.call", {"id": "a", "name": "get_content", "arguments": "{}"})
        uow.runs.add_events(
            run.id, [called, Event("tool.result", {"id": "a", "text": "Page", "failed": False})]
        )
        pool.submit(say, "Two")
        until(is_waited_for)
    assert seen(site) == ["One", "get_content", "Page", "Read.", "Two"]


def test_a_request_waits_only_so_long(site, session, say, monkeypatch):
    monkeypatch.setattr(queueing, "PATIENCE_SECONDS", 0.1)
    first = site.core.inquiries.accept(site.admin, inquiry("One", session_id=session))
    with pytest.raises(openai.RateLimitError) as refusal:
        say("Too soon")
    assert (refusal.value.code, refusal.value.response.headers["Retry-After"]) == ("session_busy", "5")
    answered(site, first)
    say("Two")
    assert seen(site) == ["One", "Reply 1", "Two"]


def test_a_turn_whose_process_died_does_not_lock_the_session(site, session, say):
    run = site.core.inquiries.accept(site.admin, inquiry("Lost", session_id=session)).run
    with site.core.database.write() as uow:
        uow.runs.save(dataclasses.replace(run, attended_until=now() - timedelta(seconds=1)))
    say("Again")
    assert seen(site) == ["Again"]
    assert site.core.runs.get(site.admin, run.id).error.code == "crashed"


def test_a_question_that_failed_is_seen_once_when_it_is_sent_again(site, client, session):
    chat = Chat(client, session_id=session)
    chat.say("One")
    site.model.script(ModelError("Down."))
    with pytest.raises(openai.InternalServerError):
        chat.say("Two")
    chat.say("Hello?")
    assert conversations(site) == [["One", "Reply 1", "Two\n\nHello?", "Reply 2"]]
    assert seen(site) == ["One", "Reply 1", "Two", "Hello?"]


def test_a_reply_cut_off_at_the_clients_limit_can_be_continued(site, say):
    for text in "Once upon", "a time":
        site.model.script(ChatReply(message=Message("assistant", text), finish_reason="length"))
        assert say("Go on", max_tokens=2).choices[0].finish_reason == "length"
    say("Go on")
    assert [text.partition("\n")[0] for text in seen(site)] == [
        "Go on",
        "Once upon",
        "Go on",
        "a time",
        "Go on",
    ]


@pytest.mark.parametrize("is_whole", [False, True])
def test_the_result_of_a_clients_tool_continues_the_turn(site, say, is_whole):
    asking = Message("assistant", "I will look.", tool_calls=(call("weather"),))
    site.model.script(read_page(), ChatReply(message=asking, finish_reason="stop"))
    message = say("Is it dry?", tools=[WEATHER]).choices[0].message
    result = {"role": "tool", "tool_call_id": message.tool_calls[0].id, "content": "Rain"}
    before = [user("Is it dry?"), message.model_dump(exclude_none=True)] if is_whole else []
    say(*before, result, tools=[WEATHER])
    assert seen(site)[3:] == ["I will look.weather", "Rain"]
    say("Thanks")
    assert seen(site)[3:] == ["I will look.weather", "Rain", "Reply 1", "Thanks"]
    with pytest.raises(openai.BadRequestError, match="a call that has none yet"):
        say(result)


def test_a_long_exchange_of_tool_results_keeps_its_question(site, say, monkeypatch):
    monkeypatch.setattr("copydesk.conversations.recalling.MAX_RECALLED_TURNS", 2)
    site.model.respond(lambda request: call("weather"))
    reply = say("Watch the sky", tools=[WEATHER])
    for _ in range(3):
        call_id = reply.choices[0].message.tool_calls[0].id
        reply = say({"role": "tool", "tool_call_id": call_id, "content": "Rain"}, tools=[WEATHER])
    assert seen(site) == ["Watch the sky", *["weather", "Rain"] * 3]


@pytest.mark.parametrize("acts", [False, True])
def test_a_regenerated_reply_takes_the_place_of_the_first(site, client, session, say, acts):
    chat = Chat(client, session_id=session)
    chat.say("One")
    site.model.script(*[read_page()] * acts, "Poor")
    chat.say("Two")
    assert chat.back_to(3).send().session_id == session
    say("Three")
    assert seen(site) == ["One", "Reply 1", "Two", "Reply 2", "Three"]
    assert len(conversations(site)) - 1 == len(ended(site)) == acts


def test_a_turn_that_is_approved_in_the_backoffice_joins_the_history(site, say, mails):
    site.model.script(call("send_mail"), "I sent it.")
    waiting = say("Mail Ann")
    with pytest.raises(openai.ConflictError, match=f"/runs/{waiting.run_id}"):
        say("Well?")
    site.answer({"id": waiting.run_id}, "approve")
    say("Well?")
    assert seen(site) == ["Mail Ann", "send_mail", "Sent at noon.", "I sent it.", "Well?"]
    assert mails == ["mail"]


def test_history_is_hidden_once_its_user_no_longer_reaches_what_it_read(site, openai_for):
    site.add_user("ann", content_roots=["/"])
    client = openai_for("ann")
    extras = {"session_id": control(client, create=True)["session_id"]}
    site.model.script(read_page())
    ask(client, "Read /hours", extra_body=extras)
    site.core.accounts.groups.change(site.admin, "ann", {"contentRoots": ["/news"]})
    [warning] = ask(client, "What was it?", extra_body=extras).warnings
    assert (seen(site), "no longer reach" in warning) == (["What was it?"], True)


def test_questions_that_are_no_longer_recalled_are_warned_of(site, say, monkeypatch):
    monkeypatch.setattr("copydesk.conversations.recalling.MAX_RECALLED_TURNS", 2)
    assert not any(hasattr(say(text), "warnings") for text in ("One", "Two", "Three"))
    warning = "The model saw only the last 2 questions before this one."
    assert say("Four").warnings == [warning]
    assert seen(site) == ["Two", "Reply 2", "Three", "Reply 3", "Four"]
    [kept] = site.core.conversations.listing(site.admin).items
    site.core.chats.ask(site.admin, kept.id, Ask(agent="assistant", text="Five"))
    assert latest(site, kept.id).reply.parts[0].text == warning


def test_the_backoffice_goes_on_with_the_same_conversation_and_change_set(site, say):
    site.model.script(retitle("Open very late"), "Done.", retitle("Open late"), "Shorter.")
    first = say("Retitle it")
    [kept] = site.core.conversations.listing(site.admin).items
    assert kept.title == "Retitle it"
    site.core.chats.ask(site.admin, kept.id, Ask(agent="assistant", text="Shorten it"))
    say("Thanks")
    assert seen(site)[-2:] == ["Shorter.", "Thanks"]
    assert [change.after for change in site.changes(first.change_set["id"])] == ["Open late"]


def test_a_session_whose_conversation_was_deleted_starts_afresh(site, say):
    say("Secret")
    site.core.conversations.delete(site.admin, site.core.conversations.listing(site.admin).items[0].id)
    say("Hello")
    assert conversations(site) == [["Hello", "Reply 2"]]


@pytest.mark.parametrize("end", ["idle", "reset_history", "close"])
def test_a_conversation_that_ends_is_announced_once_and_kept(site, client, session, say, end):
    say("One")
    [kept] = site.core.conversations.listing(site.admin).items
    if end == "idle":
        leave_idle(site, session)
    else:
        control(client, session_id=session, **{end: True})
    if end == "reset_history":
        say("Two")
        assert seen(site) == ["Two"]
    else:
        with pytest.raises(openai.NotFoundError):
            say("Two")
    site.core.inquiries.sessions.tidy()
    site.core.inquiries.sessions.tidy()
    assert ended(site) == [{"conversationId": str(kept.id), "userId": str(site.admin.id)}]
    assert conversations(site)[0] == ["One", "Reply 1"]


def test_use_keeps_a_session_alive_and_so_does_a_long_turn(site, session, say):
    for _ in range(2):
        leave_idle(site, session, timedelta(minutes=59))
        say("Still here")
    slow = site.core.inquiries.accept(site.admin, inquiry("Slowly", session_id=session))
    leave_idle(site, session)
    site.core.inquiries.sessions.tidy()
    answered(site, slow)
    assert say("And now").session_id == session


def test_a_reset_stops_the_turn_under_way(site, client, session, say):
    begun, may_end = threading.Event(), threading.Event()
    site.model.respond(lambda request: (begun.set(), may_end.wait(60), "Late")[-1])
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(say, "One")
        assert begun.wait(60)
        control(client, session_id=session, reset_history=True)
        may_end.set()
        assert isinstance(first.exception(), openai.ConflictError)
    say("Two")
    assert seen(site) == ["Two"]


def test_a_user_keeps_only_their_latest_sessions(site, client, session, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_SESSIONS_OF_A_USER", 1)
    newer = control(client, create=True)["session_id"]
    site.core.inquiries.sessions.tidy()
    assert state(client, newer)["capabilities"]["sessions"] == 1
    with pytest.raises(openai.NotFoundError):
        state(client, session)
    assert ended(site) == []
