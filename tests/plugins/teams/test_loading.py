"""A model's download, on a session's page and in its stream."""

import threading

from copydesk_plugins.teams.sessions.events import retold
from support.services import until


def test_a_download_shows_until_it_is_done(site, teams, players, meanwhile, client_for, monkeypatch):
    chat, downloaded, planning = site.model.chat, threading.Event(), players.hold(None)

    def loading(request, call):
        if not downloaded.is_set():
            call.progress("Downloading <it>", 1_000_000, 4_000_000)
            assert downloaded.wait(60)
            call.progress("Downloading <it>", 4_000_000, 4_000_000)
        return chat(request, call)

    monkeypatch.setattr(site.model, "chat", loading)
    session = teams.start()
    ended = meanwhile(session)
    try:
        shown = until(lambda: teams.read(session)["loading"])
        page = client_for("admin").get(f"/apps/teams/{session['id']}").text
    finally:
        downloaded.set()
    assert shown == {"what": "Downloading <it>", "done": 1_000_000, "total": 4_000_000}
    assert "Downloading &lt;it&gt;: 1.0 MB of 4.0 MB" in page
    until(lambda: teams.read(session)["loading"] is None)
    planning.set()
    assert ended.result()["status"] == "completed"

    runs = site.core.workbench(site.admin).runs
    told = [retold(event) for _, event in runs.events(session, ["progress"])]
    assert told[0] == {"type": "ModelLoading", **shown}
