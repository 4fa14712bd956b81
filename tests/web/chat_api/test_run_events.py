from copydesk.testing import call
from support.chat_api import ask


def streamed(site, client, **options):
    site.model.script(call("create_content", path="/new", title="New"), "Made it.")
    chunks = list(ask(client, "Make a page", stream=True, stream_options=options))
    events = [chunk.event for chunk in chunks if hasattr(chunk, "event")]
    return (
        events,
        "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices),
        chunks[-1],
    )


def test_a_stream_can_tell_of_tool_calls_and_then_leaves_the_links_to_its_client(site, client):
    events, text, last = streamed(site, client, include_events=True)
    assert [(each["type"], each["name"]) for each in events] == [
        ("tool.call", "create_content"),
        ("tool.result", "create_content"),
    ]
    assert (text, last.change_set["status"]) == ("Made it.", "pending")


def test_other_streams_have_no_events(site, client):
    events, text, _ = streamed(site, client)
    assert (events, "Review the changes" in text) == ([], True)
