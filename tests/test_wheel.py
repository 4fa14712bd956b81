import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parent.parent
USE_IT = """
import sys
sys.path[:0] = sys.argv[1:3]
from copydesk.site import Site
from copydesk.config import load_config
from copydesk_web.app import create_app
from copydesk_web.cli import main

for arguments in ["init", "--sample"], ["rename", "Shedbook", "Loanbook"]:
    main(arguments, standalone_mode=False)
with Site(load_config()) as site:
    client = create_app(site).test_client()
    print([client.get(path).status_code for path in ("/sign-in", "/static/copydesk.css")])
print({m.__file__.startswith(sys.argv[1]) for name, m in sys.modules.items() if name.startswith("copydesk")})
"""


def test_the_wheel_does_the_job_without_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "unpacked")
    assert all(top.name.startswith("copydesk") for top in (tmp_path / "unpacked").iterdir())
    files = (
        file for file in (ROOT / "plugins").rglob("*.*") if file.suffix in (".md", ".js", ".css", ".html")
    )
    assert [
        file for file in files if not (tmp_path / "unpacked" / file.relative_to(ROOT / "plugins")).exists()
    ] == []

    # Without `site`, Python ignores the .pth file that points at the checkout.
    command = [sys.executable, "-S", "-c", USE_IT, tmp_path / "unpacked", sysconfig.get_path("purelib")]
    env = os.environ | {"COPYDESK_HOME": str(tmp_path / "home")}
    done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert "To review: copydesk changes show" in done.stderr, done.stderr
    assert done.stdout.splitlines()[-2:] == ["[200, 200]", "{True}"]
