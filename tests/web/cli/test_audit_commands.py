import json

import pytest
from click.testing import CliRunner

from copydesk.agents.agent import AGENT
from copydesk_web.cli import main
from support.audit import log_call


@pytest.fixture
def cli(site):
    def invoke(*arguments, status=0):
        home = ["--home", str(site.core.config.home)]
        result = CliRunner().invoke(main, [*home, *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


def test_audit_lists_and_shows_entries(site, cli, api):
    call = log_call(site, site.add_user("ed"), prompt_snapshot="Describe \x1b[2J this")
    log_call(site, kind="tool", action="forged\nline")
    [line] = cli("audit", "--user", "ED", "--kind", "model", "--from", "2020-01-01").stdout.splitlines()
    assert line.split()[3:] == ["ed", "model.chat", "writer", "Succeeded", "110", "tokens"]
    newest = cli("audit", "--take", 1)
    assert (newest.stdout.count("\n"), "Raise --take" in newest.stderr) == (1, True)
    assert "promptSnapshot: Describe \ufffd[2J this" in cli("audit", call.id).stdout
    assert json.loads(cli("audit", "--search", "chat", "--json").stdout) == api(
        "GET", "audit-logs?kind=model"
    )
    assert json.loads(cli("audit", call.id, "--json").stdout) == api("GET", f"audit-logs/{call.id}")
    day = call.start_time.date()
    assert "model.chat" in cli("audit", "--from", day, "--to", day).stdout
    assert "There is no user 'nobody'" in cli("audit", "--user", "nobody", status=1).stderr
    assert "Not a valid datetime" in cli("audit", "--to", "soon", status=1).stderr


def test_usage_prints_a_table_or_the_routes_answer(site, cli, api):
    assert "No model was called" in cli("usage").stderr
    assistant = site.core.definitions.get(site.admin, AGENT, "assistant")
    log_call(site)
    log_call(site, feature_id=assistant.id, feature_alias="assistant", model_id="big", input_tokens=2000)
    assert [line.split() for line in cli("usage").stdout.splitlines()[1:]] == [
        ["assistant", "1", "0", "2,000", "10", "0.1000"],
        ["writer", "1", "0", "100", "10", "0.1000"],
        ["Total", "2", "0", "2,100", "20", "0.2000"],
    ]
    assert "small" not in cli("usage", "--by", "model", "--agent", "assistant").stdout
    assert "No model was called" in cli("usage", "--from", "2020-01-01", "--to", "2020-02-01").stderr
    for by, route in ("user", "by-user"), ("day", "time-series"):
        assert json.loads(cli("usage", "--by", by, "--json").stdout) == api("GET", f"analytics/usage-{route}")
