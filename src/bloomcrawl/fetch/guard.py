"""The address guard: pages must not steer the crawler into the network that it runs in."""

import asyncio
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from bloomcrawl.fetch.resolver import Resolver

_NAT64 = IPv6Network("64:ff9b::/96")
_LOOKUP_SECONDS = 2


class PrivateAddress(Exception):
    pass


class NoAddress(Exception):
    """DNS has none."""


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if ip.is_site_local:
            return False
        translated = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


async def addresses_of(name: str, resolver: Resolver, may_be_private: bool) -> list[IPv4Address | IPv6Address]:
    """Those that may be connected to. The caller must use no other, as the next DNS answer may differ."""
    found = await _look_up(name, resolver)
    if allowed := [ip_address(address) for address in found if may_be_private or is_public(address)]:
        return allowed
    raise PrivateAddress


async def check_for_proxy(name: str, resolver: Resolver) -> None:
    """A proxy resolves names itself, so the best that is known is what they resolve to here."""
    if name.rstrip(".").rpartition(".")[2] == "localhost":
        raise PrivateAddress
    with suppress(NoAddress, TimeoutError):  # Networks that need a proxy often have no outside DNS.
        async with asyncio.timeout(_LOOKUP_SECONDS):
            if not all(map(is_public, await _look_up(name, resolver))):
                raise PrivateAddress


async def _look_up(name: str, resolver: Resolver) -> list[str]:
    with suppress(ValueError):
        return [str(ip_address(name))]
    try:
        return await resolver.resolve(name)
    except (OSError, ValueError) as error:
        raise NoAddress(getattr(error, "strerror", error)) from None
