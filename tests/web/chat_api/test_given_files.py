import pytest

from copydesk import ToolContext, tool
from copydesk.testing import call
from plugins.documents.document_files import word, word_paragraph
from support.chat_api import ask
from support.site import kind_named


@pytest.fixture(autouse=True)
def writer(site):
    site.add_agent("writer", allowedToolScopeIds=["downloads", "general"])


def given(site, client, name, content):
    site.model.script(call("give_file", name=name, content=content), "Here it is.")
    return ask(client, "Write it", "writer")


def test_an_agent_gives_its_user_a_file(site, client):
    reply = given(site, client, "../[the] plan.md", "# Grüße")
    (file,) = reply.attachments
    assert (file["filename"], file["bytes"]) == ("[the] plan.md", 9)
    link = f"[\\[the\\] plan.md](http://localhost/v1/files/{file['id']}/content)"
    assert reply.choices[0].message.content == f"Here it is.\n\n{link}"
    assert client.files.content(file["id"]).text == "# Grüße"
    assert [(each.id, each.purpose) for each in client.files.list()] == [(file["id"], "assistants_output")]


def test_a_stream_tells_of_it_too(site, client):
    site.model.script(*[call("give_file", name="a.txt", content="A")] * 2, "Here.")
    chunks = list(ask(client, "Write it", "writer", stream=True))
    (file,) = chunks[-1].attachments
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks).count(file["id"]) == 1


def test_a_table_holds_no_formula(site, client):
    (file,) = given(site, client, "a.csv", 'Größe;Sum\n-1,5;"=1+1"\n@x;"a;b"').attachments
    assert (
        client.files.content(file["id"]).content.decode()
        == "\ufeffGröße;Sum\r\n-1,5;'=1+1\r\n'@x;\"a;b\"\r\n"
    )


@pytest.mark.parametrize(
    ("name", "content", "fault"), [("a.exe", "A", "must end in"), ("a.txt", "", "is empty")]
)
def test_the_model_hears_why_a_file_was_not_given(site, client, name, content, fault):
    assert "attachments" not in given(site, client, name, content).model_extra
    assert fault in site.model.requests[-1].messages[-1].text


def test_any_tool_can_give_one_and_it_can_be_attached_again(site, client):
    @tool()
    def write_letter(context: ToolContext) -> None:
        """Write a letter."""
        context.give_file("letter.docx", word(word_paragraph("Dear Ann")))
        context.give_file("broken.pdf", b"%PDF-1.4 no")

    site.add_tools(write_letter)
    site.model.script(call("write_letter"), "Done.")
    files = [client.files.retrieve(each["id"]) for each in ask(client, "Write", "writer").attachments]
    assert [file.extracted_content for file in files] == ["Dear Ann", None]


def test_a_subagents_file_reaches_the_user(site, client):
    writer_id = str(site.core.definitions.get(site.admin, kind_named("agent"), "writer").id)
    site.add_agent("chief", allowedToolScopeIds=["downloads"], subagentIds=[writer_id])
    site.model.script(
        call("delegate", agent="writer", task="Write"),
        call("give_file", name="a.txt", content="A"),
        "Ok.",
        "Done.",
    )
    assert [each["filename"] for each in ask(client, "Write", "chief").attachments] == ["a.txt"]
