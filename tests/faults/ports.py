import contextlib
import random
import socket


def lasting_port():
    """Below those that the system hands out, so that nothing takes it while its owner restarts."""
    while True:
        port = random.SystemRandom().randrange(15_000, 16_000)
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
