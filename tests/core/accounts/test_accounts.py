import dataclasses
from uuid import uuid4

import pytest
import sqlalchemy as sa

from copydesk import Conflict, Forbidden, InvalidInput, NotFound, schemas
from copydesk.accounts.actor import Right
from copydesk.accounts.token import NewToken
from copydesk.accounts.users import Byline, Group, NewPassword, NewUser, Role
from copydesk.agents.agent import AGENT
from copydesk.definitions.lookup import get_record
from copydesk.definitions.store import Indexed
from copydesk.errors import InUse
from copydesk_persistence.tables.records import audit_log


def test_names_are_unique_and_groups_must_exist(any_site):
    users, admin = any_site.core.accounts.users, any_site.admin
    zoe = any_site.add_user("Zoë")
    any_site.add_user("ed")
    for taken in "ZOË", str(zoe.id):
        with pytest.raises(Conflict):
            any_site.add_user(taken)
        with pytest.raises(Conflict):
            users.change(admin, "ed", {"username": taken})
    with pytest.raises(InvalidInput, match="no group 'news'"):
        users.create(admin, NewUser(username="a", role=Role.EDITOR, groups=["news"]))
    assert [user.username for user in users.listing(admin).items] == ["admin", "ed", "Zoë"]


def test_rights_follow_role_and_groups(site):
    def rights(actor):
        return {right.value for right in Right if actor.decide(right).allowed}

    assert rights(site.admin) == {"edit", "run", "apply", "publish", "administer"}
    assert rights(site.add_user("ed")) == {"edit", "run", "apply", "publish"}
    assert rights(site.add_user("junior", denied_rights=["apply", "publish"])) == {"edit", "run"}
    viewer = site.add_user("vi", "viewer")
    assert rights(viewer) == set()
    with pytest.raises(Forbidden, match="viewers only read"):
        site.start("assistant", "Hello", viewer)


def test_a_change_keeps_what_it_does_not_name(any_site):
    accounts, admin = any_site.core.accounts, any_site.admin
    ed = any_site.add_user("ed", content_roots=["/news"])
    accounts.users.change(admin, "ED", {"authorName": " E.  Ward ", "budget": {"tokens": 5}, "groups": None})
    accounts.groups.change(admin, "ed", {"alias": "news", "contentRoots": None})
    user = accounts.users.get(admin, ed.id)
    assert (user.author_name, user.budget.tokens) == ("E. Ward", 5)
    assert [(group.alias, group.content_roots) for group in user.groups] == [("news", ["/news"])]

    assert accounts.users.change(admin, "ed", schemas.dump(user)) == user
    accounts.users.change(admin, "ed", {"budget": None, "groups": []})
    assert accounts.users.get(admin, "ed") == dataclasses.replace(user, budget=None, groups=[])


def test_lists_can_be_filtered(any_site):
    accounts, admin = any_site.core.accounts, any_site.admin
    accounts.users.set_byline(any_site.add_user("Zoë"), Byline(author_name="Z. Quill"))
    accounts.groups.create(admin, Group(alias="a", name="Sports desk"))
    totals = [accounts.users.listing(admin, text).total for text in ("", "OË", "quill", "%", "\0")]
    assert totals == [2, 1, 1, 0, 0]
    assert [accounts.groups.listing(admin, text).total for text in ("SPORT", "_")] == [1, 0]


@pytest.mark.parametrize("change", [{"username": "Admin"}, {"role": "editor"}, {"isActive": False}, None])
def test_admin_stays(site, change):
    users, other = site.core.accounts.users, site.add_user("other", "admin")
    with pytest.raises(InvalidInput, match="local commands act as it"):
        users.change(other, "admin", change) if change else users.delete(other, "admin")
    assert site.core.accounts.local_admin() == site.admin


def test_a_deleted_user_takes_their_tokens_and_personal_definitions_along(any_site):
    accounts, ed = any_site.core.accounts, any_site.add_user("ed", denied_rights=["apply"])
    token = accounts.create_token(ed, "ed")
    with any_site.core.database.write() as uow:
        personal = dataclasses.replace(get_record(uow, AGENT, "assistant"), id=uuid4(), owner_id=ed.id)
        uow.definitions.save([Indexed(personal, [], {})], ed.id)
    accounts.users.delete(any_site.admin, "ed")
    with any_site.core.database.read() as uow:
        assert uow.definitions.by_id(personal.id) is accounts.tokens.holder(token) is None
    with pytest.raises(NotFound):
        accounts.users.get(any_site.admin, ed.id)


