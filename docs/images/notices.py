"""Makes the pictures of the search and of a notice from the demo. Needs the browser extra and chromium.

python docs/images/notices.py
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

SEARCH = "/notices?any=医院,卫生院&any=信息化,软件&related=1"


@contextmanager
def demo() -> Iterator[str]:
    """Yields the dashboard's address."""
    command = [sys.executable, "-m", "bloomcrawl", "demo", "--serve", "--port", "0"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, encoding="utf-8") as process,
    ):
        try:
            yield next(found[1] for line in process.stderr if (found := re.search(r"dashboard is at (\S+)/", line)))
        finally:
            process.terminate()


if __name__ == "__main__":
    with demo() as url, sync_playwright() as playwright:
        browser, here = playwright.chromium.launch(executable_path=shutil.which("chromium")), Path(__file__).parent
        for locale, name in (("zh-CN", "search.zh-CN.png"), ("en", "search.png")):
            page = browser.new_page(viewport={"width": 1160, "height": 890}, device_scale_factor=1.5, locale=locale)
            page.goto(url + SEARCH)
            while page.get_by_role("status").count():  # the index is catching up
                page.reload()
            page.screenshot(path=here / name)
        page.goto(url + page.locator(".results > li:has(.flag) .title").get_attribute("href").partition("?")[0])
        page.screenshot(path=here / "notice.png", full_page=True)
