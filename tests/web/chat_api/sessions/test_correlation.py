import json

import openai
import pytest
import sqlalchemy as sa

from copydesk import ModelError
from copydesk.inquiries import sessions
from copydesk.inquiries.session import IDLE_LIMIT
from copydesk.testing import call
from copydesk.values import now
from copydesk_persistence.tables.sessions import transcript_marks
from support.chat_api import ask
from support.sessions import Chat, control, conversations, leave_idle, read_page, retitle, seen, told, user

WEATHER = {"type": "function", "function": {"name": "weather"}}


def marks(site):
    with site.core.database.transaction(writing=False) as connection:
        return len(connection.execute(transcript_marks.select()).all())


def test_a_resent_transcript_stays_one_conversation_and_one_change_set(site, client):
    site.model.script(retitle("Open very late"), "Done.", read_page(), retitle("Open late"), "Shorter.")
    chat = Chat(client)
    first = chat.say("Retitle it")
    assert not hasattr(first, "session_id")
    assert conversations(site) == []
    second = chat.say("Now shorten it")
    assert "Open very late" in seen(site)[-3]
    assert first.change_set["id"] == second.change_set["id"]
    assert chat.say("Thanks").session_id == second.session_id
    assert seen(site) == ["Retitle it", "Done.", "Now shorten it", "Shorter.", "Thanks"]
    [kept] = conversations(site)
    assert (kept[0], kept[3:5], kept[-2:]) == (
        "Retitle it",
        ["Done.", "Now shorten it"],
        ["Thanks", "Reply 1"],
    )


def test_a_first_request_costs_one_statement(site, client):
    statements = []
    sa.event.listen(
        site.core.database.sql, "before_cursor_execute", lambda *facts: statements.append(facts[2])
    )
    ask(client, "Hello")
    tables = ("transcript_marks", "chat_sessions", "conversations", "uploads")
    [statement] = [each for each in statements if any(table in each for table in tables)]
    assert statement.startswith("INSERT INTO transcript_marks")


def test_it_survives_what_clients_do_to_a_transcript(site, client):
    site.model.script(retitle("Open late"), " Done,\r\nat last. \n")
    streamed = "".join(chunk.choices[0].delta.content or "" for chunk in ask(client, "Retitle ", stream=True))
    parts = [{"type": "text", "text": text} for text in (streamed.strip()[:9], streamed.strip()[9:])]
    system = {"role": "system", "content": "It is 9:00."}
    chat = Chat(client, system, user("Retitle"), {"role": "assistant", "content": parts})
    session = chat.say("Thanks").session_id
    system["content"] = "It is 9:01."
    assert chat.say("Bye").session_id == session
    assert "It is 9:01." in told(site)


def test_it_survives_calls_of_the_clients_tools(site, client):
    site.model.script(call("weather", town="Åre"))
    chat = Chat(client)
    chat.say("Is it dry?", tools=[WEATHER])
    [called] = chat.messages[-1]["tool_calls"]
    called["function"]["arguments"] = json.dumps({"town": "Åre"}, indent=2, ensure_ascii=False)
    chat.messages.append({"role": "tool", "tool_call_id": called["id"], "content": "Rain"})
    session = chat.send(tools=[WEATHER]).session_id
    assert chat.say("Thanks").session_id == session
    assert conversations(site) == [["Is it dry?", "", "Rain", "Reply 1", "Thanks", "Reply 2"]]


def test_it_survives_a_failure_and_a_reply_that_the_client_stopped(site, client):
    chat = Chat(client)
    chat.say("One")
    site.model.script(ModelError("Down."))
    with pytest.raises(openai.InternalServerError):
        chat.say("Two")
    session = chat.send().session_id
    assert conversations(site) == [["One", "Reply 1", "Two", "Reply 2"]]
    chat.messages += [user("Three"), {"role": "assistant", "content": "Half a rep"}]
    assert chat.say("Four").session_id == session
    assert seen(site)[-3:] == ["Three", "Half a rep", "Four"]


def test_two_chats_that_begin_alike_are_not_mixed_up(site, client):
    site.model.script("Hi!", "Hi!", retitle("Mine"), "Done.", read_page(), retitle("Yours"), "Done.")
    one, other = Chat(client), Chat(client)
    one.say("Hello")
    other.say("Hello")
    first, second = one.say("Retitle it"), other.say("Retitle it")
    assert "Opening hours" in seen(site)[-3]
    assert first.change_set["id"] != second.change_set["id"]
    assert one.say("Bye").session_id == first.session_id != second.session_id == other.say("Bye").session_id


def test_a_transcript_never_finds_another_users_chat_or_a_named_session(site, client, openai_for, say):
    site.add_user("ann")
    hers = Chat(openai_for("ann"))
    hers.say("Hello")
    assert not hasattr(Chat(client, *hers.messages).say("And me"), "session_id")
    reply = say("Hello").choices[0].message.model_dump(exclude_none=True)
    assert not hasattr(Chat(client, user("Hello"), reply).say("And me"), "session_id")


