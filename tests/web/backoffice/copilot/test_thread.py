import io
import json
import re
from uuid import uuid4

import pytest

from copydesk.testing import call
from copydesk_web.backoffice.copilot import thread
from support.chatting import PNG, Hold, ask, begin, latest, upload


@pytest.fixture
def admin(client_for):
    return client_for("admin")


def retitle(site, title, chat=None, actor=None):
    site.model.script(call("set_field", path="/hours", field="title", value=title), "Done.")
    return ask(site, "Retitle it", chat, actor)


@pytest.fixture
def chat(site):
    site.add_page("/hours", title="Hours")
    return retitle(site, "Open late")


def shown(client, chat, **query):
    return client.get("/copilot/thread", query_string={"conversation": chat, **query}).text


def decide(client, html, deed):
    """Press a button of the last proposal in this HTML."""
    *_, (address, revision) = re.findall(
        r'action="([^"]+/changes/[^"]+)".*?"revision" value="(\d+)"', html, re.DOTALL
    )
    return client.post(address, data={"deed": deed, "revision": revision}).text


def test_nothing_unseen_is_applied(site, admin, chat):
    seen = shown(admin, chat)
    retitle(site, "Closed", chat)
    answer = decide(admin, seen, "apply")
    assert "has changed since you read it" in answer
    assert answer.count("copilot-proposal") == 1
    assert site.page("/hours").title == "Hours"
    assert 'value="undo"' in decide(admin, answer, "apply")
    assert site.page("/hours").title == "Closed"


def test_more_changes_than_are_shown_are_left_to_the_full_review(admin, chat, monkeypatch):
    monkeypatch.setattr(thread, "CHANGES_SHOWN", 0)
    assert 'value="apply"' not in shown(admin, chat)


def test_a_conflict_is_shown_and_the_proposal_can_be_rejected(site, admin, chat):
    seen = shown(admin, chat)
    site.edit("/hours", title="Times")
    answer = decide(admin, seen, "apply")
    assert "Nothing was applied" in answer
    assert "Conflict: " in answer
    assert 'value="apply"' not in answer
    assert "Rejected" in decide(admin, answer, "reject")


def test_a_second_reviewer_is_asked_for(site, admin, chat):
    site.set_policy(secondReviewerPaths=["/hours"])
    seen = shown(admin, chat)
    assert "needs a second reviewer" in seen
    assert 'value="apply"' not in seen
    assert 'role="alert">/hours needs a second reviewer' in decide(admin, seen, "apply")


def test_one_who_may_not_apply_gets_no_buttons(site, client_for, chat):
    theirs = retitle(site, "Mine", actor=site.add_user("eve", denied_rights=["apply"]))
    seen = shown(client_for("eve"), theirs)
    assert 'name="deed"' not in seen
    assert "may not review changes" in decide(client_for("eve"), seen, "apply")


def test_agents_are_offered_by_section_and_entity_type(site, admin):
    scope = {"allowRules": [{"sections": ["media"], "entityTypes": ["media"]}]}
    site.define("agent", "captioner", surfaceIds=["copilot"], scope=scope)
    assert "captioner" in shown(admin, "", section="media", entityType="media")
    assert "captioner" not in shown(admin, "", section="content", entityType="document")
    assert (
        admin.post("/copilot/ask?section=content", data={"agent": "captioner", "text": "Hi"}).status_code
        == 403
    )


def test_a_page_beyond_reach_is_not_named_to_the_agent(site, client_for):
    secret, eve = site.add_page("/hr/pay"), site.add_user("eve", content_roots=["/news"])
    site.model.script("Hello.")
    data = {"agent": "assistant", "text": "Hi", "aware": "on"}
    client_for("eve").post(
        f"/copilot/ask?section=content&entityType=document&entityId={secret.id}", data=data
    )
    [conversation] = site.core.conversations.listing(eve).items
    assert latest(site, conversation.id, eve).question.about == "the content section"


def test_a_workflow_asks_its_question_inline(site, admin):
    site.add_workflow(lambda flow: {"colour": flow.ask("colour", "Which colour?")})
    chat = ask(site, "Paint", agent="flow")
    assert "Which colour?" in shown(admin, chat)
    admin.post(f"/copilot/{chat}/answer", data={"name": latest(site, chat).run.waiting.name, "answer": "Red"})
    latest(site, chat)
    assert '"colour": "Red"' in shown(admin, chat)


