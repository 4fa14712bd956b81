"""The home and the backup that each release has left stay whole and usable. Never change those files."""

from uuid import UUID

import pytest

from copydesk.channels import pin
from copydesk.definitions.kinds import KINDS
from copydesk_web.app import create_app
from support import chatting, remembering
from support.backups import RELEASES, facts_of, home_of, restore
from support.deploying import KEY
from support.office import workspace_of
from support.populating import PASSWORD, FullSite
from support.scheduling import schedules_of
from support.teaming import Caller

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def test_its_home_opens(release, tmp_path):
    with FullSite(home_of(release, tmp_path / "home")) as site:
        assert [each.is_active for each in schedules_of(site).all()] == [True, True]
        use(site, facts_of(release))


def test_its_backup_is_restored(release, tmp_path, database_url, request):
    if database_url:
        request.getfixturevalue("postgres_server").require_pgvector()
    restored = restore(release / "backup.zip", tmp_path / "home", database_url)
    assert [each.name for each in restored.paused] == [
        "Weekly",
        "New pages",
        "sip",
        "blog",
        "far",
        "build",
    ]
    with FullSite(tmp_path / "home", database_url=database_url) as site:
        use(site, facts_of(release))


def use(site, facts):
    assert site.pages() == facts["pages"]
    for check in sign_in, read_definitions, search, read_belongings, browse, go_on_working:
        check(site, facts)


def sign_in(site, facts):
    accounts = site.core.accounts
    assert accounts.tokens.holder(facts["token"]).reach().roots == ("/hours",)
    assert accounts.sign_in.with_password("ed", PASSWORD, "here")


def read_definitions(site, facts):
    with site.core.database.read() as uow:
        kinds = {kind.name: kind for kind in KINDS}
        loaded = [kinds[record.kind].definition(record) for record in uow.definitions.everything()]
        assert pin.read_lock(uow).digest
    assert len({type(each.body) for each in loaded}) == 13
    assert (site.key(), site.core.vault.resolve("$Lab:ApiKey")) == (KEY, "from-the-file")
    site.roll_back()
    assert site.get("prompt", "kicker")["instructions"] == "Label {{lede}}"


def search(site, facts):
    assert site.core.search.backlog() == 0
    assert [site.hits(word)[0].path for word in ("cafe", "lighthouse")] == ["/ferries", "/media/rota.txt"]
    assert site.hits("automobile")[0].path == "/cars"  # Only by meaning, from the stored vectors.


def read_belongings(site, facts):
    core, admin = site.core, site.admin
    assert core.media.file(admin, UUID(facts["logo"]))[1].read_bytes() == chatting.PNG
    assert core.uploads.file(admin, UUID(facts["attachment"]))[1].read_bytes() == b"Soup of the day."
    assert remembering.remembered(site) == {"Prefers short titles."}
    workspace = workspace_of(site)
    workspace.write("notes/plan.md", b"Third.")
    versions = [workspace.read("notes/plan.md", each.id) for each in workspace.versions("notes/plan.md")]
    assert versions == [b"Third.", b"Second.", b"First."]


def browse(site, facts):
    caller = Caller(site, create_app(site.core))
    assert [task["status"] for task in caller.read({"id": facts["team"]})["tasks"]] == ["completed"] * 4
    for path, text in (
        (f"/apps/books/{facts['book']}", "The Last Ferry"),
        (f"/runs/{facts['finished']}", "Retitle it."),
        (f"/change-sets/{facts['pending']}", "Tickets"),
        ("/audit", "asked the model"),
    ):
        assert text in caller.client.get(path, follow_redirects=True).text, path


def go_on_working(site, facts):
    site.sets.apply(site.admin, UUID(facts["pending"]))
    site.sets.undo(site.admin, UUID(facts["applied"]))
    site.apply(site.answer({"id": facts["waiting"]}, "Boats"))
    assert [site.page(path).title for path in ("/prices", "/hours", "/ferries")] == [
        "Tickets",
        "Hours",
        "Boats",
    ]
    remembering.say(site, "And for dinner?", UUID(facts["conversation"]))
    assert "What is for lunch?" in [message.text for message in site.model.requests[-1].messages]
    site.add_page("/new", title="Timetable")
    assert site.paths("timetable")[0] == "/new"
