import json

from click.testing import CliRunner

from copydesk_web.cli import main


def test_checking_and_moving_without_a_server(site):
    def cli(*arguments, status=0):
        result = CliRunner().invoke(main, [*arguments, "--home", str(site.core.config.home)])
        assert result.exit_code == status, result.output
        return result

    site.add_page("/menu")
    site.add_page("/home", body="Text.\n[a](/menu/)")
    assert "0 broken links, 1 working" in cli("links", "check").stderr
    assert "no page at or below /typo" in cli("links", "check", "--under", "/typo", status=1).stderr
    assert cli("links", "to", "/menu").stdout == "/home (body, line 2): /menu/\n  ok: Leads to /menu.\n"

    assert (
        "broke 1 link in 1 page. To keep the old address" in cli("content", "move", "/menu", "/food").stderr
    )
    [link] = json.loads(cli("links", "check", "--json", status=1).stdout)["items"]
    assert link["suggestion"] == "/food"
    cli("links", "check", "--ignore", "/menu*")

    assert "with 1 redirect" in cli("content", "move", "/menu", "/food", "--redirect").stderr
    assert json.loads(cli("links", "from", "/home", "--json").stdout)["items"][0]["leadsTo"] == "/food"
