"""What needs no Weaviate. The rest is in tests/search_backends."""

import contextlib
import json
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from uuid import uuid4

import httpx
import pytest

from copydesk import CopydeskError, SearchSetup
from copydesk_plugins.weaviate import register_search_backends
from copydesk_plugins.weaviate.address import parse_address
from support.services import free_port

VERSION = (200, json.dumps({"version": "1.39.0"}))


def opened(url, key=""):
    return contextlib.closing(register_search_backends()[0].open(SearchSetup(url=url, key=key)))


@contextlib.contextmanager
def answering(answers, port=0):
    """Answers each path with its status and body, and has a gRPC port that never speaks."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.keys.append(self.headers["Authorization"])
            status, body = answers.get(self.path, (404, ""))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", port), Handler) as server, socket.create_server(("127.0.0.1", 0)) as grpc:
        server.keys, server.origin = [], f"weaviate://127.0.0.1:{server.server_port}"
        server.url = f"{server.origin}?grpc={grpc.getsockname()[1]}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("weaviate://host", "host:8080 host:50051 False Copydesk_"),
        (" Weaviate://HOST:81/staging2/?grpc=82 ", "host:81 host:82 False Staging2_"),
        ("weaviate://[::1]?grpc=:82", "[::1]:8080 [::1]:82 False Copydesk_"),
        ("weaviate://my_host?grpc=other", "my_host:8080 other:50051 False Copydesk_"),
        ("weaviate+https://a.test/?grpc=grpc-a.test:443", "a.test:443 grpc-a.test:443 True Copydesk_"),
    ],
)
def test_a_url_names_both_ports_and_the_collections(url, expected):
    assert " ".join(map(str, vars(parse_address(url)).values())) == expected


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("", "no usable host"),
        ("host:hunter2", "no usable host"),
        ("host:70000", "no usable host"),
        ("host?grpc=0", "no usable host"),
        ("host?grpc=http://host:1", "no usable host"),
        ("[::1", "cannot be read"),
        ("me:hunter2@host", "COPYDESK_SEARCH_KEY"),
        ("host?key=hunter2", "other than grpc"),
        ("host/my_site", "small letters and digits"),
        ("host:50051", "the same port"),
    ],
)
def test_a_bad_url_is_explained_and_not_quoted(rest, message):
    with pytest.raises(CopydeskError, match=message) as failure:
        opened(f"weaviate://{rest}")
    assert "hunter2" not in failure.value.message


def test_the_client_is_imported_late_and_leaves_the_warnings_alone():
    script = """
import sys, warnings, copydesk, copydesk_plugins.weaviate as plugin
(backend,) = plugin.register_search_backends()
assert not {"weaviate", "numpy"} & set(sys.modules)
before = list(warnings.filters)
backend.open(copydesk.SearchSetup(url="weaviate://127.0.0.1", key=""))
assert "weaviate" in sys.modules and warnings.filters == before
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


def test_without_the_client_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "weaviate", None)
    monkeypatch.delitem(sys.modules, "copydesk_plugins.weaviate.server", raising=False)
    with pytest.raises(CopydeskError, match=r"Install copydesk\[weaviate\]"):
        opened("weaviate://127.0.0.1")


def test_a_server_that_is_down_is_explained_and_used_once_it_is_up():
    port = free_port()
    with (
        socket.create_server(("127.0.0.1", 0)) as grpc,
        opened(f"weaviate://127.0.0.1:{port}?grpc={grpc.getsockname()[1]}") as store,
    ):
        for _ in range(2):
            with pytest.raises(CopydeskError, match=f"at 127.0.0.1:{port} failed.*Check that it is up"):
                store.passages("main", [uuid4()])
            with answering({"/v1/meta": VERSION}, port):
                assert store.passages("main", [uuid4()]) == []


def test_only_the_named_server_is_called_and_it_gets_the_key(monkeypatch):
    hosts, send = set(), httpx.Client.send

    def send_locally(client, request, **options):
        hosts.add(request.url.host)
        assert request.url.host == "127.0.0.1"
        return send(client, request, **options)

    monkeypatch.setattr(httpx.Client, "send", send_locally)
    with answering({"/v1/meta": VERSION}) as server, opened(server.url, "hunter2\n") as store:
        assert store.passages("main", [uuid4()]) == []
    assert (hosts, set(server.keys)) == ({"127.0.0.1"}, {"Bearer hunter2"})


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((401, '{"message": "hunter2 is no key"}'), "Set COPYDESK_SEARCH_KEY"),
        ((403, "{}"), "Set COPYDESK_SEARCH_KEY"),
        ((502, "Bad gateway"), "502.*Check that it is up"),
        ((200, "<html>Welcome</html>"), "COPYDESK_SEARCH_URL is right"),
        ((200, "{}"), "does not answer as Weaviate does"),
        ((200, "null"), "does not answer as Weaviate does"),
        ((200, '{"version": "1.20.0"}'), "not supported"),
    ],
)
def test_a_wrong_answer_is_explained_without_the_key(answer, message):
    with (
        answering({"/v1/meta": answer}) as server,
        opened(server.url, "hunter2") as store,
        pytest.raises(CopydeskError, match=message) as failure,
    ):
        store.create("main", 3)
    assert "hunter2" not in failure.value.message


def test_a_key_that_no_header_could_carry_is_refused():
    with pytest.raises(CopydeskError, match="COPYDESK_SEARCH_KEY holds"):
        opened("weaviate://127.0.0.1", "“key”")


def test_a_closed_or_silent_grpc_port_is_explained(monkeypatch):
    with answering({"/v1/meta": VERSION, "/v1/schema/Copydesk_main": (200, "{}")}) as server:
        with (
            opened(f"{server.origin}?grpc={free_port()}") as store,
            pytest.raises(CopydeskError, match=r"gRPC port .* \?grpc=HOST:PORT"),
        ):
            store.passages("main", [uuid4()])
        monkeypatch.setattr("copydesk_plugins.weaviate.server.READ_SECONDS", 2)
        with opened(server.url) as store, pytest.raises(CopydeskError, match="Check that it is up"):
            store.passages("main", [uuid4()])
