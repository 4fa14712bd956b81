import subprocess
import sys


def test_a_server_starts_without_a_markdown_parser_or_the_command_line(tmp_path):
    code = (
        "import pathlib, sys; from copydesk.config import Config; from copydesk.site import Site;"
        "from copydesk_web.app import create_app;"
        "create_app(Site(Config(home=pathlib.Path(sys.argv[1])), create=True));"
        "print([name in sys.modules for name in ('copydesk_web.kit', 'markdown_it', 'copydesk_web.cli')])"
    )

    started = subprocess.run(
        [sys.executable, "-c", code, tmp_path], capture_output=True, text=True, check=True
    )

    assert started.stdout == "[True, False, False]\n"
