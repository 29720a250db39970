"""Measuring how long ago a stored time was, although clocks are set back and machines disagree."""

import time
import zlib
from collections.abc import Hashable

MOST_CLOCK_DIFFERENCE = 60.0  # seconds by which clocks ordinarily disagree
LONG_AGO = 0.0


def stagger(site: str) -> float:
    """A fixed number from 0 to 1, by which the rounds of different sites are spread out."""
    return zlib.crc32(site.encode()) / 2**32


class SteadyClock:
    """The machine's clock, except that it never goes back. Its readings mean nothing to another process."""

    def __init__(self) -> None:
        self._offset = float("-inf")
        self._seen: dict[Hashable, tuple[float | None, float, float]] = {}  # stored, translated, and when last read

    def now(self) -> float:
        """Unlike the monotonic clock alone, it also counts the time in which the machine slept."""
        wall, monotonic = time.time(), time.monotonic()
        self._offset = max(self._offset, wall - monotonic)
        return monotonic + self._offset

    def translate(self, name: Hashable, stored: float | None) -> float:
        """The moment on this clock at which a stored time was written. Call it each time that the value is read.

        A value that has changed was written since the last call, whatever the writer's clock said. So machines that
        disagree never take each other's new work for overdue. A first value that is in the future tells nothing,
        and counts as long ago, as None does.
        """
        now, seen = self.now(), self._seen.get(name)
        if stored is None:
            moment = LONG_AGO
        elif seen and seen[0] == stored:
            moment = seen[1]
        else:
            age = time.time() - stored
            if seen:
                moment = max(now - max(age, 0), seen[2])
            else:
                moment = now - max(age, 0) if age >= -MOST_CLOCK_DIFFERENCE else LONG_AGO
        self._seen[name] = stored, moment, now
        return moment
