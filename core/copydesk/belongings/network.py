"""Connections to hosts that a user or a model names, which must not lead into the site's own network."""

import ipaddress
import re
import socket
from collections.abc import Callable, Sequence

from copydesk.errors import CopydeskError, Forbidden, InvalidInput

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_UNICAST = ipaddress.ip_network("2000::/3")
# Python's own list lacks these before 3.11.10 and 3.12.4. The last is Azure's host, on a public address.
_NOT_PUBLIC = tuple(map(ipaddress.ip_network, ("192.0.0.0/24", "2002::/16", "3fff::/20", "168.63.129.16/32")))
_ENTRY = re.compile(r"(?:\[(?P<six>[^\]]+)\]|(?P<host>[^:\s\[\]]+))(?::(?P<port>\d{1,5}))?")
_NAME = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*")


class Network:
    """Refuses private, loopback and link-local addresses, unless the policy's `privateHosts` lists them."""

    def __init__(self, listed: Callable[[], Sequence[str]]) -> None:
        self._listed = listed

    def connect(self, host: str, port: int, timeout: float = 30) -> socket.socket:
        """To the very address that was checked, so a second answer from DNS changes nothing.

        Raises `Forbidden` with the code `private_address`, or `CopydeskError` with `unreachable`.
        """
        failure: OSError | None = None
        for family, place in self._vetted(host, port):
            connection = None
            try:
                connection = socket.socket(family, socket.SOCK_STREAM)
                connection.settimeout(timeout)
                connection.connect(place)
            except OSError as error:
                failure = error
                if connection:
                    connection.close()
            else:
                return connection
        cause = (failure and failure.strerror) or "it did not answer in time"
        raise CopydeskError(f"{host}:{port} cannot be reached: {cause}.", code="unreachable") from failure

    def _vetted(self, host: str, port: int) -> list[tuple[int, tuple[object, ...]]]:
        name = host.removeprefix("[").removesuffix("]")
        if not 0 < port < 65536 or not name or "\0" in name:
            raise InvalidInput(f"{host[:100]!r} with the port {port} is no address.")
        try:
            answers = socket.getaddrinfo(name, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            raise CopydeskError(f"The name {host[:100]!r} is not known.", code="unreachable") from error
        entries = list(map(parsed_entry, self._listed()))
        for answer in answers:
            address = _unwrapped(ipaddress.ip_address(str(answer[4][0]).partition("%")[0]))
            if not is_public(address) and not any(_allows(entry, name, address, port) for entry in entries):
                raise Forbidden(
                    f"{host} is a private or local address. An admin can list it under privateHosts.",
                    code="private_address",
                )
        return [(answer[0], answer[4]) for answer in answers[:4]]


Entry = tuple[str | ipaddress.IPv4Network | ipaddress.IPv6Network, int | None]


def parsed_entry(entry: str) -> Entry:
    """A name, an address or a range, perhaps with a port."""
    found = _ENTRY.fullmatch(text := entry.strip().lower())
    host, port = (found["six"] or found["host"], found["port"]) if found else (text, None)
    try:
        return ipaddress.ip_network(host, strict=False), int(port) if port else None
    except ValueError:
        if not _NAME.fullmatch(host.removesuffix(".")):
            raise InvalidInput(
                f"{entry!r} is no host. Write it as wiki.internal, 10.0.0.5:8080 or 10.0.0.0/24."
            ) from None
        return host.removesuffix("."), int(port) if port else None


def is_public(address: Address) -> bool:
    if address.version == 6 and address not in _UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in each for each in _NOT_PUBLIC)


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for."""
    if isinstance(address, ipaddress.IPv6Address):
        return (
            ipaddress.IPv4Address(address.packed[-4:])
            if address in _NAT64
            else address.ipv4_mapped or address
        )
    return address


def _allows(entry: Entry, name: str, address: Address, port: int) -> bool:
    place, only_port = entry
    fits = place == name.lower().removesuffix(".") if isinstance(place, str) else address in place
    return fits and only_port in (None, port)
