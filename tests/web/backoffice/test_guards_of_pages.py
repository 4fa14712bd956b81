"""Walks every route of the backoffice as users who lack the right, so that a new one cannot be left open."""

import re
from uuid import uuid4

import pytest

from copydesk.accounts.token import NewToken
from copydesk.conversations.asking import Ask
from copydesk_plugins.books.authoring.studio import Studio
from support.office import workspace_of
from support.scheduling import schedule

SECRETS = re.compile("Wages|/hr/pay|hush")
ADMINS_ONLY = re.compile(
    r"/(welcome(?!/skip)|users|groups|plugins|sources|indexing|webhook|deployments|audit|evals|budgets/"
    r"|content/(import|export))"
)
# What any user may send: it concerns only themselves.
OWN = re.compile(
    r"/(account|sign-out|register|reset|sign-in|tokens/new|welcome/skip|memory|apps/(books|schedules)/new)"
)
FITS_ALL = {
    "action": "bin", "version": "1", "revision": "1", "path": "/hr/new", "title": "New", "name": "New",
    "alias": "new", "username": "new", "role": "admin", "agent": "assistant", "text": "Hi", "prompt": "Hi",
    "after": "New", "left_out": "true", "deed": "apply", "remark": "Again", "answer": "approve",
    "at": "2099-01-01T09:00", "type": "page",
}  # fmt: skip


@pytest.fixture
def ids(site):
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


def requests(app, ids):
    for rule in app.url_map.iter_rules():
        if "/api/v1" not in rule.rule and not OWN.match(rule.rule):
            url = re.sub(r"<(?:\w+:)?(\w+)>", lambda slot: str(ids.get(slot[1], uuid4())), rule.rule)
            yield from ((method, url) for method in rule.methods & {"GET", "POST"})


def state(site, ids):
    change_set = site.sets.get(site.admin, ids["set_id"])
    return len(site.audited("change")), site.pages(), change_set


@pytest.mark.parametrize(
    "user",
    [{"role": "viewer"}, {"role": "member"}, {"content_roots": ["/news"]}],
    ids=["viewer", "member", "elsewhere"],
)
def test_no_page_lets_a_user_change_or_see_what_they_may_not(site, app, client_for, ids, user):
    site.add_user("ann", **user)
    ann, before = client_for("ann"), state(site, ids)
    for method, url in requests(app, ids):
        form = FITS_ALL | {"id": ids["item_id"]} if method == "POST" else None
        with ann.open(f"{url}?q=pay", method=method, data=form) as answer:
            lacks_plugin = answer.status_code == 501 and url.startswith(
                ("/v1/audio/", "/v1/voice/", "/v1/sip/")
            )
            assert answer.status_code < 500 or lacks_plugin, (method, url)
            if ADMINS_ONLY.match(url) and url != "/welcome/run":
                assert answer.status_code in (403, 404), (method, url)
            if user.get("role") != "viewer":
                assert not SECRETS.search(answer.text), (method, url)
        if url == "/content/new" and user.get("role") == "member":  # That is a page in their private space.
            before = (state(site, ids)[0], *before[1:])
        assert state(site, ids) == before, (method, url)


def test_the_walk_reaches_real_pages(app, client_for, ids):
    admin = client_for("admin")
    bodies = (admin.get(url).data for method, url in requests(app, ids) if method == "GET")
    telling = [body for body in bodies if SECRETS.search(body.decode(errors="replace"))]
    assert len(telling) > 10
