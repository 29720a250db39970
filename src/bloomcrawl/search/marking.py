"""Where a query's words stand in a text as it was written, so that they can be marked and excerpted."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate

from bloomcrawl.search.folding import fold, fold_characters, spaced_pattern

Span = tuple[int, int]  # start and end, as in a slice


def word_spans(text: str, words: Iterable[str]) -> list[Span]:
    """In order and never overlapping. Words are found as matching finds them; give `Query.marked_words`."""
    folded = fold_characters(text)
    patterns = {spaced_pattern(word) for word in map(fold, words) if word}
    found = sorted(match.span() for pattern in patterns for match in re.finditer(pattern, folded))
    if not found:
        return []
    lengths = {character: len(fold_characters(character)) for character in set(text)}
    ends = list(accumulate(map(lengths.__getitem__, text)))  # of each character, in the folded text
    spans: list[Span] = []
    for folded_start, folded_end in found:
        start, end = bisect_right(ends, folded_start), bisect_left(ends, folded_end) + 1
        if spans and start < spans[-1][1]:
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    return spans
