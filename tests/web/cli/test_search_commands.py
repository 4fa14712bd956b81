import json

from click.testing import CliRunner

from copydesk.testing import call
from copydesk_web.cli import main
from copydesk_web.cli.run_report import report
from support.embeddings import MeaningSite
from support.model_server import embeddings


def test_the_index_is_looked_after_without_a_server(tmp_path, model_server, monkeypatch):
    def cli(*arguments, status=0):
        result = CliRunner().invoke(main, [*arguments, "--home", str(tmp_path / "home")])
        assert result.exit_code == status, result.output
        return result.output

    monkeypatch.setenv("COPYDESK_EMBEDDINGS", "on")
    with MeaningSite(tmp_path / "home") as site:
        connection = site.define(
            "connection", "remote", providerId="openai", settings={"endpoint": model_server.url}
        )
        site.embed_with(connection, "openai", "small")
        site.add_page("/a", title="Garage", body="cars")
        site.add_page("/b", body="poison")
    assert "Not yet indexed: 2 items" in cli("content", "search", "automobile")
    model_server.embed = lambda request: 400 if "poison" in request["input"] else embeddings(request)
    assert "site: 1 indexed, 1 failed.\n  /b: The connection remote" in cli("index", "run", status=1)
    assert cli("content", "search", "automobile") == "/a  Garage\n"
    assert json.loads(cli("index", "status", "--json"))["failed"] == 1
    model_server.embed = embeddings
    assert (
        cli("index", "retry")
        == cli("index", "rebuild")
        == cli("index", "status")
        == "site: 2 indexed.\nModel: small.\n"
    )


def test_a_runs_report_names_the_sources_that_it_cites(site, capsys):
    site.add_page("/a", title="Hours", body="We open at nine.")
    site.add_page("/b", title="Jobs", body="Open posts.")
    site.model.script(call("search_content", query="open"), "At nine [/a].")
    run = site.start("assistant", "When?")
    site.finish(run)
    report(site.core, site.admin, site.core.runs.get(site.admin, run.id), False)
    assert capsys.readouterr().err == "Source: /a Hours\nNothing was staged.\n"
