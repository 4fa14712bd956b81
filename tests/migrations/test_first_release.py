"""A database that the first migration made, with rows in it, opens whole."""

import hashlib
import json
import shutil
from uuid import uuid4

import pytest
import sqlalchemy as sa

from copydesk import InvalidInput, NotFound
from copydesk.accounts.passwords import hash_password
from copydesk.agents.agent import AGENT
from copydesk.config import Config
from copydesk.opening import open_database
from copydesk.plugins.loader import load_plugins
from copydesk.testing import call
from copydesk_migrations.upgrading import HISTORY, upgrade
from support.backups import restore
from support.site import Desk

USER, GROUP, AGENT_ID, RUN, SET, APPLIED, PAGE, OTHER_GROUP = (uuid4() for _ in range(8))
SECRETS = ["cd_one", "cd_two"]
THEN = "2026-01-01 00:00:00.000000"


def first_rows():
    yield "users", {"id": uuid4(), "username": "admin", "folded": "admin", "role": "admin"}
    yield (
        "users",
        {
            "id": USER,
            "username": "Ed",
            "folded": "ed",
            "role": "editor",
            "password_hash": hash_password("correct horse"),
        },
    )
    for group, alias, roots in (GROUP, "g", ["/a"]), (OTHER_GROUP, "other", []):
        yield (
            "groups",
            {
                "id": group,
                "alias": alias,
                "folded": alias,
                "name": "G",
                "content_roots": roots,
                "denied_rights": [],
            },
        )
    yield "memberships", {"user_id": USER, "group_id": GROUP}
    for secret in SECRETS:
        yield (
            "tokens",
            {"hash": hashlib.sha256(secret.encode()).hexdigest(), "user_id": USER, "purpose": "api"},
        )

    permissions = {str(OTHER_GROUP): {"deniedToolIds": ["set_field"]}}
    config = {"$type": "standard", "allowedToolIds": ["get_content"], "userGroupPermissions": permissions}
    agent = {"agentType": "standard", "surfaceIds": ["desk"], "config": config, "isActive": True}
    names = dict.fromkeys(["alias", "folded_alias", "name", "folded_name"], "old")
    times = {"created_at": THEN, "modified_at": THEN}
    yield (
        "definitions",
        {"id": AGENT_ID, "kind": "agent", **names, **times, "version": 1, "body": agent, "secrets": {}},
    )
    yield "definition_keys", {"definition_id": AGENT_ID, "name": "surfaceId", "value": "desk"}

    page = {"space": "site", "path": "/a"}
    yield (
        "items",
        {
            "id": PAGE,
            **page,
            "type": "page",
            "version": 1,
            "deleted": 0,
            "title": "A",
            "fields": {"title": "A"},
        },
    )
    counts = [
        "attempt",
        "claims",
        "crashes",
        "total",
        "done",
        "failed",
        "skipped",
        "input_tokens",
        "output_tokens",
    ]
    shared = {"user_id": USER, "title": "Old", "created_at": THEN}
    yield "runs", {
        "id": RUN, **shared, "agent_id": AGENT_ID, "status": "cancelled", **dict.fromkeys(counts, 0),
        "request": {"agent": "old", "prompt": "Go"}, "definition": agent,
        "outcome": {"output": None, "error": None, "waiting": None},
    }  # fmt: skip
    yield "change_sets", {"id": SET, "run_id": RUN, **shared, "status": "pending", "revision": 1}
    yield "changes", {
        "id": uuid4(), "set_id": SET, "item_id": PAGE, **page, "kind": "edit", "field": "title",
        "status": "proposed", "amended": 0, "states": {"before": "A", "after": "B"},
    }  # fmt: skip
    yield "change_sets", {"id": APPLIED, "run_id": uuid4(), **shared, "status": "applied", "revision": 1}
    yield "changes", {
        "id": uuid4(), "set_id": APPLIED, "item_id": PAGE, **page, "kind": "edit", "field": "title",
        "status": "applied", "amended": 0,
        "states": {"before": "Z", "after": "A", "replaced": "Z", "written": "A"},
    }  # fmt: skip


