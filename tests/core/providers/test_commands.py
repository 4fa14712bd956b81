import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk import ChatReply, InvalidInput, Message, ModelError
from copydesk.providers.command_syntax import find_command, spelled_command

TEXT = {"type": "string"}
OTHERS = {"count": {"type": "integer"}, "all": {"type": "boolean"}, "tags": {"type": "array"}}
TOOLS = {"put_note": {"properties": {"path": TEXT, "text": TEXT, **OTHERS}, "required": ["path"]}, "ping": {}}


def read(text, has_ended=True):
    return find_command(text, TOOLS, has_ended=has_ended)


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ('put_note path="/a" text="Open late"', "Open late"),
        ("put_note path=/a text=Open late, if x=1", "Open late, if x=1"),
        ("put_note text=Open late path=/a\nThat should do it.", "Open late"),
        ("put_note path='/a' text='It's late'", "It's late"),
        ("Put_Note --path=/a --text = “Open late”", "Open late"),
        ('put_note(path="/a", text="Say "hi" now")', 'Say "hi" now'),
        ("put_note(path=/a, text=2024)", "2024"),
        ('I will do that.\n```sh\n$ put_note path=/a text="x"\n```\nDone!', "x"),
        ("`put_note path=/a text=x`", "x"),
        ('put_note "/a" text="one\n\ntwo\\nthree"', "one\n\ntwo\nthree"),
        ('put_note\n  path=/a\n  text="""\nShe said "no"\nC:\\new"""', 'She said "no"\nC:\\new'),
        ('put_note "/a" "Open late"', "Open late"),
        ('put_note(/a, "Say "hi" now")', 'Say "hi" now'),
        ('put_note /a path="/a" text="x"', "x"),
        ('[THINK]\nping\n[/THINK]put_note path=/a text="x"', "x"),
        ('<think>\nping\n</think>\nput_note path=/a text=""\nping', ""),
    ],
)
def test_any_quoting_is_understood(reply, text):
    assert read(reply) == ("put_note", {"path": "/a", "text": text})


@pytest.mark.parametrize("tags", ["a, b", '["a", "b"]', "['a','b']"])
def test_values_take_the_types_of_their_arguments(tags):
    assert read(f"put_note count=3 tags={tags} all=true")[1] == {"count": 3, "tags": ["a", "b"], "all": True}


@pytest.mark.parametrize("reply", ["put_note is a tool.", "You could run ping for that.", "Hello", "x = 1"])
def test_prose_is_no_command(reply):
    assert read(reply) is None


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ('put_note path=/a text="Open on', "truncated"),
        ('put_note path=/a text="""Open "late"', "truncated"),
        ("put_note path=/a text=", "truncated"),
        ('put_note tags=["a",', "truncated"),
        ("put_note path=/a text=First line\nsecond line", "invalid"),
        ('put_note path=/a text="A 5"\nnail."', "invalid"),
        ("put_note /a Teh with The", "invalid"),
        ("put_note /a /b", "invalid"),
        ("put_note cafe", "invalid"),
        ('put_note path="/a" (the page) text="x', "invalid"),
        ("put_note text=Set path=/b here path=/a", "invalid"),
    ],
)
def test_a_value_whose_end_is_in_doubt_is_never_used(reply, code):
    with pytest.raises(ModelError) as failure:
        read(reply)
    assert failure.value.code == code


@given(st.text("a =\"'\\\n/)`", max_size=20))
def test_a_command_reads_as_it_was_spelled_and_no_beginning_of_it_runs(text):
    whole = spelled_command("put_note", {"text": text, "path": "/a"})
    assert read(whole) == ("put_note", {"text": text, "path": "/a"})
    for end in range(len("put_note"), len(whole)):
        try:
            assert read(whole[:end], has_ended=False) is None
        except ModelError as refusal:
            assert refusal.code in ("truncated", "invalid")  # noqa: PT017


@pytest.fixture
def commanding(site):
    site.change("profile", "default", settings={"toolCommands": True})
    site.add_page("/hours", title="Hours")
    return site


def test_an_agent_edits_by_command_and_only_its_answer_is_shown(commanding):
    site = commanding
    site.model.script("set_field path=/hours field=title value=Open late", "Retitled.")
    run = site.run("assistant", "Retitle it")
    assert (run["output"], site.changes(run["changeSetId"])[0].after) == ("Retitled.", "Open late")
    request = site.model.requests[-1]
    assert (request.tools, request.schema) == ((), None)
    assert 'set_field path="..." field="..." value="..."' in request.messages[0].text
    assert request.messages[-2].text == 'set_field path="/hours" field="title" value="Open late"'
    assert [event.data["text"] for event in site.events(run) if event.type == "text"] == ["Retitled."]


def test_a_cut_off_command_runs_nothing(commanding):
    site, half = commanding, "set_field path=/hours field=title value="
    site.model.script(f'{half}"Open', f'{half}"Open la')
    site.model.script(ChatReply(message=Message("assistant", f"{half}Open"), finish_reason="length"))
    for _ in range(2):
        run = site.run("assistant", "Retitle it")
        assert (run["error"]["code"], run["changeSetId"]) == ("truncated", None)


def test_a_misspelt_command_is_corrected_like_any_call(commanding):
    commanding.model.script("get_contents path=/hours", "Sorry.")
    commanding.run("assistant", "Read it")
    assert "Did you mean 'get_content'" in commanding.model.requests[-1].messages[-1].text


def test_after_a_failed_command_the_model_is_shown_its_form_and_not_invited_to_answer(commanding):
    commanding.model.script('set_field /hours title="Open late"', "Sorry.")
    commanding.run("assistant", "Retitle it")
    asked, told = (request.messages[-1].text for request in commanding.model.requests)
    assert asked == "Retitle it\n\nWhich command should run next?"
    assert 'That gave an error. Its form is: set_field path="..." field="..." value="..."' in told
    assert told.endswith("Retitle it\nWhich command should run next?")


def test_a_profile_has_one_way_of_calling(site):
    with pytest.raises(InvalidInput, match="not both"):
        site.change("profile", "default", settings={"toolCommands": True, "toolCalling": True})
