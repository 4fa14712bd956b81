import json

from click.testing import CliRunner

from copydesk_web.cli import main


def test_a_set_is_shown_with_its_warnings_scheduled_and_called_off(site):
    site.add_page("/a", body="It costs 15.")
    set_id = str(site.stage(lambda content: content.set_field("/a", "body", "It costs 50.")))

    def changes(command, *arguments, status=0):
        result = CliRunner().invoke(
            main, ["--home", str(site.core.config.home), "changes", command, set_id, *arguments]
        )
        assert result.exit_code == status, result.output
        return result.output

    assert "is not a time" in changes("schedule", "soon", status=2)
    assert json.loads(changes("schedule", "2999-01-31T09:00+01:00", "--json"))["scheduledAt"].startswith(
        "2999-01-31T08:00"
    )
    shown = changes("show")
    assert "Scheduled for 2999" in shown
    assert "Warning: Alters 1 number. 15 → 50" in shown
    assert json.loads(changes("call-off", "--json"))["scheduledAt"] is None
