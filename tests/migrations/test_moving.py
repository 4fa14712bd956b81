"""From a running server on SQLite to one on PostgreSQL, with real processes."""

import itertools
import threading
from uuid import uuid4

from support.backups import restore

PAGES = 6


def test_a_sweep_that_is_under_way_in_the_backup_ends_in_the_restored_site(
    home, model_server, postgres_server, tmp_path
):
    calls, reached, backed_up = itertools.count(1), threading.Event(), threading.Event()

    def respond(request):
        if next(calls) > PAGES // 2:
            reached.set()
            assert backed_up.wait(300)
        return {"content": "A description."}

    model_server.respond = respond
    home.set_up({f"p{number}.md": f"# Page {number}\n\nWords." for number in range(PAGES)})
    old = home.serve()
    run = home.api("POST", "runs", {"agent": "describer", "each": ["all"]})
    assert reached.wait(120)
    home.cli("backup", tmp_path / "site.zip")
    home.kill(old)
    backed_up.set()

    url = postgres_server.new_database(f"test_{uuid4().hex}")
    assert restore(tmp_path / "site.zip", tmp_path / "new", url).runs_under_way == 1
    home.env |= {"COPYDESK_HOME": str(tmp_path / "new"), "COPYDESK_DATABASE_URL": url}
    home.serve()
    run = home.wait_for(run["id"])
    assert (run["status"], run["items"]["done"]) == ("completed", PAGES)
    assert home.api("GET", f"change-sets/{run['changeSetId']}/changes")["total"] == PAGES
