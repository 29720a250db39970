"""Every contender is held to the notices that the pages were made from, and so to each other."""

import re
from collections.abc import Iterable

from benchmarks.crawl.pages import Corpus, notice_path, posting


def faults(records: Iterable[dict], corpus: Corpus, origins: list[str], selectors: bool) -> list[str]:
    """One line for each notice that is missing, repeated, unknown or wrong."""
    missing, found = set(range(corpus.notices)), []
    for record in records:
        match = re.search(r"_(\d+)\.html$", record["url"])
        if match and (number := int(match[1])) in missing:
            missing.remove(number)
            if wrong := _wrong_parts(record, posting(number, corpus.texts), origins[number % corpus.hosts], selectors):
                found.append(f"{record['url']}: wrong {', '.join(wrong)}")
        else:
            found.append(f"{record['url']}: repeated or unknown")
    return found + [f"notice {number}: missing" for number in sorted(missing)]


def _printed(text):
    """Libraries lay text out differently, so white space, characters of no width and tick boxes are not compared."""
    return re.sub(r"[\s\u200b\ufeff\uf000-\uf0ff☐☑☒]+", "", text)


def _wrong_parts(record, source, origin, selectors):
    body, parts = _printed(record["body"] or ""), list(map(_printed, source.parts))
    right = {
        "url": record["url"] == origin + notice_path(source),
        "title": record["title"] == source.title,
        "published": record["published"] == source.day.isoformat(),
    }
    if selectors:
        html = source.html
        files = [f"附件：{name}" for name, _ in source.files]
        right["body"] = body == "".join([*parts, *files])
        right["body_html"] = all((record["body_html"] or "").count(tag) == html.count(tag) for tag in ("<td", "</p>"))
        right["attachments"] = record["attachments"] == [
            {"name": name, "url": origin + path} for name, path in source.files
        ]
    else:
        # Where a body ends is a matter of taste. It must hold the whole text, and not the sidebar.
        right["body"] = all(part in body for part in parts) and "最新动态" not in body
    return [name for name, is_right in right.items() if not is_right]
