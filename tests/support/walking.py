"""A site with something at every route, for tests that walk them all."""

import re
from uuid import uuid4

from copydesk.accounts.token import NewToken
from copydesk.conversations.asking import Ask
from copydesk_plugins.books.authoring.studio import Studio
from support.office import workspace_of
from support.scheduling import schedule

FITS_ALL = {
    "action": "bin", "version": "1", "revision": "1", "path": "/hr/new", "title": "New", "name": "New",
    "alias": "new", "username": "new", "role": "admin", "agent": "assistant", "text": "Hi", "prompt": "Hi",
    "after": "New", "left_out": "true", "deed": "apply", "remark": "Again", "answer": "approve",
    "at": "2099-01-01T09:00", "type": "page",
}  # fmt: skip


def furnish(site):
    """Things of the admin's, which tell a secret wherever they are shown."""
    page = site.add_page("/hr/pay", title="Wages", body="hush")
    staged = site.stage(lambda content: content.set_field("/hr/pay", "title", "Wages hush"))
    site.model.respond(lambda request: "hush")
    conversation = site.core.chats.ask(site.admin, None, Ask(agent="assistant", text="hush"))
    list(site.core.chats.follow(site.admin, conversation.id))
    session = site.run("team", "Wages", inputs={"plan": [{"id": "team", "description": "hush"}]})
    site.model.requests.clear()
    workspace_of(site).write("Wages.txt", b"hush")
    other = site.add_user("other", content_roots=["/"])
    book = Studio(site.core.workbench(site.admin)).create({"title": "Wages"})
    return {
        **dict.fromkeys(["session_id", "job_id"], session["id"]),
        **dict.fromkeys(["task_id", "name"], "team"),
        "book_id": book.book.id,
        "part_id": book.chapters.add({"content": "hush"}).id,
        "folder": "chapters",
        "action": "delete",
        "schedule_id": schedule(site, prompt="hush").id,
        "item_id": page.id,
        "set_id": staged,
        "change_id": site.changes(staged)[0].id,
        "run_id": site.sets.get(site.admin, staged).run_id,
        "conversation_id": conversation.id,
        "token_id": site.core.accounts.tokens.create(site.admin, NewToken(name="hush")).id,
        "user_id": other.id,
        "group_id": other.group_ids[0],
        "entry_id": site.audited("change")[0].id,
        "kind": "agent",
        "key": "assistant",
        "number": 1,
    }


def filled(rule, ids):
    return re.sub(r"<(?:\w+:)?(\w+)>", lambda slot: str(ids.get(slot[1], uuid4())), rule.rule)
