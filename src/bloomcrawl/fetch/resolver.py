"""Looking up a host's addresses."""

import socket
from typing import Protocol

import aiodns


class Resolver(Protocol):
    async def resolve(self, name: str) -> list[str]:
        """Raises OSError if the name has no address."""

    async def close(self) -> None: ...


class DnsResolver:
    """By c-ares, so that slow look-ups cannot fill a thread pool."""

    def __init__(self) -> None:
        self._dns = aiodns.DNSResolver()

    async def resolve(self, name: str) -> list[str]:
        try:
            found = await self._dns.getaddrinfo(name, type=socket.SOCK_STREAM)
        except aiodns.error.DNSError as error:
            raise OSError(None, error.args[-1]) from None
        return [node.addr[0].decode("ascii") for node in found.nodes]

    async def close(self) -> None:
        await self._dns.close()
