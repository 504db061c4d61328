"""Which addresses private text may be sent to."""

import socket
from collections.abc import Callable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from attrs import frozen

from crossfoot.core import Cause, InputError, ServiceError

Resolver = Callable[[str], Sequence[str]]

_OLLAMA_PORT = 11434
_SCHEME_PORTS = {"http": 80, "https": 443}
_PRIVATE = tuple(
    ip_network(network)
    for network in (
        "127.0.0.0/8",
        "10.0.0.0/8",
        "172.16.0.0/12",
        "192.168.0.0/16",
        "100.64.0.0/10",
        "::1/128",
        "fc00::/7",
    )
)


@frozen(kw_only=True)
class Destination:
    scheme: str
    name: str
    port: int
    path: str
    addresses: tuple[str, ...]
    """Already checked. Connecting to these, not to `name`, leaves DNS no second chance."""


def system_resolver(name: str) -> list[str]:
    return [str(info[4][0]) for info in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)]


def private_destination(host: str, resolve: Resolver = system_resolver) -> Destination:
    """Parse a host as Ollama spells it, and keep only its private addresses."""
    scheme, name, port, path = _split(host)
    if literal := _address(name):
        addresses = [literal]
    else:
        try:
            addresses = [ip_address(address) for address in resolve(name)]
        except (OSError, UnicodeError):
            addresses = []
    if not addresses:
        raise ServiceError("The model server's name does not resolve.", Cause.SERVER_UNREACHABLE)
    # A name may have others too: Bonjour adds a link-local address, and IPv6 a public one.
    private = [address for address in dict.fromkeys(addresses) if _is_private(address)]
    if not private:
        raise InputError(
            f"Refused the model server {name}: "
            f"{addresses[0]} is not a loopback or private address.",
            Cause.DESTINATION_REFUSED,
        )
    # IPv4 first, since that is where Ollama listens by default.
    ordered = sorted(private, key=lambda address: address.version)
    return Destination(
        scheme=scheme, name=name, port=port, path=path, addresses=tuple(map(str, ordered))
    )


def _is_private(address: IPv4Address | IPv6Address) -> bool:
    plain = getattr(address, "ipv4_mapped", None) or address
    return any(plain in network for network in _PRIVATE)


def _split(host: str) -> tuple[str, str, int, str]:
    host = host.strip().strip("\"'")
    if ":" in host and _address(host):
        host = f"[{host}]"
    # The message leaves the value out, because it may hold a password.
    malformed = InputError("OLLAMA_HOST must be HOST[:PORT] or an http(s) URL with no user name.")
    try:
        url = urlsplit(host if "://" in host else f"//{host}")
        port = url.port or _SCHEME_PORTS.get(url.scheme, _OLLAMA_PORT)
        name = (url.hostname or "127.0.0.1").encode("idna").decode()
    except ValueError:
        raise malformed from None
    if url.scheme not in ("", *_SCHEME_PORTS) or "@" in url.netloc or url.query or url.fragment:
        raise malformed
    # A server told to listen everywhere is, for a client with the same setting, this machine.
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(name, name)
    return url.scheme or "http", name, port, url.path.rstrip("/")


def _address(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None
