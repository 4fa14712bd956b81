"""The example in the plugin guide, built and installed as a stranger's package would be."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parent.parent / "examples/copydesk-reading-time"


def python(*arguments, **options):
    done = subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, timeout=300, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    target = tmp_path_factory.mktemp("packages")
    offline = "--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"
    python("-m", "pip", "install", *offline, "--no-cache-dir", "--target", target, EXAMPLE)
    return target


def test_the_command_finds_and_runs_it(home, installed):
    assert "reading-time" not in home.cli("plugins", "list").stdout
    home.env["PYTHONPATH"] = str(installed)
    assert "  tools: reading_time\n  workflows: reading-time\n" in home.cli("plugins", "list").stdout

    home.set_up({"essay.md": "---\ntitle: Essay\n---\n" + "word " * 450})
    run = json.loads(home.cli("run", "timer", "--json").stdout)
    home.cli("changes", "apply", run["changeSetId"])
    home.cli("content", "export", home.path.parent / "pages")
    assert "readingMinutes: 3\n" in (home.path.parent / "pages/essay.md").read_text()


def test_its_own_tests_pass(home, installed, tmp_path):
    tests = shutil.copytree(EXAMPLE / "tests", tmp_path / "tests")  # Away from the source.
    env = home.env | {"PYTHONPATH": str(installed)}
    assert "3 passed" in python("-m", "pytest", "--basetemp", tmp_path / "temp", cwd=tests, env=env)
