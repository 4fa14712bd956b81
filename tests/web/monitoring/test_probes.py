import json
import signal
from unittest.mock import ANY

import sqlalchemy as sa
import urllib3

from copydesk.errors import CopydeskError
from support.services import free_port, until

STUBBORN = """
import pathlib, time
from copydesk import Workflow, hookimpl

def run(flow):
    def wait(step):
        home = pathlib.Path(__file__).parent.parent
        (home / "began").touch()
        while True:
            step.cancellation.sleep(0.05)
    flow.step("wait", wait)

@hookimpl
def register_workflows():
    return [Workflow(id="stubborn", name="Stubborn", run=run, uses_model=False)]
"""


def test_readiness_follows_database_home_and_draining_while_liveness_stays(site, app, monkeypatch, caplog):
    client, core = app.test_client(), site.core

    def probed():
        ready = client.get("/health/ready")
        assert ready.json == {"status": "ok" if ready.status_code == 200 else "unavailable", "timestamp": ANY}
        assert client.get("/health/live").status_code == 200
        return ready.status_code

    def fail():
        raise CopydeskError("The database failed.")

    assert probed() == 200
    with monkeypatch.context() as patch:
        patch.setattr(core.database, "schema_state", fail)
        assert (probed(), probed(), caplog.text.count("The database failed.")) == (503, 503, 1)
    away = core.config.home.rename(core.config.home.with_name("away"))
    assert (probed(), "home cannot be written" in caplog.text) == (503, True)
    away.rename(core.config.home)
    for change, status in ("version_num || 'x'", 503), ("rtrim(version_num, 'x')", 200):
        with core.database.transaction(writing=True) as connection:
            connection.execute(sa.text(f"UPDATE alembic_version SET version_num = {change}"))
        assert probed() == status
    app.config["IS_SERVING"] = lambda: False
    assert probed() == 503
    del app.config["IS_SERVING"]
    core.worker.stop()
    assert probed() == 503


def test_a_worker_answers_on_its_own_port_and_drains_until_a_second_signal(site, home):
    def get(path, **headers):
        return urllib3.request("GET", f"http://127.0.0.1:{port}{path}", headers=headers, retries=False)

    port = free_port()
    (home.path / "plugins/stubborn.py").write_text(STUBBORN)
    site.core.registry.catch_up()
    site.add_agent("stubborn", workflowId="stubborn")
    token, run = site.core.accounts.create_token(site.admin, "admin"), site.start("stubborn")
    settings = "--Log:Format", "json", "--Drain:Seconds", 600
    worker = home.spawn("worker", "--monitoring-port", port, *settings)
    until(lambda: (home.path / "began").exists() or "stopped" in worker.log.read_text() or worker.poll())
    assert (home.path / "began").exists(), worker.log.read_text()

    assert (get("/health/ready").status, get("/metrics").status, get("/api/v1/me").status) == (200, 401, 404)
    scraped = get("/metrics", Authorization=f"Bearer {token}").data.decode()
    assert {'copydesk_site_runs{status="running"} 1.0', "copydesk_site_workers 1.0"} < set(
        scraped.split("\n")
    )
    worker.send_signal(signal.SIGTERM)
    until(lambda: get("/health/ready").status == 503)
    assert (get("/health/live").status, site.core.runs.get(site.admin, run.id).status) == (200, "running")
    worker.send_signal(signal.SIGTERM)
    assert (worker.wait(60), site.core.runs.get(site.admin, run.id).status) == (0, "queued")
    lines = [json.loads(line) for line in worker.log.read_text().splitlines()]
    assert [line["status"] for line in lines if line["message"] == "A run has stopped."] == ["queued"]
