from copydesk import Cancellation, Watcher
from copydesk.workspaces.watching import Watch
from support.office import workspace_of


def test_a_watcher_hears_of_what_is_there_and_of_each_change_in_its_folder(site):
    heard, ed = [], site.add_user("ed")
    watcher = Watcher(
        id="w", folder="documents", changed=lambda bench, _: heard.append(bench.user["username"])
    )
    watch = Watch(site.core.lockers, [watcher], site.core.workbench)
    own = workspace_of(site, ed)

    def look():
        heard.clear()
        watch.look(Cancellation())
        return heard

    own.write("documents/a.txt", b"one")
    workspace_of(site).write("elsewhere.txt", b"one")
    assert look() == ["ed"]
    assert look() == []
    own.delete("documents/a.txt")
    assert look() == ["ed"]


def test_a_deleted_users_files_go_with_them(site):
    ed = site.add_user("ed")
    for actor in (ed, site.admin):
        workspace_of(site, actor).write("a.txt", b"one")
    site.core.accounts.users.delete(site.admin, "ed")
    site.core.lockers.tidy()
    assert site.core.lockers.owners() == [site.admin.id]


def test_a_secret_is_stored_encrypted_and_only_for_its_user(site):
    own, others = (site.core.workbench(each).secrets for each in (site.admin, site.add_user("ed")))
    own.put("mail/password", "hunter2-hunter2")
    assert (own.get("mail/password"), others.get("mail/password")) == ("hunter2-hunter2", None)
    assert not any(b"hunter2" in file.read_bytes() for file in site.core.config.home.glob("*.*"))
    own.put("mail/password", None)
    assert own.get("mail/password") is None