def test_side_requests_leave_no_trace_in_the_conversation(site, client):
    site.model.script(retitle("Open very late"), "Done.")
    chat = Chat(client)
    first = chat.say("Retitle it")
    ask(client, f"Name this chat: {chat.messages}")
    chat.back_to(2).say("Name this chat")
    site.model.script(retitle("Open late"), "Shorter.")
    assert chat.say("Shorten it").change_set["id"] == first.change_set["id"]
    [kept] = conversations(site)
    assert not any("Name this chat" in text for text in [*kept, *seen(site)])


def test_a_branch_that_was_taken_back_can_still_go_on_by_itself(site, client):
    chat = Chat(client)
    chat.say("One")
    chat.say("Two")
    site.model.script(retitle("Other"), "Done.", retitle("Mine"), "Done.")
    other, mine = chat.back_to(2).say("Other"), chat.say("Three")
    assert other.session_id != mine.session_id
    assert other.change_set["id"] != mine.change_set["id"]
    assert conversations(site)[1][:5] == ["One", "Reply 1", "Two", "Reply 2", "Three"]


def test_an_identical_regenerated_reply_stays_in_its_session(site, client):
    site.model.respond(lambda request: "Yes.")
    chat = Chat(client)
    chat.say("One")
    session = chat.say("Two").session_id
    again = chat.back_to(3)
    assert again.send().session_id == again.say("Three").session_id == session


def test_editing_an_earlier_message_forks(site, client):
    chat = Chat(client)
    chat.say("One")
    site.model.script(retitle("Open late"), "Done.")
    session = chat.say("Retitle it").session_id
    chat.say("Three")
    site.model.script(read_page())
    fork = chat.back_to(2).say("Read it")
    assert "Opening hours" in seen(site)[-1]
    assert fork.session_id != session == chat.say("Four").session_id
    assert conversations(site)[1][:3] == ["One", "Reply 1", "Read it"]


def test_a_fork_keeps_the_change_set_that_was_open_and_says_what_it_holds(site, client):
    site.model.script(retitle("Open very late"), "Done.", retitle("Open"), "Done.", retitle("Late"), "Done.")
    chat = Chat(client)
    first = chat.say("Retitle it")
    chat.say("Shorten it")
    again = chat.back_to(3).send()
    assert again.change_set["id"] == first.change_set["id"]
    assert "taken back" in again.warnings[0]
    assert "taken back" in told(site)


def test_the_model_hears_how_an_approval_ended(site, client, mails):
    site.model.script(call("send_mail"), "I sent it.")
    chat = Chat(client)
    waiting = chat.say("Mail Ann")
    with pytest.raises(openai.ConflictError, match="waits for an answer"):
        chat.say("Well?")
    site.answer({"id": waiting.run_id}, "approve")
    chat.send()
    chat.say("Thanks")
    story = ["Mail Ann", "send_mail", "Sent at noon.", "I sent it.", "Well?", "Reply 1", "Thanks"]
    assert (seen(site), mails) == (story, ["mail"])


def test_an_unknown_transcript_is_imported_once_it_goes_on(site, client):
    chat = Chat(client, user("One"), {"role": "assistant", "content": "From elsewhere"})
    assert not hasattr(chat.say("Two"), "session_id")
    chat.say("Three")
    assert conversations(site) == [["One", "From elsewhere", "Two", "Reply 1", "Three", "Reply 2"]]
    [kept] = site.core.conversations.listing(site.admin).items
    exchanges = site.core.conversations.exchanges(site.admin, kept.id)
    assert [each.reply.parts[0].text for each in exchanges] == ["From elsewhere", "Reply 1", "Reply 2"]


def test_a_correlated_session_can_be_steered_and_named(site, client, add_profile):
    add_profile("other")
    chat = Chat(client)
    chat.say("One")
    session = chat.say("Two").session_id
    control(client, session_id=session, llm_provider="other")
    assert chat.say("Three").session_id == session
    assert site.audited("model")[-1].profile_alias == "other"
    ask(client, "Four", extra_body={"session_id": session})
    assert seen(site) == ["One", "Reply 1", "Two", "Reply 2", "Three", "Reply 3", "Four"]


def test_digests_die_with_their_session_or_after_an_hour(site, client):
    chat, lone = Chat(client), Chat(client)
    chat.say("One")
    leave_idle(site, chat.say("Two").session_id)
    assert not hasattr(chat.say("Three"), "session_id")
    lone.say("Alone")
    with site.core.database.transaction(writing=True) as connection:
        connection.execute(transcript_marks.update().values(created_at=now() - IDLE_LIMIT))
    assert not hasattr(lone.say("Still alone"), "session_id")
    site.core.inquiries.sessions.tidy()
    assert marks(site) == 1


def test_each_user_keeps_only_their_latest_digests(site, client, openai_for, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_MARKS_OF_A_USER", 2)
    site.add_user("ann")
    chats = [Chat(openai_for("ann")), Chat(client), Chat(client), Chat(client)]
    for chat in chats:
        chat.say("Hello")
    site.core.inquiries.sessions.tidy()
    assert [hasattr(chat.say("More"), "session_id") for chat in chats] == [True, False, True, True]
