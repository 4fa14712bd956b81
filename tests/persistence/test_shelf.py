from copydesk.accounts.credentials import recognise
from copydesk.site import Site


def test_what_another_process_changes_counts_at_once(any_site):
    any_site.add_user("ed")
    any_site.define("agent", "it")
    secret = any_site.core.accounts.create_token(any_site.admin, "ed")

    def seen():
        with any_site.core.database.read() as uow:
            return bool(recognise(uow, secret, "api")), bool(uow.definitions.by_alias("agent", "it"))

    with Site(any_site.core.config) as other:
        assert seen() == seen() == (True, True)
        other.accounts.users.delete(any_site.admin, "ed")
        assert seen() == (False, True)
        with other.database.write() as uow:
            uow.definitions.remove([uow.definitions.by_alias("agent", "it").id])
        assert seen() == (False, False)


def test_a_caller_that_changes_a_record_changes_nobody_elses(site):
    with site.core.database.read() as uow:
        uow.definitions.by_alias("agent", "assistant").body.clear()
        assert uow.definitions.by_alias("agent", "assistant").body