def test_a_stream_that_resumes_tells_the_reply_so_far(site, admin):
    Hold(site)
    chat = begin(site, "Go")
    next(reply for reply in site.core.chats.follow(site.admin, chat) if reply.parts)
    text = admin.get(f"/copilot/{chat}/events", headers={"Last-Event-ID": "7", "Prefer": "wait=0"}).text
    [(number, data)] = re.findall(r"id: (\d+)\ndata: (.*)", text)
    assert (number, json.loads(data)["start"]) == ("8", 0)
    assert "<p>Half</p>" in json.loads(data)["html"]


def test_earlier_messages_come_on_request(site, admin, monkeypatch):
    monkeypatch.setattr(thread, "EXCHANGES_AT_ONCE", 1)
    site.model.script("First.", "Second.")
    chat = ask(site, "Two", ask(site, "One"))
    assert "First." not in shown(admin, chat)
    assert 'data-take="2"' in shown(admin, chat)
    assert "First." in shown(admin, chat, take=2)


def test_text_stays_text_and_citations_become_links(site, admin):
    site.add_page("/q&a", title="<b>Title</b>")
    site.model.script(
        call("get_content", path="/q&a"), call("<i>", path="<u>"), "<script>x</script> [/q&a] `[/q&a]`"
    )
    html = shown(admin, ask(site, "<em>Hi</em>"))
    assert not re.search("<(script|em|i|u)>|<b>Title", html)
    assert html.count('href="/content/at?path=/q%26a"') == 1


def test_nobody_else_reads_or_changes_a_conversation(site, admin, client_for):
    eve = site.add_user("eve")
    picture = upload(site, "a.png", PNG, eve)
    site.model.script("Confidential.")
    chat = ask(site, "Private matter", actor=eve, upload_ids=[picture.id])
    assert "Private matter" in client_for("eve").get("/copilot").text
    with client_for("eve").get(f"/copilot/files/{picture.id}") as own:
        assert own.data == PNG
    assert not re.search("Private matter|Confidential", admin.get("/copilot").text + shown(admin, chat))
    for path in f"{chat}", f"{chat}/events", f"files/{picture.id}":
        assert admin.get(f"/copilot/{path}").status_code == 404
    data = {"agent": "assistant", "text": "Hi", "title": "Mine"}
    for deed in "ask", "again", "answer", "stop", "rename", "delete", f"changes/{uuid4()}":
        assert admin.post(f"/copilot/{chat}/{deed}", data=data).status_code == 404


def test_a_viewer_has_no_copilot(site, client_for):
    site.add_user("vic", "viewer")
    viewer = client_for("vic")
    assert {viewer.get(path).status_code for path in ("/copilot", "/copilot/thread")} == {403}
    assert viewer.post("/copilot/files", data={"file": (io.BytesIO(PNG), "a.png")}).status_code == 403


def test_junk_is_refused_or_ignored(admin, chat):
    junk = "conversation=%00&take=-99999999999999999999&section=%00&entityId=%ff&q=%00&page=-1"
    assert {admin.get(f"{path}?{junk}").status_code for path in ("/copilot", "/copilot/thread")} == {200}
    for data in {}, {"text": "\0", "agent": "assistant"}, {"text": "Hi", "agent": "\0"}, {"text": "Hi"}:
        assert admin.post("/copilot/ask", data=data).status_code in (400, 404)
    assert admin.post("/copilot/files").status_code == 400
    assert admin.post(f"/copilot/{chat}/answer").status_code == 409
    assert "Choose Apply" in decide(admin, shown(admin, chat), "other")


def test_a_workflow_is_confined_to_the_page_beside_it(site, admin):
    site.add_page("/about")
    hours = site.add_page("/hours")
    site.add_workflow(lambda flow: flow.pages())
    site.change("agent", "flow", surfaceIds=["copilot"])
    admin.post(f"/copilot/ask?entityId={hours.id}", data={"agent": "flow", "text": "Go", "aware": "on"})
    [conversation] = site.core.conversations.listing(site.admin).items
    assert latest(site, conversation.id).run.output == ["/hours"]


def test_a_conversation_says_where_its_agent_is_not_offered(site, admin):
    site.define("agent", "captioner", surfaceIds=["copilot"], scope={"allowRules": [{"sections": ["media"]}]})
    site.model.script("Hello.")
    chat = ask(site, "Hi", agent="captioner")
    assert "is not offered here" not in shown(admin, chat, section="media")
    elsewhere = shown(admin, chat, section="content")
    assert "captioner is not offered here, so another agent will answer" in elsewhere
    assert re.findall(r'value="(\w+)"[^>]* selected', elsewhere) == ["assistant"]
