"""The image, the compose file and the units, as far as they can be tried with no engine or systemd."""

import configparser
import json
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from copydesk.config import SETTINGS, Config, variable_of
from copydesk_web.serving import CLOSING_SECONDS
from support.processes import COPYDESK
from support.services import free_port, missing, until

ROOT = Path(__file__).parent.parent
LONGEST_STOP = Config.drain_seconds + CLOSING_SECONDS
VARIABLES = {variable_of(name) for name in ("home", *SETTINGS)}


def image():
    """The last of each instruction."""
    lines = (ROOT / "Dockerfile").read_text().replace("\\\n", "").splitlines()
    return dict(line.split(" ", 1) for line in lines if re.match("[A-Z]+ ", line))


@pytest.fixture
def services(tmp_path):
    """As Compose reads them."""
    for compose in ["docker", "compose"], ["docker-compose"]:
        if (
            shutil.which(compose[0])
            and subprocess.run([*compose, "version"], capture_output=True).returncode == 0
        ):
            shutil.copy(ROOT / "compose.yaml", tmp_path)  # Away from a developer's .env.
            read = subprocess.run([*compose, "config"], cwd=tmp_path, capture_output=True, text=True)
            assert read.returncode == 0, read.stderr
            return yaml.safe_load(read.stdout)["services"]
    return missing("Docker Compose")


def test_the_image_is_built_from_every_package_and_runs_without_root():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needed = {
        each.partition("/")[0] for each in project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    }
    let_in = set(re.findall("^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    assert let_in == needed | {"pyproject.toml", "constraints.txt", project["project"]["readme"]}
    assert (
        set(image()["ARG"].removeprefix("EXTRAS=").split(","))
        <= project["project"]["optional-dependencies"].keys()
    )
    assert int(image()["USER"]) != 0


def test_only_the_server_is_published_and_a_drain_is_waited_for(services):
    published = {name: str(each["ports"]) for name, each in services.items() if "ports" in each}
    assert (list(published), "127.0.0.1" in published["server"]) == (["server"], True)
    assert services["postgres"]["network_mode"] == "none"
    assert services["weaviate"]["environment"]["DISABLE_TELEMETRY"] == "true"
    for name in "server", "worker":
        assert int(services[name]["stop_grace_period"].removesuffix("s")) > LONGEST_STOP
        assert services[name]["environment"].keys() <= VARIABLES


def test_the_services_work_as_plain_processes(services, home, postgres_server):
    """Each has the image's command, variables and health check, with a test's own folders and ports."""
    postgres_server.new_database("composed")
    [(sockets,)] = postgres_server.execute("SHOW unix_socket_directories")
    of_image = dict(each.split("=") for each in image()["ENV"].split() if each.startswith("COPYDESK_"))
    of_test = home.env | {"COPYDESK_HOST": "127.0.0.1", "COPYDESK_CACHE": str(home.path.parent / "cache")}
    assert (json.loads(image()["ENTRYPOINT"]), of_image.keys() <= VARIABLES) == ([COPYDESK.name], True)

    def start(name, port):
        given = of_image | services[name]["environment"]
        home.env = {key: str(port) if value == "5290" else value for key, value in given.items()} | of_test
        url = given["COPYDESK_DATABASE_URL"].replace("/copydesk?", f"/composed?port={postgres_server.port}&")
        home.env["COPYDESK_DATABASE_URL"] = url.replace("/var/run/postgresql", sockets)
        del home.env["COPYDESK_SEARCH_URL"]
        return home.spawn(*services[name]["command"])

    def is_healthy(port):
        check = json.loads(image()["HEALTHCHECK"].partition(" CMD ")[2])
        env = home.env | {"COPYDESK_PORT": str(port)}
        return subprocess.run([sys.executable, *check[1:]], env=env, capture_output=True).returncode == 0

    assert [each.wait(120) for each in [start("init", home.port), start("init", home.port)]] == [0, 0]
    assert not is_healthy(home.port)
    server = start("server", home.port)
    until(lambda: "http://localhost:5290/sign-in/" in server.log.read_text())
    worker = start("worker", workers_port := free_port())
    until(lambda: is_healthy(home.port) and is_healthy(workers_port))

    home.token = home.cli("token", "create", "admin").stdout.strip()
    run = home.wait_for(home.api("POST", "runs", {"agent": "assistant", "prompt": "Hello"})["id"])
    assert (run["status"], run["output"]) == ("completed", "Hello")
    for each in server, worker:
        each.terminate()
    assert [each.wait(60) for each in (server, worker)] == [0, 0]


@pytest.mark.parametrize(("name", "command"), [("copydesk", "serve"), ("copydesk-worker@", "worker")])
def test_a_unit_is_valid_and_confined(tmp_path, name, command):
    if not shutil.which("systemd-analyze"):
        missing("systemd")
    text = (
        (ROOT / f"packaging/{name}.service").read_text().replace("/opt/copydesk/bin/copydesk", str(COPYDESK))
    )
    (file := tmp_path / f"{name}.service").write_text(text)
    for arguments in ["verify"], ["security", "--offline=true", "--threshold=20"]:
        done = subprocess.run(["systemd-analyze", *arguments, file], capture_output=True, text=True)
        assert (done.returncode, name in done.stderr) == (0, False), done.stderr

    unit = configparser.ConfigParser(strict=False, interpolation=None)
    unit.read_string(text)
    assert shlex.split(unit["Service"]["ExecStart"])[1:] == [command]
    assert int(unit["Service"]["TimeoutStopSec"]) > LONGEST_STOP
    assert set(re.findall(r"COPYDESK_\w+", text)) <= VARIABLES
