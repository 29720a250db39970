"""The names of lists, as people are shown them."""

import re
from collections import Counter
from collections.abc import Iterable

# A stored name has this after each value that it does not spell exactly; see `sites/compiled/lists.py`.
_DIGEST = re.compile(r"~[0-9a-f]{8}(?= |$)")


def list_labels(names: Iterable[str]) -> dict[str, str]:
    """By name. Lists that would look alike are numbered."""
    labels, seen = {}, Counter[str]()
    for name in names:
        seen[label := _DIGEST.sub("", name)] += 1
        labels[name] = label if seen[label] == 1 else f"{label} ({seen[label]})"
    return labels
