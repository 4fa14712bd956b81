"""A database that the first migration made, with rows in it, opens whole."""

import hashlib
import shutil
from uuid import uuid4

import sqlalchemy as sa

from copydesk.accounts.passwords import hash_password
from copydesk.config import Config
from copydesk.plugins.loader import load_plugins
from copydesk.site import Site, _open_database
from copydesk_migrations.upgrading import HISTORY, upgrade


def test_users_groups_and_tokens_survive(tmp_path, database_url):
    first = shutil.copytree(HISTORY, tmp_path / "history", ignore=shutil.ignore_patterns("0*"))
    shutil.copy(HISTORY / "versions/0001_first_tables.py", first / "versions")
    config = Config(home=tmp_path, database_url=database_url)
    database = _open_database(config, load_plugins(tmp_path / "plugins"))
    upgrade(database, first)

    user, group, secrets = uuid4().hex, uuid4().hex, ["cd_one", "cd_two"]
    with database.transaction(writing=True) as connection:

        def insert(table, **row):
            plain = sa.table(table, *map(sa.column, row))
            literals = {name: sa.literal_column(f"'{value}'") for name, value in row.items()}
            connection.execute(plain.insert().values(literals))

        stored = hash_password("correct horse")
        insert("users", id=user, username="Ed", folded="ed", role="editor", password_hash=stored)
        insert(
            "groups", id=group, alias="g", folded="g", name="G", content_roots='["/a"]', denied_rights="[]"
        )
        insert("memberships", user_id=user, group_id=group)
        for secret in secrets:
            insert("tokens", hash=hashlib.sha256(secret.encode()).hexdigest(), user_id=user, purpose="api")
    database.close()

    with Site(config, create=True) as site:
        accounts, admin = site.accounts, site.accounts.local_admin()
        ed, same = map(accounts.tokens.holder, secrets)
        assert (ed, ed.scopes, ed.reach().roots, ed.user.is_active) == (same, None, ("/a",), True)
        assert accounts.sign_in.with_password("ed", "correct horse", "here")
        accounts.tokens.revoke(ed, accounts.tokens.listing(ed).items[0].id)
        assert [bool(accounts.tokens.holder(secret)) for secret in secrets].count(True) == 1
        accounts.users.delete(admin, "ed")
        with site.database.transaction(writing=False) as connection:
            assert connection.scalar(sa.text("SELECT count(*) FROM tokens")) == 0