def test_a_user_with_private_content_is_not_deleted(any_site):
    ed, page = any_site.add_user("ed"), any_site.add_page("/diary")
    with any_site.core.database.write() as uow:
        uow.content.save(
            [dataclasses.replace(page, id=uuid4(), space=ed.private_space)], "create", ed.id, None
        )
    with pytest.raises(InUse, match=r"1 private page.*Switch them off"):
        any_site.core.accounts.users.delete(any_site.admin, "ed")


@pytest.mark.parametrize("limit", [{"content_roots": ["/news"]}, {"denied_rights": ["apply"]}])
def test_a_group_that_holds_members_back_is_not_deleted(any_site, limit):
    accounts, ed = any_site.core.accounts, any_site.add_user("ed", **limit)
    with pytest.raises(InUse, match="the user 'ed'") as refusal:
        accounts.groups.delete(any_site.admin, "ed")
    assert refusal.value.users == [{"kind": "user", "id": str(ed.id), "alias": "ed"}]

    accounts.groups.change(any_site.admin, "ed", {"contentRoots": [], "deniedRights": []})
    accounts.groups.delete(any_site.admin, "ed")
    assert accounts.users.get(any_site.admin, "ed").groups == []


def test_a_group_that_an_agent_names_is_not_deleted(any_site):
    groups = any_site.core.accounts.groups
    group_id = str(groups.create(any_site.admin, Group(alias="news", name="News")).id)
    any_site.change("agent", "assistant", groupIds=[group_id])
    any_site.add_agent("sub", userGroupPermissions={group_id: {"deniedToolIds": ["get_content"]}})
    with pytest.raises(InUse, match="the agent 'assistant', the agent 'sub'"):
        groups.delete(any_site.admin, "news")


def test_a_group_keeps_its_id_and_an_alias_of_its_own(site):
    groups = site.core.accounts.groups
    for alias in "ab":
        groups.create(site.admin, Group(alias=alias, name=alias))
    with pytest.raises(Conflict):
        groups.change(site.admin, "a", {"alias": "B"})
    for change in {"id": str(uuid4())}, {"contentRoots": ["/.."]}:
        with pytest.raises(InvalidInput) as refusal:
            groups.change(site.admin, "a", change)
        assert list(refusal.value.errors) == list(change)


def test_every_change_is_audited_and_no_secret_is_stored(site):
    accounts, admin = site.core.accounts, site.admin
    ed = site.add_user("ed", password="first secret", denied_rights=[])
    accounts.users.change(admin, "ed", {"role": "viewer", "password": "second secret"})
    own = NewPassword(password="third secret", current_password="second secret")
    accounts.sign_in.change_password(ed, own, "here")
    link = accounts.sign_in.create_reset_link(admin, "ed").secret
    session = accounts.sign_in.reset_password(link, NewPassword(password="fourth secret"))
    accounts.sign_in.with_password("fourth secret", "in the wrong box", "here")
    token = accounts.tokens.create(ed, NewToken())
    accounts.tokens.revoke(ed, token.id)
    accounts.groups.change(admin, "ed", {"name": "Eds"})
    accounts.groups.delete(admin, "ed")
    accounts.users.delete(admin, "ed")

    with site.core.database.transaction(writing=False) as connection:
        ours = audit_log.c.entity_type.in_(["user", "group", "token"])
        log = connection.execute(sa.select(audit_log).where(ours).order_by(sa.text("rowid"))).all()
    assert [entry.action for entry in log] == [
        "group.create", "user.create", "user.update", "user.password", "user.password", "user.link",
        "user.reset", "token.create", "token.revoke", "group.update", "group.delete", "user.delete",
    ]  # fmt: skip
    assert log[2].details["changes"] == {"role": {"from": "editor", "to": "viewer"}}
    assert "argon2" not in str(log)
    stored = b"".join(file.read_bytes() for file in site.core.config.home.glob("copydesk.db*"))
    assert b"$argon2" in stored
    passwords = [f"{nth} secret" for nth in ("first", "second", "third", "fourth")]
    assert [each for each in (*passwords, link, session, token.secret) if each.encode() in stored] == []
