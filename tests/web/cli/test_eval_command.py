import json
import signal
import threading
from types import SimpleNamespace

import pytest

from copydesk.config import Config
from copydesk.evals.store import ResultQuery
from copydesk.site import Site
from support.evals import add_test, says


@pytest.fixture
def opened(home):
    home.set_up()
    with Site(Config(home=home.path)) as core:
        yield SimpleNamespace(core=core, admin=core.accounts.local_admin())


def test_it_exits_1_on_a_regression_and_says_why(home, opened, model_server):
    assert "nothing was checked" in home.cli("eval", status=1).stderr
    add_test(opened, says("hello"))
    assert "This is now the baseline of check" in home.cli("eval", "--set-baseline").stderr

    model_server.respond = lambda request: {"content": "Go away"}
    assert home.cli("eval", "check", "--runs", 2, status=1).stdout.splitlines()[:3] == [
        "FAIL  check: 0 of 2 passed (0%), baseline 100%, pass@2 0, pass^2 0, score 0.00",
        "      contains (contains): The reply lacks 'hello'. (2 runs)",
        "      Reply: 'Go away' (2 runs)",
    ]
    (execution,) = json.loads(home.cli("eval", "--tolerance", 1, "--json").stdout)["results"].values()
    assert (execution["defaultMetrics"]["passRate"], execution["isRegression"]) == (0, False)


def test_ctrl_c_cancels_the_runs_and_keeps_no_half_result(home, opened, model_server):
    add_test(opened, says("hello"), runCount=10)
    asked, over = threading.Event(), threading.Event()
    model_server.respond = lambda request: (asked.set(), over.wait(120), {"content": "Late"})[-1]
    process = home.spawn("eval")
    try:
        assert asked.wait(60)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 1
    finally:
        over.set()
    assert "Cancelled after 0 of 1 test" in process.log.read_text()
    assert {run.status for run in opened.core.runs.listing(opened.admin).items} == {"cancelled"}
    assert opened.core.evals.history.listing(opened.admin, ResultQuery()).total == 0
