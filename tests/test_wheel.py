"""The main job, from an install that has only the plain dependencies and cannot see the checkout."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import urllib3

from support import processes
from support.model_server import order
from support.site import write_tree

ROOT = Path(__file__).parent.parent
UV = [sys.executable, "-m", "uv", "--quiet"]
PINNED = ["--constraint", ROOT / "constraints.txt"]
PAGE = "---\ntitle: Hours\n---\nOpen on Monday. Ça va.\r\n"

pytestmark = pytest.mark.cold


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def dependencies(tmp_path_factory):
    """One environment serves both installs, since compiling its modules takes most of the time."""
    folder = tmp_path_factory.mktemp("environment")
    run(*UV, "venv", "--python", sys.executable, folder)
    run(*UV, "pip", "install", "--python", folder, *PINNED, "--requirements", ROOT / "pyproject.toml")
    return folder


@pytest.fixture
def environment(dependencies, tmp_path, monkeypatch):
    """`home` runs the `copydesk` that the test installs here. Ask for this fixture first."""
    monkeypatch.setattr(processes, "COPYDESK", dependencies / "bin/copydesk")
    for name in "PYTHONPATH", "PYTHONDONTWRITEBYTECODE":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    assert not processes.COPYDESK.exists()
    yield dependencies
    run(*UV, "pip", "uninstall", "--python", dependencies, "copydesk")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The checkout as it would be committed now."""
    folder = tmp_path_factory.mktemp("repository")
    git = ["git", "--git-dir", folder, "--work-tree", ROOT, "-c", "user.name=T", "-c", "user.email=t@t.test"]
    run("git", "init", "--bare", folder)
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "commit", "--no-gpg-sign", "--message", "All", cwd=ROOT)
    return folder


def do_the_main_job(home):
    page = write_tree(home.path.parent / "pages", {"hours.md": PAGE}) / "hours.md"
    before = page.read_bytes()
    assert home.cli("init").stderr == f"The site in {home.path} is ready.\n"
    home.cli("content", "import", page.parent)
    edit = order("replace_text", path="/hours", old="Monday", new="Friday")
    change_set = json.loads(home.cli("run", "assistant", edit, "--json").stdout)["changeSetId"]

    server = home.serve()
    headers = {"Authorization": f"Bearer {home.token}", "Connection": "close"}
    for path, expected in (f"/change-sets/{change_set}", b"Friday"), ("/static/copydesk.css", b"{"):
        answer = urllib3.request("GET", home.origin + path, headers=headers, timeout=60)
        assert (answer.status, expected in answer.data) == (200, True)
    for verb, expected in ("apply", before.replace(b"Monday", b"Friday")), ("undo", before):
        home.api("POST", f"change-sets/{change_set}/{verb}")
        home.cli("content", "export", page.parent)
        assert page.read_bytes() == expected
    server.terminate()
    assert (server.wait(60), "Traceback" in server.log.read_text()) == (0, False)


def test_a_wheel_built_from_the_sdist(environment, home, repository, tmp_path):
    run("git", "clone", repository, "clone")
    run(*UV, "build", "--no-build-isolation", "--python", sys.executable, "--out-dir", "dist", "clone")
    [wheel] = (tmp_path / "dist").glob("*.whl")
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    packages = [marker.parent for marker in Path("clone").glob("*/copydesk*/__init__.py")]
    files = ((file, each.parent) for each in packages for file in each.rglob("*") if file.is_file())
    assert packed == {file.relative_to(folder).as_posix() for file, folder in files}

    run(*UV, "pip", "install", "--python", environment, *PINNED, wheel)
    do_the_main_job(home)
    findings = json.loads(home.cli("doctor", "--json").stdout)["findings"]
    assert [each["status"] for each in findings if each["check"] == "extras"] == ["note"]


def test_an_install_from_a_git_url(environment, home, repository):
    pip = [sys.executable, "-m", "pip", "--python", environment]
    run(*pip, "install", "--no-compile", *PINNED, f"git+{repository.as_uri()}")
    do_the_main_job(home)
