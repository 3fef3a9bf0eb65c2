"""The address rule: no connection to a private or loopback address, unless the user named that host.

It is applied where the socket is opened. A name is resolved once, and the address that was checked is the one that is
connected to, so neither an odd spelling of an address nor a second answer from DNS gets past it.
"""

import socket
from collections.abc import Collection, Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Final

import anyio
import httpcore

from gleanery.corpus.page import host
from gleanery.errors import UsageError
from gleanery.sources.web.urls import normal

_NAT64: Final = ip_network("64:ff9b::/96")
_NEXT_ADDRESS_SECONDS: Final = 5.0
"""How long one of a host's several addresses may stay silent, as IPv6 often does, before the next is tried."""


class PrivateAddressError(Exception):
    """The rule refused a connection."""


def may_connect(name: str, address: str, named: Collection[str]) -> bool:
    """Whether the host `name`, which resolved to `address`, may be reached. `named` holds the user's own hosts."""
    return name.lower().rstrip(".") in named or _is_public(ip_address(address))


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        inner = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
        if inner is not None:
            return _is_public(inner)
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


def host_name(text: str) -> str:
    """The host in a URL or a bare name that the user gave, as `may_connect` compares it."""
    bare = f"[{text}]" if text.count(":") > 1 and "[" not in text else text
    url = normal(text if "://" in text else f"http://{bare}")
    if url is None:
        raise UsageError(f"{text} is not a host name")
    return host(url).rstrip(".")


async def resolve(name: str, port: int) -> list[str]:
    """A host's addresses, in the system's order of preference."""
    found = await anyio.getaddrinfo(name, port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


class GuardedNetwork(httpcore.AsyncNetworkBackend):
    """Opens every socket of the HTTP client."""

    def __init__(self, named: Collection[str]) -> None:
        self._named = named
        self._network: httpcore.AsyncNetworkBackend = httpcore.AnyIOBackend()

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        try:
            addresses = await resolve(host, port)
        except (OSError, UnicodeError) as error:
            raise httpcore.ConnectError("the host name is not known") from error
        allowed = [address for address in addresses if may_connect(host, address, self._named)]
        if not allowed:
            raise PrivateAddressError(host)
        for address in allowed[:-1]:
            try:
                return await self._network.connect_tcp(address, port, _NEXT_ADDRESS_SECONDS)
            except httpcore.ConnectError, httpcore.ConnectTimeout:
                continue
        return await self._network.connect_tcp(allowed[-1], port, timeout)
