"""UDP sockets and their addresses."""

import ipaddress
import socket

from copydesk import CopydeskError
from copydesk_plugins.telephone.addresses import DEFAULT_PORT, Uri

Address = tuple[str, int]


def bound(host: str, port: int) -> socket.socket:
    """Raises `OSError`."""
    udp = socket.socket(_family(host), socket.SOCK_DGRAM)
    try:
        udp.bind((host, port))
    except OSError:
        udp.close()
        raise
    return udp


def resolve(uri: Uri, listen_host: str) -> list[Address]:
    """Those of its addresses that are of the same family as ours. It may block."""
    host, port = uri.host.strip("[]"), uri.port or DEFAULT_PORT
    try:
        found = socket.getaddrinfo(host, port, _family(listen_host), socket.SOCK_DGRAM)
    except (OSError, UnicodeError) as error:
        raise CopydeskError(f"{uri.host} has no address. Check its spelling.", code="unreachable") from error
    addresses = [(str(each[4][0]), port) for each in found]
    if (
        ipaddress.ip_address(listen_host).is_loopback
        and not ipaddress.ip_address(addresses[0][0]).is_loopback
    ):
        message = f"{uri.host} cannot be reached from {listen_host}. Set `listenHost` to 0.0.0.0."
        raise CopydeskError(message, code="unreachable")
    return addresses


def facing(peer: Address, listen_host: str) -> str:
    """Our address as that peer would write it, also when we listen on all."""
    if not ipaddress.ip_address(listen_host).is_unspecified:
        return listen_host
    with socket.socket(_family(listen_host), socket.SOCK_DGRAM) as probe:
        try:
            probe.connect(peer)  # It sends nothing, and only picks a route.
        except OSError:
            return listen_host
        return str(probe.getsockname()[0])


def written(address: Address) -> str:
    host, port = address
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _family(host: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in host else socket.AF_INET
