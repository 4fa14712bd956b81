import json
import logging
import re
import threading

import pytest
from click.testing import CliRunner

from copydesk.config import Config
from copydesk.content.service import Content
from copydesk.monitoring import crashes, logs
from copydesk_web.app import create_app
from copydesk_web.cli import main
from support.site import Desk

log = logging.getLogger("copydesk.test")


def logging_in(home, **settings):
    return logs.logging_for(Config(home=home, **settings), to_console=True)


def lines_in(home):
    return [json.loads(line) for line in (home / "copydesk.log").read_text().splitlines()]


def reports_in(home):
    return [json.loads(file.read_text()) for file in (home / "crashes").glob("*")]


def fail(*_, **__):
    raise KeyError("Embargoed".lower())


def test_every_line_of_a_sweep_names_its_run_and_none_its_content(site, capsys):
    home = site.core.config.home
    site.add_page("/embargoed", title="embargoed")
    site.model.respond(lambda request: log.info("From an item.") or "embargoed")
    with logging_in(home, log_format="json"):
        run = site.run("assistant", "embargoed", each=["all"])
    lines = lines_in(home)
    assert [(line["message"], line["run_id"]) for line in lines] == [
        (message, run["id"]) for message in ("A run has started.", "From an item.", "A run has stopped.")
    ]
    assert (lines[-1]["status"], lines[-1]["user_id"]) == ("completed", str(site.admin.id))
    assert capsys.readouterr().err == (home / "copydesk.log").read_text()
    assert "embargoed" not in str(lines)


def test_a_request_has_an_id_and_is_logged_by_its_route(tmp_path):
    with Desk(tmp_path, access_log=True) as site, logging_in(tmp_path, log_format="json"):
        client = create_app(site.core).test_client()
        link = site.core.accounts.create_sign_in_link(site.admin, "admin")
        token = {"Authorization": f"Bearer {site.core.accounts.create_token(site.admin, 'admin')}"}
        ids = [
            answer.headers.get("X-Request-Id")
            for answer in (
                client.get("/api/v1/search?q=embargoed", headers=token | {"X-Request-Id": "from-proxy"}),
                client.get(f"/sign-in/{link}", headers={"X-Request-Id": 'bad "id"'}),
                client.get("/embargoed"),
                client.get("/health/live"),
            )
        ]
        log.info("Afterwards.")
    first, second, third, later = lines = lines_in(tmp_path)
    assert [*(each["request_id"] for each in lines[:3]), None] == ids
    assert (ids[0], bool(re.fullmatch("[0-9a-f]{16}", ids[1]))) == ("from-proxy", True)
    assert (first["route"], first["status"], first["user"]) == ("/api/v1/search", 200, "admin")
    assert (second["route"], third["route"], "request_id" in later) == (
        "/sign-in/<secret>",
        "unmatched",
        False,
    )
    assert not re.search("embargoed|cd_", str(lines))


def test_secrets_are_masked_and_no_line_can_be_forged(tmp_path, capsys):
    settings = {"model_key": "a model's key", "database_url": "postgresql://ann:pass%20word1@db/news"}
    with logging_in(tmp_path, **settings):
        log.warning("%s", f"a model's key, pass word1, /sign-in/cd_{'x' * 43}, https://u:p@host/\nERROR \x1b")
        log.debug("Too fine.")
        logging.getLogger("urllib3").info("A library's chatter.")
    [line] = capsys.readouterr().err.splitlines()
    masked = "********, ********, /sign-in/********, https://********@host/"
    assert line.partition(" ")[2].startswith(f"WARNING copydesk.test: {masked}\\nERROR \\x1b pid=")


@pytest.mark.parametrize(("level", "is_quoted"), [("error", False), ("debug", True)])
def test_an_errors_message_reaches_the_console_only_for_debugging(tmp_path, capsys, level, is_quoted):
    with logging_in(tmp_path, log_level=level):
        thread = threading.Thread(target=fail)
        thread.start()
        thread.join()
    console = capsys.readouterr().err
    assert ("KeyError" in console, "embargoed" in console) == (True, is_quoted)
    assert "KeyError: 'embargoed'" in (tmp_path / "copydesk.log").read_text()
    assert not (tmp_path / "crashes").exists()


def test_the_file_is_moved_aside_for_all_who_share_it(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "MAX_FILE_BYTES", 1000)
    with logging_in(tmp_path), logging_in(tmp_path):
        log.info("%s", "long " * 120)
        log.info("Later.")
    assert (tmp_path / "copydesk.log.1").read_text().count("copydesk.test: long") == 2
    assert (tmp_path / "copydesk.log").read_text().count("Later.") == 2


def test_a_missing_home_is_neither_made_nor_complained_of(tmp_path, capsys):
    with logging_in(tmp_path / "none", crash_reports=True):
        log.error("Said once.", exc_info=KeyError())
    assert (list(tmp_path.iterdir()), "Logging error" in capsys.readouterr().err) == ([], False)


def test_a_crash_of_a_run_request_or_command_leaves_only_types_and_our_frames(site, client_for, monkeypatch):
    def wrapped(flow):
        try:
            fail()
        except KeyError as error:
            raise RuntimeError("embargoed") from error

    home = site.core.config.home
    site.add_workflow(wrapped)
    monkeypatch.setattr(Content, "listing", fail)
    with logging_in(home, crash_reports=True):
        assert [site.run("flow")["status"] for _ in range(2)] == ["failed"] * 2
        [report] = reports_in(home)
        assert [each["type"] for each in report["exceptions"]] == ["KeyError", "RuntimeError"]
        assert client_for("admin").get("/api/v1/content").status_code == 500
    ended = CliRunner().invoke(main, ["init", "--sample", "--home", home, "--setting", "crash_reports=on"])
    assert isinstance(ended.exception, KeyError)

    reports = reports_in(home)
    frames = [frame for each in reports for error in each["exceptions"] for frame in error["frames"]]
    assert [sorted(each) for each in reports] == [["exceptions", "version"]] * 3
    assert all(re.fullmatch(r"copydesk[\w.]*:\d+ in [\w.<>]+", frame) for frame in frames)
    assert {"copydesk.runs.executor", "copydesk_web.api.content", "copydesk_web.cli.setup"} <= {
        frame.partition(":")[0] for frame in frames
    }
    assert not re.search("embargoed|/", str(reports))


def test_only_so_many_reports_are_kept(tmp_path):
    with logging_in(tmp_path, crash_reports=True):
        for number in range(crashes.MAX_REPORTS + 5):
            log.error("Failed.", exc_info=type(f"Error{number}", (Exception,), {})())
    kept = {report["exceptions"][0]["type"] for report in reports_in(tmp_path)}
    assert (len(kept), f"Error{number}" in kept) == (crashes.MAX_REPORTS, True)
