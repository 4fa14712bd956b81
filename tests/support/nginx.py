"""A real nginx on loopback, with the configuration that the docs give."""

import contextlib
import re
import shutil
import socket
import subprocess
from pathlib import Path

import trustme

from support.services import missing, until

MANUAL = Path(__file__).parents[2] / "docs/proxy.md"
_TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@contextlib.contextmanager
def nginx(folder, name, port, upstream):
    """Serves https://NAME:PORT/desk/, and gives the authority that has signed its certificate."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin") or missing("nginx")
    folder.mkdir()
    authority = trustme.CA()
    authority.issue_cert(name).private_key_and_cert_chain_pem.write_to_path(folder / "tls.pem")
    server = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    for pattern, ours in {
        r"/etc/ssl/example\.org\.\w+": f'"{folder}/tls.pem"',
        r"example\.org": name,
        r"listen 443": f"listen 127.0.0.1:{port}",
        r"http://127\.0\.0\.1:5290": upstream,
    }.items():
        server, found = re.subn(pattern, ours, server)
        assert found, pattern
    paths = "".join(f"{kind}_temp_path {kind};\n" for kind in _TEMPORARY)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        f"http {{ access_log off;\n{paths}{server}}}"
    )
    log = folder / "error.log"
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", log]) as process:
        try:
            until(lambda: process.poll() is not None or _listens(port))
            assert process.poll() is None, log.read_text()
            yield authority
        finally:
            process.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