@pytest.fixture
def site(tmp_path, database_url):
    first = shutil.copytree(HISTORY, tmp_path / "history", ignore=shutil.ignore_patterns("0*"))
    shutil.copy(HISTORY / "versions/0001_first_tables.py", first / "versions")
    database = open_database(
        Config(home=tmp_path, database_url=database_url), load_plugins(tmp_path / "plugins")
    )
    upgrade(database, first)
    with database.transaction(writing=True) as connection:
        for table, row in first_rows():
            texts = (
                json.dumps(v) if isinstance(v, dict | list) else getattr(v, "hex", v) for v in row.values()
            )
            values = ", ".join(f"'{text}'" for text in texts)
            connection.exec_driver_sql(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({values})")
    database.close()
    with Desk(tmp_path, database_url=database_url) as opened:
        yield opened


def test_the_backup_from_before_the_migration_is_restored_at_its_revision_and_migrated(site, tmp_path):
    assert restore(tmp_path / "backups/schema-0001.zip", tmp_path / "new").manifest.revision == "0001"
    with Desk(tmp_path / "new") as new:
        assert new.core.accounts.tokens.holder(SECRETS[0]).reach().roots == ("/a",)
        new.sets.apply(new.admin, SET)
        assert [hit.path for hit in new.search("B")] == ["/a"]


def test_users_groups_and_tokens_survive(site):
    accounts = site.core.accounts
    ed, same = map(accounts.tokens.holder, SECRETS)
    assert (ed, ed.scopes, ed.reach().roots, ed.user.is_active) == (same, None, ("/a",), True)
    assert accounts.sign_in.with_password("ed", "correct horse", "here")
    accounts.tokens.revoke(ed, accounts.tokens.listing(ed).items[0].id)
    assert [bool(accounts.tokens.holder(secret)) for secret in SECRETS].count(True) == 1
    accounts.users.delete(site.admin, "ed")
    with site.core.database.transaction(writing=False) as connection:
        assert connection.scalar(sa.text("SELECT count(*) FROM tokens")) == 0


def test_an_agent_is_listed_whole_and_what_it_names_is_in_use(site):
    (item,) = site.core.definitions.listing(site.admin, AGENT, "", {"surfaceId": "desk"}).items
    assert (item["alias"], item["groupIds"]) == ("old", [])
    with pytest.raises(InvalidInput, match="the agent 'old'"):
        site.core.accounts.groups.delete(site.admin, "other")


def test_a_run_goes_on_with_its_change_set_and_is_seen_only_within_its_users_roots(site):
    core, ed = site.core, site.core.accounts.tokens.holder(SECRETS[0])
    site.model.script(call("get_content", path="/a"), "Done.")
    run = site.finish(core.runs.retry(ed, RUN))
    assert (run["changeSetId"], '"title": "B"' in site.model.requests[-1].messages[-1].text) == (
        str(SET),
        True,
    )
    site.apply(run)
    assert site.page("/a").title == "B"
    core.accounts.groups.change(site.admin, "g", {"contentRoots": ["/b"]})
    with pytest.raises(NotFound):
        core.runs.get(core.accounts.tokens.holder(SECRETS[0]), RUN)


def test_old_change_sets_are_read_checked_and_undone(site):
    def shown(set_id):
        reading = site.sets.read(site.admin, set_id, seconds=60)
        assert reading.tally.unchecked == 0
        return [(entry.change.after, bool(entry.clash)) for entry in reading.entries]

    assert (shown(SET), shown(APPLIED)) == ([("B", False)], [("A", False)])
    site.sets.undo(site.admin, APPLIED)
    assert (site.page("/a").title, shown(SET)) == ("Z", [("B", True)])
