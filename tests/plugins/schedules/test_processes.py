"""The command, and a real server that is killed."""

import json
from datetime import UTC, datetime, timedelta

from support.services import until


def test_a_schedule_that_fell_due_while_the_server_was_dead_runs_once(home):
    home.set_up()
    server = home.serve()
    home.cli("schedules", "add", "assistant", "0 9 * * MON", "Weekly.", "--time-zone", "Europe/Paris")
    soon = datetime.now(UTC) + timedelta(seconds=20)
    made = json.loads(home.cli("schedules", "add", "assistant", soon.isoformat(), "Once.", "--json").stdout)
    home.kill(server)
    until(lambda: datetime.now(UTC) > soon)
    home.serve()
    until(lambda: "completed" in home.cli("schedules", "log", made["id"][:8]).stdout)
    assert home.api("GET", "runs")["total"] == 1
    assert "paused" in home.cli("schedules", "pause", "weekly.").stdout
    assert "09:00 Europe/Paris" in home.cli("schedules", "resume", "Weekly.").stdout
    home.cli("schedules", "remove", "Weekly.")
    assert [line.split()[-1] for line in home.cli("schedules", "list").stdout.splitlines()] == ["over"]
