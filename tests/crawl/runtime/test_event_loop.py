import gc
import os
import sys

import pytest

from bloomcrawl.crawl.runtime.event_loop import run_async


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has SCHED_BATCH")
def test_a_program_gets_its_settings_back_after_a_crawl():
    def settings():
        return os.sched_getscheduler(0), gc.get_threshold()

    async def during():
        return settings()

    before = settings()
    assert run_async(during())[0] == (os.SCHED_BATCH if before[0] == os.SCHED_OTHER else before[0])
    assert settings() == before
