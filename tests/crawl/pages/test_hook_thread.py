"""Hooks run beside the crawl."""

import asyncio
import threading

from bloomcrawl.crawl.pages import hook_thread
from bloomcrawl.reasons import Code
from bloomcrawl.sites import load_site

BODY = {"fields": {"body": ["div.content", {"call": "hook"}]}}


def test_a_hook_that_waits_holds_up_no_other_site(project, make_portal):
    """The hook returns only once the other site is stored whole."""
    (project.sites / "hooks.py").write_text(f"""
import time
from bloomcrawl import iter_notices

def hook(value):
    for _ in range(1200):
        if sum(notice.site == "plain" for notice in iter_notices({project.store!r})) == 25:
            return value
        time.sleep(0.05)
    raise TimeoutError
""")
    project.add(make_portal(notices=1), "hooked", list={"fields": {"title": ["a", {"call": "hook"}]}})
    project.add(make_portal(), "plain")
    assert project.problems() == ""


def test_async_hooks_are_awaited(project, make_portal):
    (project.sites / "hooks.py").write_text("""
import asyncio

async def hook(value):
    await asyncio.sleep(0)
    return "awaited"

async def sign(request):
    return request
""")
    project.add(make_portal(notices=3), list={"sign": "sign"}, detail=BODY)
    assert project.problems() == ""
    assert [record["body"] for record in project.records()] == ["awaited"] * 3
    project.run("test", "sites")


async def test_a_call_that_waits_behind_a_hanging_hook_is_made_all_the_same(project, portal, monkeypatch):
    monkeypatch.setattr(hook_thread, "HOOK_SECONDS", 0.5)
    (project.sites / "hooks.py").write_text("def hook(value):\n    return value")
    site, release = load_site(project.add(portal, detail=BODY)), threading.Event()
    calls = [hook_thread.run_site_code(site, call) for call in (release.wait, lambda: "made")]
    hung, behind = await asyncio.gather(*calls, return_exceptions=True)
    release.set()
    assert (hung.cause.code, behind) == (Code.HOOK_TIMEOUT, "made")


def test_a_hook_that_hangs_costs_only_its_page(project, make_portal, monkeypatch):
    monkeypatch.setattr(hook_thread, "HOOK_SECONDS", 2)
    (project.sites / "hooks.py").write_text("import time\ndef hook(value):\n    time.sleep(1000)")
    project.add(make_portal(notices=1), detail=BODY)
    assert project.problems() == "city: 1 notice stored without the detail: a hook did not return within 2s"
