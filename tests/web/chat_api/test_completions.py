from support.chat_api import ask


def test_a_reply_is_the_same_whole_and_streamed(site, client):
    site.model.script("Grüße", "Grüße")
    assert ask(client, "Hello").choices[0].message.content == "Grüße"
    chunks = list(ask(client, "Hello", stream=True))
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "Grüße"
    assert chunks[-1].choices[0].finish_reason == "stop"
