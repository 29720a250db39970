"""Whether the CPU is a worker's limit, and settings that make it go further."""

import gc
import os
import sys
import time

BUSY_SHARE = 0.85
# Pages make many short-lived objects and few cycles, so the collector's default pace only costs time.
YOUNG_OBJECTS = 50_000
# glibc gives freed memory back to the system, only to fault it in for the next page, until it has seen a block of
# this size freed. See M_MMAP_THRESHOLD in mallopt(3).
LARGE_BLOCK = 8 << 20


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def tune_memory() -> None:
    bytes(LARGE_BLOCK)
    gc.set_threshold(YOUNG_OBJECTS)


class CpuMeter:
    """Whether this process has used nearly all of a core lately."""

    def __init__(self, seconds: float) -> None:
        self.is_busy = False
        self._seconds = seconds
        self._wall, self._cpu = time.monotonic(), time.process_time()

    def measure(self) -> bool:
        """False if it is too soon after the last time."""
        if (wall := time.monotonic()) - self._wall <= self._seconds:
            return False
        cpu = time.process_time()
        self.is_busy = cpu - self._cpu > BUSY_SHARE * (wall - self._wall)
        self._wall, self._cpu = wall, cpu
        return True
