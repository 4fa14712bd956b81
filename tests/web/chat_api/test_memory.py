"""Memory, as an OpenAI client meets it."""

from datetime import timedelta

import openai

from copydesk.memory import errand
from copydesk.values import now
from support.model_server import ModelServer
from support.processes import Home
from support.remembering import add, catch_up, facts, remembered
from support.services import until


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


def test_a_running_server_notes_a_closed_session_by_itself(tmp_path):
    with ModelServer() as model, Home(tmp_path / "home", model.url) as home:
        model.respond = lambda request: {"content": "Ok." if "tools" in request else facts("Keeps bees.")}
        home.set_up()
        home.serve()
        with openai.OpenAI(base_url=f"{home.origin}/v1", api_key=home.token, max_retries=0) as client:

            def say(text, **extra):
                messages = [{"role": "user", "content": text}]
                client.chat.completions.create(model="assistant", messages=messages, extra_body=extra)

            session = client.post("/control", body={"create": True}, cast_to=object)["session_id"]
            say("I keep bees at home.", session_id=session)
            client.post("/control", body={"session_id": session, "close": True}, cast_to=object)
            until(lambda: home.api("GET", "memories")["total"])
            say("How are my bees?")
        assert "- Keeps bees." in model.requests[-1]["messages"][0]["content"]
