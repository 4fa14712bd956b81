"""Memory, as an OpenAI client meets it."""

from datetime import timedelta

from copydesk.memory import errand
from copydesk.values import now
from support.remembering import add, catch_up, facts, remembered


def chat(site, client, *texts, **extra):
    """The texts are the user's, and each but the last has had the answer "Ok."."""
    site.model.script("Ok.")
    pairs = ([{"role": "user", "content": text}, {"role": "assistant", "content": "Ok."}] for text in texts)
    messages = [message for pair in pairs for message in pair][:-1]
    client.chat.completions.create(model="assistant", messages=messages, extra_body=extra)
    return site.model.requests[-1].messages[0].text


def test_a_session_that_is_reset_is_noted_and_its_flag_switches_recall_off(site, client, api):
    session = api("POST", "/v1/control", {"create": True})["session_id"]
    chat(site, client, "I keep bees at home.", session_id=session)
    api("POST", "/v1/control", {"session_id": session, "reset_history": True})
    catch_up(site, facts("Keeps bees."))
    assert "Keeps bees." in chat(site, client, "How are my bees?")
    api("POST", "/v1/control", {"session_id": session, "features": {"memory": False}})
    assert "Keeps bees." not in chat(site, client, "And the bees now?", session_id=session)


def test_a_resent_transcript_is_noted_from_its_first_message(site, client, monkeypatch):
    add(site, "Keeps hens.")
    said = ["I keep bees at home.", "Tell me about wax.", "And about honey."]
    for count in 1, 2, 3:
        chat(site, client, *said[:count])
    monkeypatch.setattr(errand, "now", lambda: now() + timedelta(hours=2))
    catch_up(site, facts("Keeps bees."))
    assert remembered(site) == {"Keeps hens.", "Keeps bees."}
