import subprocess
import sys

from werkzeug.routing import Rule

from copydesk_web.app import create_app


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


def test_an_address_is_compiled_once_and_only_when_it_is_first_spelled(site, monkeypatch):
    compiled, compile_builder = [], Rule._compile_builder

    def counting(rule, with_query):
        compiled.append(rule.rule)
        return compile_builder(rule, with_query)

    monkeypatch.setattr(Rule, "_compile_builder", counting)
    addresses = create_app(site.core).url_map.bind("")
    assert compiled == []

    spelled = [addresses.build("health", {"rule": "a b"}, append_unknown=each) for each in (True, False) * 2]

    assert (spelled, compiled) == (["/health?rule=a+b", "/health"] * 2, ["/health"] * 2)
