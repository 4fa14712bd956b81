import os
import select
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from urllib3.util import parse_url

from copydesk import Cancelled, ModelCall, ModelError
from copydesk_plugins.remote_models.http import transport


@pytest.fixture(autouse=True)
def _plain_network(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    yield
    transport._tls.cache_clear()


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """A server's TLS context, with a certificate for localhost and models.test that the client trusts."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=Test")
    hosts = x509.SubjectAlternativeName([x509.DNSName("localhost"), x509.DNSName("models.test")])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(hosts, critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, file = serialization.Encoding.PEM, tmp_path / "server.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(certificate.public_bytes(pem) + private)
    monkeypatch.setenv("SSL_CERT_FILE", str(file))
    transport._tls.cache_clear()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    return context


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("begun", [False, True], ids=["before the headers", "in mid reply"])
def test_cancelling_closes_the_upstream_request(start_server, tls, chat, scheme, begun):
    server = start_server(tls if scheme == "https" else None)
    call = ModelCall(on_text=lambda _: threading.Timer(0.05, call.cancellation.request).start())

    def answer(exchange):
        if begun:
            exchange.begin()
            exchange.say("Half")
        else:
            call.cancellation.request()
        exchange.wait_for_hang_up()

    server.answer = answer
    with ThreadPoolExecutor() as pool:
        endpoint = f"{scheme}://localhost:{server.server_port}/v1"
        outcome = pool.submit(chat, call=call, endpoint=endpoint, silence_timeout=120)
        assert isinstance(outcome.exception(timeout=60), Cancelled)
    assert server.hung_up.wait(60)


def test_cancelling_does_not_wait_for_a_handshake(chat):
    call = ModelCall()
    with socket.create_server(("127.0.0.1", 0)) as mute, ThreadPoolExecutor() as pool:
        outcome = pool.submit(chat, call=call, endpoint=f"https://127.0.0.1:{mute.getsockname()[1]}/v1")
        with mute.accept()[0]:
            call.cancellation.request()
            assert isinstance(outcome.exception(timeout=5), Cancelled)


def test_two_hundred_streams_run_at_once_and_their_connections_are_reused(server, chat):
    everyone = threading.Barrier(200, timeout=30)
    server.answer = lambda exchange: (everyone.wait(), exchange.reply())
    with ThreadPoolExecutor(200) as pool:
        for _ in range(2):
            assert list(pool.map(lambda _: chat().message.text, range(200))) == ["Hello"] * 200
    assert len({request.client_address for request in server.requests}) == 200


def test_a_connection_that_the_server_closed_while_idle_is_replaced(server, chat):
    chat()
    server.requests[0].connection.shutdown(socket.SHUT_RDWR)
    assert chat().message.text == "Hello"


def test_a_certificate_for_another_name_is_refused(start_server, tls, chat):
    server = start_server(tls)
    with pytest.raises(ModelError, match="certificate was refused") as caught:
        chat(endpoint=f"https://127.0.0.1:{server.server_port}/v1")
    assert (caught.value.retryable, server.requests) == (False, [])


def test_plain_requests_go_through_the_proxy(server, chat, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url.replace("//", "//me:p%40ss@"))
    chat(endpoint="http://models.test/v1")
    [request] = server.requests
    assert (request.path, request.headers["Host"]) == (
        "http://models.test/v1/chat/completions",
        "models.test",
    )
    assert request.headers["Proxy-Authorization"] == "Basic bWU6cEBzcw=="


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_secure_requests_tunnel_through_the_proxy_which_never_sees_the_key(
    start_server, tls, chat, monkeypatch, scheme
):
    proxy, server = start_server(tls if scheme == "https" else None), start_server(tls)

    def tunnel(exchange):
        exchange.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        exchange.close_connection = True
        with socket.create_connection(server.server_address) as onward:
            other = {onward: exchange.connection, exchange.connection: onward}
            while data := (source := select.select(other, [], [])[0][0]).recv(65536):
                other[source].sendall(data)

    proxy.answer = tunnel
    monkeypatch.setenv("HTTPS_PROXY", f"{scheme}://localhost:{proxy.server_port}")
    for _ in range(2):
        assert chat(endpoint="https://models.test/v1", api_key="sk-secret").message.text == "Hello"
    [request] = proxy.requests
    assert (request.path, request.headers["Authorization"]) == ("models.test:443", None)
    assert server.requests[0].headers["Host"] == "models.test"


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "[::1]", "near.test"])
def test_loopback_and_exempt_hosts_skip_the_proxy(server, monkeypatch, host):
    monkeypatch.setenv("ALL_PROXY", server.url)
    monkeypatch.setenv("NO_PROXY", "near.test")
    assert transport._proxy_for(parse_url(f"http://{host}:8000/v1")) is None
    assert transport._proxy_for(parse_url("http://far.test/v1")) == parse_url(server.url)
