"""Letting notices take each step together."""

import asyncio
from collections.abc import Awaitable


def yield_to_other_slots() -> Awaitable[None]:
    """Let the other slots finish this stage too. Code that runs many times in a row stays in the CPU's cache."""
    return asyncio.sleep(0)
