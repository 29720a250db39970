"""The pages that a page shows in place of content of its own."""

import re
from collections.abc import Iterator

from bloomcrawl.extract.source import Source

_LONGEST_DELAY = 10  # seconds; a later refresh ends a session, or updates the page
_LONGEST_SCRIPT = 2000
_REFRESH = re.compile(r"""\s*+(?P<delay>\d{0,9})[\d.]*+\s*+[;,]\s*+(?:url\s*=\s*)?['"]?(?P<link>[^'"]+)""", re.I)
_COMMENT_OR_MARK = re.compile(r"(?<![^\s;])//.*|/\*[^*]*\*/|<!--|-->")
_PLAIN_REDIRECT = r"""(?x)
    (?:(?:var|let|const)\s++(?P<name>\w++)\s*+=\s*+['"](?P<value>[^'"]++)['"][\s;]*+)?
    # On load or after a delay, but under no condition, and in no function that a click may call.
    (?: (?:(?:window\.)?(?:onload\s*+=|setTimeout\s*+\()|\$\(|\$\(document\)\.ready\()\s*+
        (?:function\s*+\(\)\s*+\{|\(\)\s*+=>\s*+\{?|['"])\s*+ )?
    (?:(?:window|document|self|top|parent)\.)*+
    (?:location(?:(?:\.href)?\s*+=|\.(?:replace|assign)\s*+\()|navigate\s*+\(|(?P<opens>open\s*+\())\s*+
    (?:['"](?P<link>[^'"]++)['"]|(?P=name))
    (?(opens)\s*+,\s*+['"]_(?:self|top|parent)['"])  # and not a new window
    [\s;)}'"]*+(?:,\s*+(?P<milliseconds>\d{1,9})[\s;)]*+)?"""


def inner_pages(source: Source) -> list[str]:
    """The URLs of frames, and of a redirect by <meta> or by script."""
    links = [*(frame.attr("src") for frame in source.html.select("iframe[src], frame[src]")), redirect_of(source)]
    return list(dict.fromkeys(url for link in links if link and (url := source.resolve(link)) and url != source.url))


def redirect_of(source: Source) -> str | None:
    """Where the page sends the browser at once, by <meta> or by a script that does nothing else."""
    urls = (source.resolve(link.strip()) for link in _links(source))
    return next((url for url in urls if url and url.partition("#")[0] != source.url.partition("#")[0]), None)


def _links(source: Source) -> Iterator[str]:
    for meta in source.html.select("meta[http-equiv=refresh i]"):
        found = _REFRESH.match(meta.attr("content") or "")
        if found and int(found["delay"] or 0) <= _LONGEST_DELAY and not meta.closest("noscript"):
            yield found["link"]
    scripts = [script.text for script in source.html.select("script:not([src])")]
    for code in scripts + [body.attr("onload") or "" for body in source.html.select("body[onload]")]:
        if len(code) < _LONGEST_SCRIPT and ("location" in code or "navigate" in code or "open" in code):
            found = re.fullmatch(_PLAIN_REDIRECT, _COMMENT_OR_MARK.sub("", code).strip())
            if found and int(found["milliseconds"] or 0) <= _LONGEST_DELAY * 1000:
                yield (found["link"] or found["value"]).replace("\\/", "/")
